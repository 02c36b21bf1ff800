"""Inputs for link prediction 2: leaks, walks, skip-gram and the scores of a classifier."""

from itertools import combinations, permutations
from random import Random

import torch

from graphstep.inputs import _tensors
from graphstep.inputs._graphs import SORTABLE_NAMES, Inputs, anew, node_names
from graphstep.inputs._walks import step_probabilities as step_probabilities


def count_leaks(rng: Random) -> Inputs:
    """Held-out pairs come both ways round and repeated, and some name nodes that no edge has."""
    for held_out in ([(0, 1)], [(1, 0)], [(0, 2)], [(1, 0), (1, 0)]):
        yield torch.tensor([[0], [1]]), torch.tensor(held_out).T
    for nodes, edges, count in [(3, 2, 2), (4, 2, 7), (5, 6, 1), (6, 7, 12), (8, 9, 30)]:
        for share_both_ways in (0, 0.5, 1):
            chosen = rng.sample(list(combinations(range(nodes), 2)), edges)
            visible = [rng.sample(edge, 2) for edge in chosen]
            visible += [edge[::-1] for edge in visible if rng.random() < share_both_ways]
            rng.shuffle(visible)
            pairs = [rng.sample(range(nodes + 1), 2) for _ in range(count)]
            yield torch.tensor(visible).T, torch.tensor(pairs).T
    # Different pairs that become alike if their two numbers are carelessly packed into one.
    names = [*range(14), 102, 1002, 2707]
    yield torch.tensor([[1, 3, 11], [2, 2, 2]]), torch.tensor(list(permutations(names, 2))).T
    yield torch.tensor([[1], [2]]), torch.tensor(list(permutations(range(7), 2))).T


def context_pairs(rng: Random) -> Inputs:
    """Most walks come back to a node, and some windows are wider than their walks."""
    sizes = [(1, 1), (1, 3), (2, 1), (2, 2), (3, 2), (4, 10), (5, 1), (6, 5), (7, 3), (9, 4)]
    for index, (length, window) in enumerate([*sizes, (14, 12), (270, 1)]):
        names = node_names(rng, 3, SORTABLE_NAMES[index % 3])
        walk = [rng.choice(names)]
        while len(walk) < length:
            walk.append(rng.choice([name for name in names if name != walk[-1]]))
        yield tuple(walk) if index % 4 == 0 else walk, window


def skip_gram_loss(rng: Random) -> Inputs:
    """Sizes of 1 and equal sizes hide a wrong axis. Nodes repeat, within a row too."""
    sizes = [(2, 1, 1, 1), (4, 3, 1, 4), (4, 3, 5, 1), (5, 1, 3, 2), (3, 3, 3, 3), (9, 4, 6, 5)]
    for nodes, width, batch, k in sizes:
        drawn = (_tensors.integers(rng, nodes, *shape) for shape in ([batch], [batch], [batch, k]))
        yield _tensors.normal(rng, nodes, width).requires_grad_(), *drawn
    # Dot products in the hundreds, of both signs, with contexts and with negatives.
    z = torch.tensor([[29.0], [-28.0], [11.0], [-12.0]], requires_grad=True)
    centres, contexts = torch.tensor(list(permutations(range(4), 2))).T
    yield z, centres, contexts, torch.tensor([rng.sample(range(4), 3) for _ in centres])


def edge_features(rng: Random) -> Inputs:
    for nodes, width, count in [(2, 1, 1), (3, 2, 2), (4, 3, 1), (4, 1, 5), (3, 4, 9)]:
        for operator in ("hadamard", "mean", "l1", "l2"):
            z = _tensors.normal(rng, nodes, width, scale=2)
            if count > 5:
                z[rng.randrange(nodes)] = 0
            pairs = torch.tensor([rng.sample(range(nodes), 2) for _ in range(count)]).T
            yield z, pairs, anew(operator)


def precision_recall_f1(rng: Random) -> Inputs:
    """Each denominator is zero somewhere, and some probabilities are at or very near 0.5."""
    for chance in (0.2, 0.5, 0.9):
        yield from (([chance], [label]) for label in (0, 1))
    yield from [([0.7, 0.3], [0, 1]), ([0.7, 0.3], [0, 0]), ([0.3, 0.7], [1, 1])]
    for count in (3, 7, 12, 23, 41):
        near = [0.0, 0.5, 0.5001, 0.4999, 1.0]
        chances = [rng.choice([*near, rng.random(), rng.random()]) for _ in range(count)]
        yield chances, [int(rng.random() < 0.45) for _ in chances]
