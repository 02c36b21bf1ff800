"""Inputs for Homework 2, part 1: node classification."""

import math
from collections.abc import Callable, Hashable, Iterator
from random import Random

import networkx as nx
import numpy as np

from graphstep.inputs._graphs import (
    ANY_NAMES,
    INTEGER_NAMES,
    Inputs,
    graphs,
    no_arguments,
    node_names,
    shuffled,
)

Beliefs = dict[int, float]


def edge_homophily(rng: Random) -> Inputs:
    """Each class is made afresh for each node, since equal classes need not be one object."""
    kinds: list[Callable[[int], Hashable]] = [
        lambda k: k,
        lambda k: f"topic {k}",
        lambda k: 1000 + k,
        lambda k: k - 1,
        lambda k: k / 4,
    ]
    yield from ((nx.path_graph(2), {0: 0, 1: other}) for other in (0, 1))
    for index, G in enumerate(graphs(rng, 20, nodes=(4, 12))):
        if not G.edges:
            G.add_edge(*rng.sample(list(G), 2))
        kind, count = kinds[index // 4], rng.choice([2, 3, 5])
        yield G, shuffled(rng, {node: kind(rng.randrange(count)) for node in G})


def relational_sweep(rng: Random) -> Inputs:
    """Graphs like the running example: connected, unweighted, and built in ascending order."""
    for drawn in graphs(rng, 8, nodes=(3, 10), names=["counting"], connected=True):
        G = nx.empty_graph(range(1, len(drawn) + 1))
        G.add_edges_from((u + 1, v + 1) for u, v in drawn.edges)
        labels = {node: k % 2 for k, node in enumerate(rng.sample(list(G), 1 + len(G) // 4))}
        yield G, labels, {node: float(labels.get(node, rng.uniform(0.1, 0.9))) for node in G}


def relational_sweep_on_other_graphs(rng: Random) -> Inputs:
    """Unlabelled nodes may be certain too, and neighbours often hold the same belief."""
    yield nx.star_graph(3), {1: 1, 2: 0, 3: 0}, {0: 1, 1: 1, 2: 0, 3: 0}
    yield nx.path_graph(2), {1: 0, 0: 1}, {0: 1.0, 1: 0.0}
    yield nx.path_graph(4), {0: 0}, {0: 0.0, 1: 0.5, 2: 0.0, 3: 1.0}
    for path in ([100, 9, 10, 2, 35], [3, -2, -11, 0, 1000]):
        yield nx.path_graph(path), {path[-1]: 1}, dict.fromkeys(path, 0.5) | {path[-1]: 1.0}
    for index, G in enumerate(graphs(rng, 18, nodes=(1, 11), names=INTEGER_NAMES)):
        share = (0.3, 0.5, 0.0, 0.3)[index % 4]
        labels = {node: rng.randrange(2) for node in G if rng.random() < share}
        beliefs = {node: rng.choice([0.0, 0.5, 1.0, rng.random(), rng.random()]) for node in G}
        beliefs |= {node: float(label) for node, label in labels.items()}
        yield G, shuffled(rng, labels), shuffled(rng, beliefs)


def run_until_stable(rng: Random) -> Inputs:
    # The second sweep moves this belief by exactly `tol`, and the third is the one that settles.
    for max_sweeps in (50, 4, 3, 2, 1):
        yield _drift({7: 0.0}, 0.5), {7: 1.0}, 0.25, max_sweeps
    yield dict, {1: 0.3}, 0.01, 50
    for rate, tol in [(0.5, 0.04), (0.0, 0.01), (0.3, 0.99), (0.8, 1e-3), (0.6, 1e-9), (0.9, 0.02)]:
        goal = {node: rng.random() for node in rng.sample(range(99), rng.randint(2, 6))}
        start = {node: rng.choice([0.0, 0.5, 1.0, rng.random()]) for node in goal}
        yield _drift(goal, rate), start, tol, 60
    # Only one node moves: first in the dict, in the middle or last, and either up or down.
    for mover, goal_of_mover in [(4, 1.0), (0, 0.0), (9, 1.0)]:
        start = dict.fromkeys([4, 0, 9], 0.5)
        yield _drift(start | {mover: goal_of_mover}, 0.5), start, 0.01, 50
    yield _pass_along, {0: 1.0, 1: 0.0, 2: 0.0, 3: 0.0, 4: 0.0}, 0.1, 50
    yield _drift({1: 1.0, 2: 0.0}, 0.99), {1: 0.0, 2: 0.5}, 1e-4, 600
    yield _drift({1: 0.5, 2: 0.5}, -1.0), {1: 0.25, 2: 1.0}, 0.01, 7


def _drift(goal: Beliefs, rate: float) -> Callable[[Beliefs], Beliefs]:
    """A sweep that multiplies each gap to a goal by `rate`, and lists the nodes backwards."""

    def sweep(beliefs: Beliefs) -> Beliefs:
        return {v: goal[v] + rate * (beliefs[v] - goal[v]) for v in reversed(beliefs)}

    return sweep


def _pass_along(beliefs: Beliefs) -> Beliefs:
    """A sweep in which a node may stay still at first, and move later."""
    return {node: beliefs[max(node - 1, 0)] for node in beliefs}


def misleading_example(rng: Random) -> Inputs:
    yield from ((n,) for n in range(1, 11))


def neighbour_shares(rng: Random) -> Inputs:
    for index, G in enumerate(graphs(rng, 18, nodes=(1, 10))):
        num_classes = (2, 1, 3, 12, 4, 7)[index % 6]
        in_use = rng.sample(range(num_classes), min(num_classes, rng.randint(2, 4)))
        yield G, shuffled(rng, {node: rng.choice(in_use) for node in G}), num_classes


def relabel(rng: Random) -> Inputs:
    """Each classifier is fitted on other nodes, so it often contradicts a label."""
    # scikit-learn takes a second to import, and only this exercise needs it.
    from sklearn.linear_model import LogisticRegression

    def rows(nodes: int, width: int, classes: int) -> tuple[np.ndarray, np.ndarray]:
        features = _positive(rng, nodes, width) * 4 - 2
        shares = _positive(rng, nodes, classes) ** 3
        shares /= shares.sum(axis=1, keepdims=True)
        shares[4::5] = 0  # Nodes with no neighbours.
        return features.round().astype(int) if width == 4 else features, shares

    for width, classes, sizes in [(2, 2, (1, 2, 30)), (1, 3, (3, 40)), (4, 12, (4, 40))]:
        examples = np.concatenate(rows(2 * classes, width, classes), axis=1)
        classifier = LogisticRegression(C=10, tol=0.01).fit(examples, [*range(classes)] * 2)
        for nodes in sizes:
            known = rng.sample(range(nodes), 0 if nodes == 3 else min(nodes // 2, 12))
            known += [0] * (nodes > 9)
            labels = {node: rng.randrange(classes) for node in known}
            yield classifier, *rows(nodes, width, classes), labels


def enumerate_marginals(rng: Random) -> Inputs:
    """Edges are written either way round. Some potentials hold a 0, and some are all tiny."""
    shapes: list[tuple[list[int], list[tuple[int, int]]]] = [
        ([3], []),
        ([2, 3], []),
        ([2, 2], [(0, 1)]),
        ([2, 2], [(1, 0)]),
        ([2, 3], [(1, 0)]),
        ([2, 1, 3], [(0, 1), (2, 1)]),
        ([3, 3, 3], [(0, 1), (1, 2), (2, 0)]),
        ([3, 2, 2, 4], [(1, 3), (0, 3), (1, 0)]),
        ([2, 2, 2, 2], [(0, 1), (2, 0), (0, 3), (1, 2), (3, 1), (3, 2)]),
        ([2, 3, 2, 2], [(3, 0), (1, 2)]),
        ([2, 2, 3, 2, 2], [(0, 1), (2, 1), (2, 3), (4, 3), (4, 0)]),
        ([2] * 7, [(1, 0), (1, 2), (3, 2), (3, 4), (5, 1), (6, 5)]),
    ]
    for index, (states, edges) in enumerate(shapes):
        names = node_names(rng, len(states), ANY_NAMES[index % 4])
        scale, zeros = (1.0, 30.0, 0.01)[index % 3], index % 4 == 2
        phi = {names[i]: _potential(rng, scale, zeros, size) for i, size in enumerate(states)}
        psi = {
            (names[i], names[j]): _potential(rng, scale, zeros, states[i], states[j])
            for i, j in edges
        }
        yield phi, shuffled(rng, psi)


def message(rng: Random) -> Inputs:
    for index, (phi_i, incoming) in enumerate(_at_a_node(rng)):
        columns = (len(phi_i), 2, len(phi_i), 4, 1)[index % 5]
        yield phi_i, _potential(rng, 3.0, index % 4 == 3, len(phi_i), columns), incoming


def belief(rng: Random) -> Inputs:
    yield from _at_a_node(rng)


loopy_example = no_arguments


def _at_a_node(rng: Random) -> Iterator[tuple[np.ndarray, list[np.ndarray]]]:
    """A node's potential and its messages. At a hub, their product is tiny."""

    def heard(states: int, zeros: bool = False) -> np.ndarray:
        scores = _potential(rng, 1.0, zeros, states)
        return scores / scores.sum()

    for states, count in [(2, 0), (3, 0), (2, 1), (3, 1), (1, 2), (2, 2), (3, 3), (5, 4), (2, 7)]:
        yield _potential(rng, 4.0, False, states), [heard(states) for _ in range(count)]
    yield np.ones(2), []
    yield _potential(rng, 1.0, True, 3), [heard(3)]
    yield _potential(rng, 1.0, False, 4), [heard(4), heard(4, zeros=True)]
    yield _potential(rng, 1e-4, False, 3), [heard(3)] * 3
    yield _potential(rng, 1.0, False, 3), [(heard(3) + 1) / 4 for _ in range(30)]


def _potential(rng: Random, scale: float, zeros: bool, *shape: int) -> np.ndarray:
    """The first entry is never 0, so that the model always has a possible assignment."""
    scores = scale * _positive(rng, *shape)
    if zeros and scores.size > 1:
        scores.flat[rng.randrange(1, scores.size)] = 0
    return scores


def _positive(rng: Random, *shape: int) -> np.ndarray:
    return np.reshape([rng.uniform(0.1, 1) for _ in range(math.prod(shape))], shape)
