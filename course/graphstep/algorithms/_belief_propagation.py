"""Belief propagation on a pairwise Markov random field."""

from collections.abc import Generator, Hashable, Mapping
from functools import reduce
from typing import Any, Literal, NamedTuple

import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import breadth_first_order

from graphstep.algorithms._markov_field import IMPOSSIBLE, MarkovField
from graphstep.graphs import AnyGraph

TOLERANCE = 1e-6
MAX_ROUNDS = 100
# Finite, so that a message holding a 0 can be divided out of a product by subtracting its log.
LOG_ZERO = -1e7


class Propagation(NamedTuple):
    """The state after one step. Message numbers are those of the `MarkovField`."""

    sent: np.ndarray  # the numbers of the messages that this step sent
    messages: np.ndarray  # [messages, states]
    beliefs: np.ndarray  # [nodes, states], in the order of list(G)


def belief_propagation(
    G: AnyGraph,
    phi: Mapping[Hashable, Any] | None,
    psi: Any,
    *,
    by: Literal["message", "round"] = "message",
    tol: float = TOLERANCE,
    max_rounds: int = MAX_ROUNDS,
) -> Generator[Propagation, None, bool]:
    r"""Yield the messages and beliefs after each step, and return whether they converged.

    .. math::

        m_{i \to j}(x_j) \propto \sum_{x_i} \phi_i(x_i) \, \psi_{ij}(x_i, x_j)
            \prod_{k \in N(i) \setminus j} m_{k \to i}(x_i), \qquad
        b_i(x_i) \propto \phi_i(x_i) \prod_{k \in N(i)} m_{k \to i}(x_i)

    Messages start uniform. On a tree the final beliefs are the exact marginals; on a graph with
    cycles they are an approximation, and may never settle.

    Parameters
    ----------
    phi : dict of node -> vector
        The node potentials. Nodes left out get all ones.
    psi : dict of (i, j) -> matrix, or one symmetric matrix for all edges
        The edge potentials ``psi[(i, j)][x_i, x_j]``, for one orientation of each edge.
    by
        "message" sends one message a step, towards the first node and then back out, so a tree
        needs each message once. "round" sends all of them at once in every step.
    tol
        Stop after a round in which no message moved by this much.

    Examples
    --------
    >>> *_, last = belief_propagation(nx.path_graph(3), {0: [1, 0]}, [[3, 1], [1, 3]])
    >>> last.beliefs[:, 0].round(3).tolist()
    [1.0, 0.75, 0.625]

    References
    ----------
    .. [1] J. S. Yedidia, W. T. Freeman and Y. Weiss. Understanding belief propagation and its
       generalizations. In Exploring Artificial Intelligence in the New Millennium, 2003.
    """
    return propagate(MarkovField(G, phi, psi), by, tol, max_rounds)


def propagate(
    field: MarkovField, by: str, tol: float = TOLERANCE, max_rounds: int = MAX_ROUNDS
) -> Generator[Propagation, None, bool]:
    """Run `belief_propagation` on a field that is already built."""
    if by not in ("message", "round"):
        raise ValueError(f'by must be "message" or "round", but it is {by!r}.')
    count = len(field.source)
    numbers = np.arange(count)
    batches = _two_pass_schedule(field)[:, None] if by == "message" else [numbers]
    inbox = sparse.csr_array((np.ones(count), (field.target, numbers)), (len(field.phi), count))
    log_phi = _log(field.phi)

    messages = _normalised(np.arange(field.phi.shape[1]) < field.states[field.target, None])
    logs = _log(messages)
    totals = log_phi + inbox @ logs
    yield Propagation(numbers[:0], messages, _probabilities(totals))
    if count == 0:
        return True
    for _ in range(max_rounds):
        before = messages
        for sent in batches:
            others = totals.take(field.source[sent], 0) - logs.take(field.reverse[sent], 0)
            fresh = _normalised(field.across(sent, _probabilities(others)))
            messages = fresh if by == "round" else _with_rows(messages, sent, fresh)
            logs = _log(messages)
            totals = log_phi + inbox @ logs
            yield Propagation(sent, messages, _probabilities(totals))
        if (by == "message" and field.is_forest) or np.abs(messages - before).max() < tol:
            return True
    return False


def _two_pass_schedule(field: MarkovField) -> np.ndarray:
    """Order the messages from the edge of each component to its first node, then outwards."""
    roots = np.unique(field.component, return_index=True)[1]
    order = np.concatenate([breadth_first_order(field.edges, root)[0] for root in roots])
    rank = np.argsort(order)
    sender, receiver = rank[field.source], rank[field.target]
    return np.lexsort((receiver, np.where(sender > receiver, -sender, sender)))


def _with_rows(array: np.ndarray, rows: np.ndarray, values: np.ndarray) -> np.ndarray:
    changed = array.copy()
    changed[rows] = values
    return changed


def _log(values: np.ndarray) -> np.ndarray:
    return np.log(values, out=np.full(values.shape, LOG_ZERO), where=values > 0)


def _probabilities(logs: np.ndarray) -> np.ndarray:
    largest = reduce(np.maximum, logs.T)  # much quicker than max(axis=1) over short rows
    if (largest < LOG_ZERO / 2).any():
        raise ValueError(IMPOSSIBLE)
    return _normalised(np.exp(logs - largest[:, None]))


def _normalised(rows: np.ndarray) -> np.ndarray:
    sums = rows @ np.ones(rows.shape[1])
    if not sums.all():
        raise ValueError(IMPOSSIBLE)
    return rows / sums[:, None]
