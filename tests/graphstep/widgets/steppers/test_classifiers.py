from functools import partial

import networkx as nx
import pytest
import torch

from graphstep import widgets
from tests.graphstep.algorithms.cases import LABELS, ten_nodes
from tests.graphstep.widgets.steppers.answers import shares, sweep
from tests.graphstep.widgets.steppers.use import choose, click, working

BARBELL = nx.barbell_graph(4, 0)
FEATURES = [0, 0, 0.6, 0, 1, 1, 1, 1]


def relational(**options):
    return widgets.relational_classification(ten_nodes(), LABELS, **options)


def test_values_are_the_chance_of_class_1():
    stepper = relational()
    assert stepper.values(0)[1] == 0.5 and stepper.values(0)[3] == 1
    assert stepper.values(1)[4] == pytest.approx(0.4167, abs=1e-4)
    assert stepper.values(-1)[1] == pytest.approx(6 / 7, abs=1e-3)
    assert stepper.trace.closing == "Converged after 7 sweeps."


@pytest.mark.parametrize("in_place", [True, False])
def test_node_by_node_moves_one_node_a_step_through_the_same_sweeps(in_place):
    nodes, sweeps = relational(by="node", in_place=in_place), relational(in_place=in_place)
    steps = [nodes.values(step) for step in range(7)]
    moved = [
        [v for v in old if old[v] != new[v]] for old, new in zip(steps, steps[1:], strict=False)
    ]
    assert moved == [[1], [2], [4], [6], [7], [9]]
    assert nodes.values(12) == sweeps.values(2) and nodes.values(-1) == sweeps.values(-1)


def test_the_working_says_which_beliefs_are_new():
    assert working(relational(), 4, step=1) == [
        ("from 2", "this sweep", "0.75"),
        ("from 7", "last sweep", "0.5"),
        ("from 8", "labelled", "0"),
        ("mean", "1.25 / 3", "0.4167"),
    ]


def test_weights_count_only_when_asked():
    G = nx.Graph([(0, 1, {"weight": 3}), (1, 2, {"weight": 1})])
    assert widgets.relational_classification(G, {0: 1, 2: 0}).values(-1)[1] == 0.5
    weighted = widgets.relational_classification(G, {0: 1, 2: 0}, weight="weight")
    assert working(weighted, 1, step=1)[-1] == ("mean", "3 / 4", "0.75")


@pytest.mark.parametrize(
    ("slip", "options", "step", "node", "hint"),
    [
        ({"in_place": False}, {}, 1, 2, "only the old beliefs"),
        ({"in_place": False}, {"by": "node"}, 2, 2, "only the old beliefs"),
        ({}, {"in_place": False}, 1, 2, "Yours updates in place"),
        ({"clamp": False}, {}, 1, 3, "A labelled node keeps"),
    ],
)
def test_a_wrong_sweep_is_caught_at_its_first_node(slip, options, step, node, hint):
    stepper = relational(step=partial(sweep, **slip), **options)
    assert (stepper.divergence.step, stepper.divergence.node) == (step, node)
    assert hint in stepper.verdict


@pytest.mark.parametrize(
    ("combine", "hint"),
    [
        (lambda own, heard: sum(heard), "Divide the sum"),
        (lambda own, heard: (own + sum(heard)) / (1 + len(heard)), "own belief out"),
    ],
)
def test_a_wrong_mean_is_recognised(combine, hint):
    def step(G, labels, beliefs):
        for node in sorted(G.nodes - labels):
            beliefs[node] = combine(beliefs[node], [beliefs[other] for other in G[node]])
        return beliefs

    assert hint in relational(step=step).verdict


def test_first_means_first_in_the_sweep_whatever_the_graphs_own_order():
    G = nx.Graph([(3, 2), (2, 1), (1, 0), (3, 4)])
    stepper = widgets.relational_classification(G, {0: 1, 4: 0}, partial(sweep, order=list))
    assert stepper.divergence.node == 1 and "ascending order" in stepper.verdict


def test_switching_the_update_does_not_accuse_a_right_sweep():
    stepper = relational(step=sweep)
    choose(stepper, "Update", False)
    assert stepper.values(1)[2] == pytest.approx(2 / 3) and stepper.divergence is None
    assert stepper.verdict == "sweep is not checked now. It was written for the update “in place”."
    choose(stepper, "Update", True)
    assert stepper.verdict_kind == "same"


def test_changing_what_a_step_is_keeps_the_place_in_the_run():
    stepper = relational(by="node")
    stepper.seek(5)
    choose(stepper, "Step by", "sweep")
    assert stepper.canvas.position == 1
    choose(stepper, "Step by", "node")
    assert stepper.canvas.position == 6


def test_clicks_set_and_clear_labels_in_a_copy():
    labels = dict(LABELS)
    stepper = widgets.relational_classification(ten_nodes(), labels, sweep)
    click(stepper, 7)
    assert stepper.labels == LABELS
    click(stepper, 7, "label as class 1")
    assert stepper.values(-1)[7] == 1 and stepper.verdict_kind == "same"
    click(stepper, 7)
    click(stepper, 8, "clear a label")
    click(stepper, 10)
    assert stepper.labels == {3: 1, 5: 1} and labels == LABELS
    assert stepper.values(-1)[10] == pytest.approx(1, abs=0.01)


def test_nodes_with_no_label_in_reach_are_counted():
    stepper = widgets.relational_classification(nx.Graph([(0, 1), (2, 3)]), {0: 1})
    assert "Still undecided: 2 nodes" in stepper.trace.closing


def test_a_graph_too_large_for_node_by_node_is_refused():
    with pytest.raises(ValueError, match='up to 100 nodes.*Use by="sweep"'):
        widgets.relational_classification(nx.path_graph(101), {0: 1}, by="node")


def test_iterative_classification_gives_classes_by_name_and_their_accuracy():
    labels, truth = {0: "a", 1: "a", 6: "b", 7: "b"}, list("aaaabbbb")
    stepper = widgets.iterative_classification(BARBELL, FEATURES, labels, truth=truth)
    assert stepper.values(0)[2] == "b" and list(stepper.values(-1).values()) == truth
    assert [entry.frame.metrics["accuracy"] for entry in stepper.trace.entries] == [0.75, 1, 1]
    assert ("a", "3 / 3", "1") in working(stepper, 2, step=1)


def test_iterative_classification_takes_tensors():
    y, x = torch.tensor([0] * 4 + [1] * 4), torch.tensor(FEATURES, requires_grad=True)
    stepper = widgets.iterative_classification(BARBELL, x, {i: y[i] for i in (0, 7)}, truth=y)
    assert stepper.entry(-1).frame.metrics == {"accuracy": 1}


def test_counts_in_place_of_shares_are_caught():
    step = partial(shares, divide=False)
    stepper = widgets.iterative_classification(BARBELL, FEATURES, {0: 0, 7: 1}, step)
    assert (stepper.divergence.step, stepper.divergence.node) == (1, 0)
    assert stepper.divergence.yours == [2, 1] and "Those are counts" in stepper.verdict


def test_a_click_cannot_remove_a_classs_only_example():
    stepper = widgets.iterative_classification(BARBELL, FEATURES, {0: 0, 7: 1})
    click(stepper, 7, "clear a label")
    assert stepper.labels == {0: 0, 7: 1} and "only example" in stepper.canvas.detail["rows"][-1]
    click(stepper, 3, "label as class 1")
    click(stepper, 7, "clear a label")
    assert stepper.labels == {0: 0, 3: 1} and stepper.values(-1)[3] == 1
