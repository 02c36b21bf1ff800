import networkx as nx
import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st

from graphstep.algorithms import relational_classification
from tests.graphstep.algorithms.cases import LABELS, graphs, rngs, run, ten_nodes, weights


def unlabelled(G, beliefs):
    return [dict(zip(G, beliefs[:, 1], strict=True))[node] for node in (1, 2, 4, 6, 7, 9)]


def test_the_worked_example_sweep_by_sweep():
    G = ten_nodes()
    states, converged = run(relational_classification(G, LABELS))
    assert converged and len(states) == 1 + 7
    first = [0.75, 0.75, 0.4167, 0.625, 0.2083, 0.4062]
    second = [0.875, 0.7639, 0.3241, 0.6016, 0.1620, 0.4004]
    assert unlabelled(G, states[1]) == pytest.approx(first, abs=6e-5)
    assert unlabelled(G, states[2]) == pytest.approx(second, abs=6e-5)


@pytest.mark.parametrize("in_place", [True, False])
def test_the_worked_example_has_one_limit(in_place):
    G = ten_nodes()
    *_, limit = relational_classification(G, LABELS, in_place=in_place, tol=1e-12)
    assert unlabelled(G, limit) == pytest.approx([6 / 7, 5 / 7, 2 / 7, 3 / 5, 1 / 7, 2 / 5])


@given(graphs(), rngs, st.booleans(), weights)
def test_each_node_takes_the_mean_of_the_beliefs_it_can_see(G, rng, in_place, weight):
    labels = {node: rng.choice(3) for node in G if rng.random() < 0.3}
    states, _ = run(
        relational_classification(G, labels, classes=[0, 1, 2], in_place=in_place, weight=weight)
    )
    nodes = list(G)
    try:
        rank = np.array([sorted(nodes).index(node) for node in nodes])
    except TypeError:
        rank = np.arange(len(G))
    A = nx.to_numpy_array(G, weight=weight)
    for before, after in zip(states, states[1:4], strict=False):
        for i, node in enumerate(nodes):
            seen = np.where((in_place & (rank < rank[i]))[:, None], after, before)
            stays = node in labels or not A[i].any()
            assert after[i] == pytest.approx(before[i] if stays else A[i] @ seen / A[i].sum())


@given(graphs(kinds=[nx.Graph]), rngs, st.booleans(), weights)
def test_the_limit_solves_the_linear_system(G, rng, in_place, weight):
    labels = {
        next(filter(part.__contains__, G)): rng.choice(2) for part in nx.connected_components(G)
    }
    labels[list(G)[-1]] = 1
    *_, limit = relational_classification(
        G, labels, in_place=in_place, weight=weight, tol=1e-10, max_sweeps=50_000
    )
    A = nx.to_numpy_array(G, weight=weight)
    known = np.array([node in labels for node in G])
    system = np.where(known[:, None], np.eye(len(G)), np.diag(A.sum(axis=1)) - A)
    solved = np.linalg.solve(system, [labels.get(node, 0) for node in G])
    assert limit[:, 1] == pytest.approx(solved, abs=1e-6)


def test_nodes_out_of_reach_of_any_label_stay_undecided():
    *_, limit = relational_classification(nx.Graph([(0, 1), (2, 3)]), {0: 1})
    assert limit[:, 1].tolist() == [1, 1, 0.5, 0.5]


def test_it_says_when_the_sweeps_run_out():
    states, converged = run(relational_classification(ten_nodes(), LABELS, max_sweeps=3))
    assert len(states) == 4 and converged is False


@pytest.mark.parametrize("blank", [None, float("nan")])
def test_a_blank_label_is_no_class(blank):
    start = next(relational_classification(nx.path_graph(3), {0: "a", 1: blank, 2: "b"}))
    assert start.tolist() == [[1, 0], [0.5, 0.5], [0, 1]]


def test_a_class_for_every_node_is_refused():
    with pytest.raises(ValueError, match="300 classes, and the limit is 200"):
        relational_classification(nx.path_graph(300), {node: node for node in range(300)})


def test_labels_taken_from_tensors_are_plain_classes():
    y = torch.tensor([0, 0, 1])
    start = next(relational_classification(nx.path_graph(3), {i: y[i] for i in torch.arange(3)}))
    assert start.tolist() == [[1, 0], [1, 0], [0, 1]]


@pytest.mark.parametrize(
    ("labels", "options", "message"),
    [
        ({"3": 1}, {}, "The graph has no node '3'"),
        ({3: "c"}, {"classes": ["a", "b"]}, "'c' is not among the classes"),
        ([0, 1], {}, "must be a dict of node -> class, not list"),
    ],
)
def test_bad_labels_are_named(labels, options, message):
    with pytest.raises((TypeError, ValueError), match=message):
        relational_classification(ten_nodes(), labels, **options)
