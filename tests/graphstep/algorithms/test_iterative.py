import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings

from graphstep import datasets
from graphstep.algorithms import iterative_classification, relational_classification
from tests.graphstep.algorithms.cases import graphs, rngs, run


def test_on_cora_features_and_links_together_beat_either_alone_on_average():
    accuracies = []
    for seed in range(5):
        data = datasets.cora(seed=seed)
        labels = {node: data.y[node] for node in data.train_mask.nonzero().ravel().tolist()}
        rounds, converged = run(iterative_classification(data, data.x, labels))
        assert converged
        *_, beliefs = relational_classification(data, labels)
        predicted = np.array([rounds[0].predicted, beliefs.argmax(axis=1), rounds[-1].predicted])
        accuracies.append((predicted == data.y.numpy())[:, data.test_mask.numpy()].mean(axis=1))
    features, links, both = np.mean(accuracies, axis=0)
    assert links == pytest.approx(0.72, abs=0.04)
    assert features < links < both


@settings(max_examples=20)
@given(graphs().filter(lambda G: len(G) > 2), rngs)
def test_shares_count_the_neighbours_classes_and_labels_never_change(G, rng):
    first, second, *_ = G
    features = {node: rng.normal(size=2) for node in G}
    rounds, converged = run(iterative_classification(G, features, {first: "b", second: "a"}))
    for before, after in zip(rounds, rounds[1:], strict=False):
        assert after.predicted[:2].tolist() == [1, 0]
        classes = dict(zip(G, before.predicted, strict=True))
        for node, shares in zip(G, after.shares, strict=True):
            counts = np.bincount([classes[u] for u in G[node]], minlength=2)
            assert shares * len(G[node]) == pytest.approx(counts)
    assert converged == (rounds[-1].predicted == rounds[-2].predicted).all()


def test_two_neighbours_do_not_swap_classes_for_ever():
    G = nx.Graph([(0, 1), (2, 3), (4, 5)])
    labels = {0: 0, 1: 0, 2: 1, 3: 1}
    rounds, converged = run(iterative_classification(G, [0, 0, 1, 1, 0.45, 0.6], labels))
    assert rounds[0].predicted[4:].tolist() == [0, 1]
    assert converged and rounds[-1].predicted[4:].tolist() == [1, 1]


def test_the_units_of_the_features_do_not_matter():
    G = nx.karate_club_graph()
    x = np.random.default_rng(0).normal(size=(34, 3))
    labels = {0: 0, 1: 0, 32: 1, 33: 1}
    *_, plain = iterative_classification(G, x, labels)
    *_, rescaled = iterative_classification(G, 1000 * x + 5000, labels)
    assert rescaled.probabilities == pytest.approx(plain.probabilities)


@pytest.mark.parametrize(
    ("features", "labels", "message"),
    [
        ([1, 2, 3], {0: 1, 1: 1}, "at least two classes"),
        ([1, 2], {0: 0, 1: 1}, "features has 2 rows, but the graph has 3 nodes"),
        ({0: 1, 1: 2}, {0: 0, 1: 1}, "features has nothing for the node 2"),
        ([[1], [2, 3], [4]], {0: 0, 1: 1}, "equally many for each node"),
        ([1, float("nan"), 3], {0: 0, 1: 1}, "node 1 is not a finite number"),
    ],
)
def test_bad_input_is_named(features, labels, message):
    with pytest.raises(ValueError, match=message):
        next(iterative_classification(nx.path_graph(3), features, labels))
