"""Inputs for Homework 2, part 2: knowledge graphs and TransE."""

from random import Random

import torch

from graphstep.inputs import _tensors
from graphstep.inputs._graphs import Inputs, no_arguments


def distance(rng: Random) -> Inputs:
    """Each argument in turn is the one that broadcasts. A `p` of None asks for the default."""
    layouts = [
        ([3], [3], [3]),
        ([1, 1], [1, 1], [1, 1]),
        ([1, 4], [1, 4], [1, 4]),
        ([3, 1], [3, 1], [3, 1]),
        ([3, 3], [3, 3], [3, 3]),
        ([2], [2], [4, 2]),
        ([2], [4, 2], [1, 2]),
        ([3, 5], [2, 1, 5], [2, 1, 5]),
        ([2, 1, 8], [2, 1, 8], [3, 8]),
        ([2, 1, 1, 3], [1, 3, 1, 3], [2, 3]),
    ]
    for index, shapes in enumerate(layouts):
        for p in (1 if index % 2 else None, 2):
            scale = (1.0, 0.05, 20.0)[index % 3]
            vectors = [_tensors.normal(rng, *shape, scale=scale) for shape in shapes]
            yield *(each.requires_grad_() for each in vectors), p


def margin_loss(rng: Random) -> Inputs:
    """No pair lies exactly on the margin, where the gradient could be either of two values."""
    for pairs, margin, lead in [
        (1, 1.0, -2.5),
        (1, 0.5, 3.0),
        (2, 4.0, 0.0),
        (3, 0.0, -1.0),
        (4, 0.25, 3.0),
        (7, 0.0, 0.0),
        (8, 2.0, 2.0),
        (9, 0.3, 0.0),
        (5, 50.0, 0.0),
        (40, 1.5, 1.0),
    ]:
        positive = torch.tensor([rng.uniform(0, 2) + max(-lead, 0) for _ in range(pairs)])
        negative = torch.tensor([rng.uniform(0, 2) + max(lead, 0) for _ in range(pairs)])
        yield positive.requires_grad_(), negative.requires_grad_(), margin


def corrupt(rng: Random) -> Inputs:
    """Relations are numbered apart from the entities, so some have larger numbers."""
    for rows, entities in [(1, 2), (1, 9), (2, 2), (3, 3), (3, 7), (20, 2), (30, 4), (9, 3000)]:
        heads, tails = _tensors.integers(rng, entities, 2, rows)
        yield torch.stack([heads, _tensors.integers(rng, 9, rows), tails], dim=1), entities


def small_batches_to_corrupt(rng: Random) -> Inputs:
    """Batches with at most 16 possible results, so that a few hundred calls find every one."""
    relation = rng.randrange(9)
    yield torch.tensor([[1, relation, 0]]), 3
    yield torch.tensor([[0, relation, 1], [0, relation, 2]]), 3
    yield torch.tensor([[1, relation, 1]] * 4), 2


def large_batches_to_corrupt(rng: Random) -> Inputs:
    """Each has so few different rows that the corruptions of each row can be counted."""
    yield torch.tensor([[3, rng.randrange(9), 0], [1, rng.randrange(9), 1]]).repeat(3000, 1), 5
    yield torch.tensor([[rng.randrange(30), 2, rng.randrange(30)]]).repeat(2000, 1), 40


def normalise(rng: Random) -> Inputs:
    """Very short rows, very long ones, and rows that add up to zero or hold some zeros."""
    for shape in [(1, 1), (1, 3), (4, 1), (2, 2), (3, 3), (5, 2), (3, 50)]:
        yield (_tensors.normal(rng, *shape),)
    for scales in ([1e-3, 1.0, 1e6], [0.1, 0.2, 0.05]):
        yield (torch.stack([_tensors.normal(rng, 4, scale=scale) for scale in scales]),)
    yield (torch.tensor([[0.0, 1.0, 0.0], [2.0, -2.0, 0.0], [2.0, -2.0, 0.0], [0.0, -3.0, 0.0]]),)


no_negatives = no_margin = impossible_graph = no_arguments


def no_unit_length(rng: Random) -> Inputs:
    for margin in (1.0, 0.001, 0.1, 0.5, rng.uniform(1.1, 1.4), 2.5, 37.0, 1e6, 3e13):
        yield (margin,)


def filtered_rank(rng: Random) -> Inputs:
    """Ties are common. Some distances differ only in their last digits, and some are huge.

    Others are negative and of double precision, like those of the notebook's lazy baseline.
    """
    levels = [(0.0, 1.0), (0.1, 0.1), (1.0, 2**-22), (0.0, 1e12), (-3.0, 1.0)]
    for index, count in enumerate([1, 1, 2, 2, 2, 3, 4, 5, 6, 7, *range(8, 22), 400]):
        lowest, gap = levels[index % len(levels)]
        values = [lowest + gap * rng.randrange(4) for _ in range(count)]
        target = (0, count - 1, rng.randrange(count))[index % 3] if count < 400 else 300
        share = (0.4, 0.0, 0.5, 0.3, 0.6, 1.0, 0.2)[index % 7]
        known = {entity for entity in range(count) if rng.random() < share}
        known = known | {target} if index % 2 else known - {target}
        dtype = torch.float64 if lowest < 0 else torch.float32
        yield torch.tensor(values, dtype=dtype), target, known
    yield torch.zeros(6), 4, set()


def ranking_metrics(rng: Random) -> Inputs:
    """Ranks repeat, and fall on k and half a place to either side of it."""
    yield from [([1.0], 1), ([1.5], 1), ([7.0, 3.0], 2), ([2.0, 1.0, 2.0], 50)]
    for count, k in [(3, 1), (6, 3), (7, 10), (11, 2), (13, 20), (31, 10)]:
        usual = [1.0, float(k), k + 0.5, max(k - 0.5, 1.0), rng.randint(2, 9000) / 2]
        yield [rng.choice([*usual, rng.randint(2, 40) / 2]) for _ in range(count)], k
