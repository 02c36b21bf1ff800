"""A function that is right on the graph shown, and wrong on another."""

import threading
import time
from functools import partial

import networkx as nx
import numpy as np
import pytest

from graphstep import widgets
from graphstep.widgets import _counterexample, _learner
from tests.graphstep.algorithms.cases import LABELS, PHI, PSI, five_node_tree, ten_nodes
from tests.graphstep.widgets.steppers import answers
from tests.graphstep.widgets.test_pagerank import KARATE, WEB, leaky, right

PATH = nx.path_graph(5)


def no_dead_ends(G, beta, ranks):
    new = dict.fromkeys(G, (1 - beta) / len(G))
    for source in G:
        for target in G[source]:
            new[target] += beta * ranks[source] / len(G[source])
    return new


def forgets_going_back(G, previous, current, p, q):
    odds = {x: 1 if x in G[previous] else 1 / q for x in G[current]}
    return {x: value / sum(odds.values()) for x, value in odds.items()}


def unweighted_mean(G, values, skip):
    return answers.smooth(G, values, skip)


EVENLY_WEIGHTED = nx.Graph([(0, 1, {"km": 2}), (1, 2, {"km": 2})])
# A stepper whose own graph and settings hide the slip, the smallest graph's size, and the hint.
HIDDEN = {
    "dead ends": (partial(widgets.pagerank, KARATE, step=no_dead_ends), 1, "dead ends is lost"),
    "transposed": (
        partial(
            widgets.belief_propagation,
            *(five_node_tree(), PHI, PSI, partial(answers.message, transpose=True)),
        ),
        2,
        "transposed",
    ),
    "the graph's order": (
        partial(
            widgets.relational_classification,
            PATH,
            {0: 1, 4: 0},
            partial(answers.sweep, order=list),
        ),
        2,
        "ascending order",
    ),
    "three classes": (
        partial(
            widgets.relational_classification,
            *(PATH, {0: "a", 2: "b", 4: "c"}, partial(answers.sweep, in_place=False)),
        ),
        2,
        "only the old beliefs",
    ),
    "skip": (
        partial(widgets.smoothing, KARATE, step=lambda G, h, skip: answers.smooth(G, h, 0)),
        2,
        "times skip, is missing",
    ),
    "p for 1/p": (
        partial(
            widgets.node2vec_walk,
            *(KARATE, 0, 1, 0.25, lambda G, t, v, p, q: answers.chances(G, t, v, 1 / p, q)),
        ),
        3,
        "1/p, not p",
    ),
    "weights": (
        partial(widgets.smoothing, EVENLY_WEIGHTED, step=unweighted_mean, weight="km"),
        3,
        "",
    ),
    "direction": (
        partial(
            widgets.bfs,
            nx.DiGraph(PATH),
            0,
            lambda G, s: {v: max(s[u] for u in [v, *G[v]]) for v in G},
        ),
        2,
        "G.predecessors",
    ),
}


@pytest.mark.parametrize(("open_stepper", "size", "hint"), HIDDEN.values(), ids=HIDDEN)
def test_a_slip_that_the_graph_hides_is_found_shrunk_and_opened(open_stepper, size, hint):
    stepper = open_stepper()
    found, values = stepper.counterexample, stepper.values(-1)
    assert stepper.divergence is None and stepper.verdict_kind == "differs"
    assert len(found.graph) <= size + 1 and hint in stepper.verdict
    assert f"right here, but wrong on this {len(found.graph)}-node" in stepper.verdict
    assert not np.allclose(found.yours, found.expected)

    stepper.canvas._handle_custom_msg({"event": "offer"}, [])
    canvas = stepper.canvas
    assert canvas.geometry["names"] == [str(node) for node in found.graph]
    assert (canvas.position, list(found.graph)[canvas.selected]) == (found.step, found.node)
    assert "✗ differs" in str(canvas.detail["rows"]) and "The call was" in canvas.status["closing"]
    assert stepper.figure().axes and stepper.divergence is None
    assert str(stepper.values(-1)) == str(values)

    stepper.canvas._handle_custom_msg({"event": "offer"}, [])
    assert canvas.status["text"] == stepper.verdict and len(canvas.geometry["names"]) == len(values)


def test_the_arguments_repeat_the_fault():
    found = widgets.pagerank(KARATE, step=no_dead_ends).counterexample
    assert found.function(*found.arguments)[found.node] == found.yours
    assert right(*found.arguments)[found.node] == pytest.approx(found.expected)


def test_an_error_on_another_kind_of_graph_is_a_counterexample():
    def directed_only(G, beta, ranks):
        return right(G, beta, ranks) if all(G.predecessors(v) for v in G) else None

    stepper = widgets.pagerank(WEB, step=directed_only)
    assert "wrong on this 1-node graph. directed_only raised AttributeError" in stepper.verdict
    assert stepper.counterexample.node is None


def test_a_function_that_differs_on_a_large_graph_is_offered_a_small_one():
    stepper = widgets.pagerank(WEB, step=leaky)
    assert stepper.divergence and stepper.canvas.status["offer"].startswith("Show the 1-node")


