import itertools
import math

import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from graphstep.algorithms import belief_propagation, exact_marginals
from tests.graphstep.algorithms.cases import PHI, PSI, WEAK, five_node_tree, graphs, rngs, run

schedules = st.sampled_from(["message", "round"])


def random_potentials(G, rng):
    """Lopsided matrices in either orientation, 2 or 3 states a node, and some hard zeros."""
    sizes = {node: rng.integers(2, 4) for node in G}
    phi = {node: rng.random(size) + 0.1 for node, size in sizes.items()}
    pairs = [(u, v) if rng.random() < 0.5 else (v, u) for u, v in G.edges if u != v]
    psi = {(u, v): rng.random((sizes[u], sizes[v])) + 0.1 for u, v in pairs}
    for potential in [*phi.values(), *psi.values()]:
        potential[-1] *= rng.random() < 0.8
    return phi, psi


def enumerated(G, phi, psi):
    marginals = np.zeros((len(G), max(map(len, phi.values()))))
    for states in itertools.product(*(range(len(phi[node])) for node in G)):
        x = dict(zip(G, states, strict=True))
        mass = math.prod(phi[node][x[node]] for node in G)
        mass *= math.prod(matrix[x[u], x[v]] for (u, v), matrix in psi.items())
        marginals[range(len(G)), states] += mass
    return marginals / marginals[0].sum()


@pytest.mark.parametrize("by", ["message", "round"])
def test_the_worked_example(by):
    expected = pytest.approx([0.521829, 0.914751, 0.153740, 0.085249, 0.783304], abs=1e-6)
    states, converged = run(belief_propagation(five_node_tree(), PHI, PSI, by=by))
    assert converged and states[-1].beliefs[:, 0] == expected
    assert exact_marginals(five_node_tree(), PHI, PSI)[:, 0] == expected


def test_a_tree_sends_each_message_once():
    states = belief_propagation(five_node_tree(), PHI, PSI)
    assert sorted(message for state in states for message in state.sent) == list(range(8))


@given(graphs(kinds=[nx.Graph], max_nodes=6), rngs, schedules)
def test_beliefs_are_exact_on_forests(G, rng, by):
    forest = nx.minimum_spanning_tree(G)
    phi, psi = random_potentials(forest, rng)
    states, converged = run(belief_propagation(forest, phi, psi, by=by, tol=1e-12))
    assert converged and states[-1].beliefs == pytest.approx(enumerated(forest, phi, psi))


@given(graphs(kinds=[nx.Graph], max_nodes=6), rngs)
def test_exact_marginals_hold_on_graphs_with_cycles(G, rng):
    phi, psi = random_potentials(G, rng)
    assert exact_marginals(G, phi, psi) == pytest.approx(enumerated(G, phi, psi))


def test_a_cycle_counts_its_evidence_twice():
    G, phi, psi = nx.cycle_graph(3), {0: [2, 1]}, [[9, 1], [1, 9]]
    states, converged = run(belief_propagation(G, phi, psi))
    assert exact_marginals(G, phi, psi)[0, 0] == pytest.approx(2 / 3)
    assert converged and states[-1].beliefs[0, 0] > 0.8


def test_a_frustrated_graph_says_that_it_did_not_converge():
    propagation = belief_propagation(
        nx.complete_graph(4), {0: [2, 1]}, [[1, 50], [50, 1]], by="round"
    )
    assert run(propagation)[1] is False


def test_a_hub_does_not_underflow():
    *_, last = belief_propagation(nx.star_graph(3000), {1: [3, 1]}, [[3, 1], [1, 3]], by="round")
    assert last.beliefs[0] == pytest.approx([0.625, 0.375])


@pytest.mark.parametrize(
    ("phi", "psi", "message"),
    [
        ({7: [1, 1]}, WEAK, "has no node 7"),
        ({0: [1, -1]}, WEAK, r"phi\[0\] must hold finite numbers, none negative"),
        ({0: WEAK}, WEAK, r"phi\[0\] must be a vector"),
        ({0: [1, 1, 1]}, WEAK, "Node 0 has 3 states, but the psi on its edge to 1 gives it 2"),
        ({}, {}, r"no matrix for the edge \(0, 1\)"),
        ({}, {(0, 2): WEAK}, "not an edge"),
        ({}, [[1, 2], [3, 4]], "must be symmetric"),
        ({}, dict.fromkeys([(0, 1), (1, 0)], [[1, 2], [3, 4]]), "not the transpose"),
        ({0: [1, 0], 1: [0, 1]}, np.eye(2), "contradict"),
    ],
)
def test_bad_potentials_are_named(phi, psi, message):
    with pytest.raises(ValueError, match=message):
        list(belief_propagation(nx.path_graph(2), phi, psi))
    with pytest.raises(ValueError, match=message):
        exact_marginals(nx.path_graph(2), phi, psi)


def test_enumeration_refuses_a_large_graph():
    with pytest.raises(ValueError, match="too many to enumerate"):
        exact_marginals(nx.path_graph(21), {}, WEAK)
