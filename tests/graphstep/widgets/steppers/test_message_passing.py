from functools import partial

import networkx as nx
import numpy as np
import pytest

from graphstep import widgets
from tests.graphstep.algorithms.cases import seven_nodes
from tests.graphstep.widgets.steppers.answers import refine, search, smooth
from tests.graphstep.widgets.steppers.use import choose, click, working

PATH = nx.path_graph(4)


def test_the_receptive_field_shows_a_path_and_counts_the_computation_trees_leaves():
    stepper = widgets.receptive_field(nx.cycle_graph(4), 0)
    assert stepper.values(1) == {0: 1, 1: 1, 2: 0, 3: 1}
    assert "No path of 1 hop" in working(stepper, 2, step=1)[0]
    path, _, leaves, total = working(stepper, 2, step=2)
    assert path == ("hops to the target", "2 → 1 → 0", "2") and (leaves[2], total[2]) == ("2", "4")
    click(stepper, 2, "move the target")
    assert stepper.values(0) == {0: 0, 1: 0, 2: 1, 3: 0}


def test_the_field_looks_up_the_edges_and_the_search_down_them():
    G = nx.DiGraph([(0, 1), (1, 2)])
    assert widgets.receptive_field(G, 1).values(-1) == {0: 1, 1: 1, 2: 0}
    stepper = widgets.bfs(G, 1)
    assert stepper.values(-1) == {0: 0, 1: 1, 2: 1}
    assert "1 node cannot be reached" in stepper.trace.closing


def test_the_search_explains_its_message_aggregate_and_update():
    stepper = widgets.bfs(PATH, 3)
    click(stepper, 0, "move the source")
    assert working(stepper, 1, step=1) == [
        ("from 0", "", "1"),
        ("from 2", "", "0"),
        ("aggregate", "max(1, 0)", "1"),
        ("update", "max(own 0, 1)", "1"),
    ]


def search_in_place(G, states):
    for node in G:
        states[node] = max(states[other] for other in [node, *G[node]])
    return states


@pytest.mark.parametrize(
    ("step", "node", "hint"),
    [
        (partial(search, aggregate=np.mean), 0, "must stay exactly 0 or 1"),
        (partial(search, aggregate=lambda heard: max(heard[1:])), 0, "stays reached"),
        (search_in_place, 2, "one hop a step"),
    ],
)
def test_a_wrong_search_is_caught(step, node, hint):
    stepper = widgets.bfs(PATH, 0, step)
    assert (stepper.divergence.step, stepper.divergence.node) == (1, node)
    assert hint in stepper.verdict


def test_true_and_false_are_states():
    assert widgets.bfs(PATH, 0, partial(search, aggregate=any)).verdict_kind == "same"


def test_smoothing_oscillates_on_a_bipartite_graph_until_the_skip_is_raised():
    stepper = widgets.smoothing(PATH, {0: 6, 1: 0, 2: 0, 3: 0}, smooth)
    assert "Did not converge" in stepper.trace.closing and "back and forth" in stepper.trace.closing
    choose(stepper, "skip", 0.5)
    assert stepper.trace.closing.endswith("degree-weighted mean of the start, 1.")
    assert stepper.values(-1)[3] == pytest.approx(1, abs=0.01) and stepper.verdict_kind == "same"
    assert ("update", "0.5 × 0 + 0.5 × 3", "1.5") in working(stepper, 1, step=1)


def test_one_bipartite_component_is_enough_to_stop_smoothing_from_converging():
    G = nx.disjoint_union(nx.cycle_graph(41), nx.path_graph(2))
    assert "Values in a bipartite component swap" in widgets.smoothing(G).trace.closing
    assert "Each component tends" in widgets.smoothing(G, skip=0.5).trace.closing


@pytest.mark.parametrize(
    ("slip", "hint"), [(lambda _: 0, "times skip, is missing"), (lambda s: 1 - s, "skip is the")]
)
def test_a_misplaced_skip_is_caught(slip, hint):
    stepper = widgets.smoothing(
        PATH, [6, 1, 0, 0], lambda G, h, s: smooth(G, h, slip(s)), skip=0.25
    )
    assert (stepper.divergence.step, stepper.divergence.node) == (1, 0)
    assert hint in stepper.verdict


def test_smoothing_wants_one_number_a_node():
    with pytest.raises(ValueError, match=r"its shape is \(4, 2\)"):
        widgets.smoothing(PATH, np.ones((4, 2)))


def test_the_largest_part_of_a_split_colour_keeps_it():
    stepper = widgets.weisfeiler_leman(nx.path_graph(7))
    assert list(stepper.values(1).values()) == [1, 0, 0, 0, 0, 0, 1]
    assert list(stepper.values(2).values()) == [1, 2, 0, 0, 0, 2, 1]
    assert working(stepper, 1, step=2)[-2] == ("hash", "own 0, neighbours {0, 1}", "colour 2")
    assert stepper.trace.closing.startswith("Stable after 3 rounds.")


@pytest.mark.parametrize("rename", [str, hash, lambda colour: np.int64(hash(colour))])
def test_colours_are_compared_as_partitions(rename):
    def step(G, colours):
        return {node: rename(colour) for node, colour in refine(G, colours).items()}

    assert widgets.weisfeiler_leman(nx.karate_club_graph(), step).verdict_kind == "same"


def forgetful(G, colours):
    return {node: heard for node, (_, heard) in refine(G, colours).items()}


@pytest.mark.parametrize(
    ("G", "colours", "step", "when", "wrong", "hint"),
    [
        (PATH, None, partial(refine, bag=frozenset), 1, [0, 1, 2, 3], "a set forgets"),
        (nx.path_graph(5), None, partial(refine, bag=tuple), 2, [1, 3], "neighbours' order"),
        (nx.star_graph(2), dict(enumerate("abc")), forgetful, 1, [1, 2], "own colour counts"),
    ],
)
def test_only_the_wrongly_grouped_nodes_are_marked(G, colours, step, when, wrong, hint):
    stepper = widgets.weisfeiler_leman(G, step, colours=colours)
    assert stepper.divergence.step == when and stepper.entry(when).wrong.tolist() == wrong
    assert hint in stepper.verdict


def test_a_list_is_no_colour():
    stepper = widgets.weisfeiler_leman(seven_nodes(), partial(refine, bag=sorted))
    assert "colours that can be dict keys" in stepper.verdict