def test_a_slip_is_named_only_if_it_explains_other_inputs_too():
    # With no node to go outward to, swapping p and q would give these very numbers.
    verdict = widgets.node2vec_walk(nx.complete_graph(3), 0, 1, 0.25, forgets_going_back).verdict
    assert "Going back to the previous node" in verdict and "swapped" not in verdict
    coincidence = widgets.smoothing(
        PATH, step=lambda G, h, _: answers.smooth(G, h, 0.75), skip=0.25
    )
    assert coincidence.divergence and "skip is the" not in coincidence.verdict


@pytest.mark.parametrize(
    ("change", "name"),
    [
        (lambda G, ranks: ranks.clear(), "ranks"),
        (lambda G, ranks: G.clear_edges(), "G"),
        (lambda G, ranks: nx.set_node_attributes(G, ranks, "rank"), "G"),
    ],
)
@pytest.mark.parametrize("G", [WEB, nx.path_graph(101)], ids=["copied", "frozen"])
def test_changing_an_argument_is_wrong_although_the_values_are_right(G, change, name):
    def step(G, beta, ranks):
        new = right(G, beta, ranks)
        change(G, ranks)
        return new

    before = G.copy()
    verdict = widgets.pagerank(G, step=step).verdict
    assert f"changes its argument `{name}`" in verdict or "tries to change the graph" in verdict
    assert nx.utils.graphs_equal(G, before)


def test_a_change_that_is_undone_is_no_change():
    def jaccard(G, u, v):
        G.add_node("scratch")
        G.remove_node("scratch")
        return answers.jaccard(G, u, v)

    assert widgets.link_scores(KARATE, step=jaccard).verdict_kind == "same"


def endless(*_):
    while True:
        try:
            time.sleep(0.001)
        except Exception:
            continue


def test_an_endless_loop_is_stopped_in_any_thread(monkeypatch):
    monkeypatch.setattr(_learner, "CALL_SECONDS", 0.2)
    steppers = [widgets.pagerank(WEB, step=endless)]
    thread = threading.Thread(target=lambda: steppers.append(widgets.bfs(PATH, 0, endless)))
    thread.start()
    thread.join(60)
    assert len(steppers) == 2
    for stepper in steppers:
        assert "endless was stopped after 0.2 seconds at line" in stepper.verdict
        assert len(stepper.trace) > 4


def test_a_loop_that_is_endless_only_on_other_graphs_is_a_counterexample(monkeypatch):
    def sweep(G, labels, beliefs):
        if len(G) == 2:
            monkeypatch.setattr(_learner, "CALL_SECONDS", 0.2)
        return endless() if len(G) == 1 else answers.sweep(G, labels, beliefs)

    stepper = widgets.relational_classification(ten_nodes(), LABELS, sweep)
    assert "wrong on this 1-node graph. sweep was stopped" in stepper.verdict


def test_the_search_is_silent_and_says_how_far_it_got(monkeypatch, capsys):
    def talkative(G, beta, ranks):
        print(len(G))
        return right(G, beta, ranks)

    monkeypatch.setattr(_counterexample, "SEARCHING_SECONDS", 0)
    assert widgets.pagerank(KARATE, step=talkative).verdict.endswith("1 small generated case.")
    assert set(capsys.readouterr().out.split()) == {"34"}


def test_a_personalized_step_is_not_tried_on_graphs_that_it_cannot_know():
    stepper = widgets.pagerank(WEB, step=right, personalization=dict.fromkeys(WEB, 1))
    assert stepper.verdict.endswith("at every step here. No other graph was tried.")


def test_a_message_is_tried_with_many_incoming_ones():
    def two_at_most(phi, psi, incoming):
        return answers.message(phi, psi, incoming[:2])

    found = widgets.belief_propagation(five_node_tree(), PHI, PSI, two_at_most).counterexample
    assert len(found.arguments[2]) == 3


def weighted_mean(G, values, skip, divisor=lambda total: total):
    def weight(u, v):
        return sum(each["km"] for each in (G[u][v].values() if G.is_multigraph() else [G[u][v]]))

    new = dict(values)
    for u in filter(G.__getitem__, G):
        total = sum(weight(u, v) * values[v] for v in G[u])
        new[u] = skip * values[u] + (1 - skip) * total / divisor(sum(weight(u, v) for v in G[u]))
    return new


def test_the_cases_are_of_the_same_kind_as_the_learners_graph():
    kinds = set()

    def noting(G, values, skip):
        kinds.add((type(G), nx.number_of_selfloops(G) > 0, G.size() > nx.Graph(G).size()))
        return weighted_mean(G, values, skip)

    G = nx.MultiGraph([*EVENLY_WEIGHTED.edges(data=True), (0, 0, {"km": 1})])
    assert widgets.smoothing(G, step=noting, weight="km").verdict_kind == "same"
    assert {kind for kind, *_ in kinds} == {nx.MultiGraph} and (nx.MultiGraph, True, True) in kinds

    labels = {0: 1, "b": 0}
    in_own_order = partial(answers.sweep, order=list)
    mixed = widgets.relational_classification(nx.path_graph([0, 2, "a", "b"]), labels, in_own_order)
    assert mixed.verdict_kind == "same"


@pytest.mark.parametrize(
    ("divisor", "line"),
    [(lambda total: max(total, 1), "right here, but wrong"), (lambda _: 1, "by the total weight")],
)
def test_weights_may_be_fractions_and_a_hint_speaks_of_them(divisor, line):
    step = partial(weighted_mean, divisor=divisor)
    assert line in widgets.smoothing(EVENLY_WEIGHTED, step=step, weight="km").verdict
