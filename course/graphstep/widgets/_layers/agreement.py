"""Where two recordings of a layer part ways.

Two right layers can take different routes, so a stage counts as wrong only if the results differ
and no later stage has brought the two together again.
"""

from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import TypeAlias

import numpy as np

from graphstep.widgets._layers.recording import AGGREGATE, MESSAGES, UPDATE, WEIGHTS, Stage
from graphstep.widgets._learner import Mistaken

# For x and each parameter: its name, the learner's gradient and the reference's.
Gradients: TypeAlias = list[tuple[str, np.ndarray, np.ndarray]]


@dataclass
class Match:
    """The learner's version of a stage. Each array has a truth value for every node."""

    stage: Stage
    unlike: np.ndarray  # whether the numbers are different
    wrong: np.ndarray  # whether that is to blame for a wrong result


def matched(
    reference: list[Stage], yours: list[Stage], matrices: list[np.ndarray]
) -> list[Match | None]:
    """A match for each of the reference's stages that theirs has too. The last is the update."""
    nodes = len(reference[-1].numbers)
    same_turns = max(stage.turn for stage in reference) == max(stage.turn for stage in yours)
    theirs = {(each.name, each.turn): each for each in yours if same_turns or each.name == UPDATE}
    matches = [
        _match(theirs[stage.name, stage.turn], stage, matrices, nodes)
        if (stage.name, stage.turn) in theirs
        else None
        for stage in reference
    ]
    *inner, update = filter(None, matches)
    gap = update.stage.numbers - reference[-1].numbers
    # All nodes being out by the same amount, as with a lost bias, is not the messages' doing.
    settled = nodes > 1 and np.allclose(gap, gap[0], atol=_margin(reference[-1].numbers))
    # In a single pass, what arrives at a node affects only that node.
    one_pass = not any(match.stage.turn for match in inner)
    suspects = update.wrong if one_pass else np.full(nodes, update.wrong.any())
    for match in reversed(inner):
        settled = settled or (match.stage.name in (MESSAGES, AGGREGATE) and not match.wrong.any())
        # A layer may finish its aggregate in the update. A node with a right aggregate and a wrong
        # result proves that the fault is there.
        excused = match.stage.name == AGGREGATE and (suspects & ~match.wrong).any()
        match.wrong &= suspects & (not settled and not excused)
    return matches


def _match(yours: Stage, reference: Stage, matrices: list[np.ndarray], nodes: int) -> Match:
    unlike = _unlike(yours, reference, nodes)
    forms = _reordered(yours, reference, matrices) if unlike.any() else ()
    fewest = min([unlike, *(_unlike(one, other, nodes) for one, other in forms)], key=np.sum)
    return Match(yours, unlike, fewest.copy())


def check_gradients(layer: str, gradients: Gradients) -> None:
    # A gradient that should be zero holds the rounding errors of the largest ones.
    noise = max((_margin(expected, 1e-5) for *_, expected in gradients), default=0)
    for name, yours, expected in reversed(gradients):
        if not np.allclose(yours, expected, 0, noise + _margin(expected, 1e-3), equal_nan=True):
            raise Mistaken(
                f"{layer} gives the right numbers, but the gradient that reaches `{name}` is "
                "wrong, so it would not learn as it should. Look for a .detach(), .data, "
                ".item() or clamp that cuts it off."
            )


def unreached(gradients: Gradients) -> str | None:
    """A parameter that gets no gradient from the learner's layer, although x gets one."""
    lost = [name for name, own, expected in gradients if not own.any() and abs(expected).sum() > 0]
    return lost[0] if lost and "x" not in lost else None


def close(yours: np.ndarray, expected: np.ndarray) -> np.ndarray:
    return np.asarray(np.isclose(yours, expected, 1e-4, _margin(expected), equal_nan=True))


def _margin(expected: np.ndarray, share: float = 1e-4) -> float:
    """Sums in single precision lose digits in proportion to their largest terms."""
    return share * float(np.nanmax(np.abs(expected), initial=0.1))


def _reordered(yours: Stage, reference: Stage, matrices: list[np.ndarray]) -> Iterator[tuple]:
    """A weight matrix may come before a sum or after it, so try giving it to each side."""
    for matrix in matrices if reference.name in (MESSAGES, AGGREGATE) else ():
        widths = yours.numbers.shape[1], reference.numbers.shape[1]
        if matrix.shape == widths:
            yield yours, replace(reference, numbers=reference.numbers @ matrix.T)
        if matrix.T.shape == widths:
            yield replace(yours, numbers=yours.numbers @ matrix.T), reference


def _unlike(yours: Stage, reference: Stage, nodes: int) -> np.ndarray:
    """For each node, whether its numbers differ, or those of an edge that arrives at it."""
    if yours.numbers.shape[1] != reference.numbers.shape[1]:
        return np.full(nodes, True)
    if yours.edges is None or reference.edges is None:
        return (~close(yours.numbers, reference.numbers)).sum(axis=1) > 0
    # The two may list their edges in different orders.
    edges = np.concatenate([yours.edges, reference.edges])
    keys, place = np.unique(edges @ [1, nodes], return_inverse=True)
    tables = np.zeros((2, len(keys), yours.numbers.shape[1]), dtype=np.float32)
    np.add.at(tables[0], place[: len(yours.edges)], yours.numbers)
    np.add.at(tables[1], place[len(yours.edges) :], reference.numbers)
    unknown = np.isnan(tables[1]) & (reference.name == WEIGHTS)
    differing = keys[~(close(*tables) | unknown).all(axis=1)]
    return np.bincount(differing // nodes, minlength=nodes) > 0
