"""Belief propagation: each message as it is sent, beside the exact marginals."""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from random import Random
from typing import Any, Literal

import ipywidgets
import networkx as nx
import numpy as np

from graphstep.algorithms._belief_propagation import Propagation, propagate
from graphstep.algorithms._markov_field import MarkovField
from graphstep.graphs import AnyGraph
from graphstep.inputs.classification import enumerate_marginals
from graphstep.inputs.classification import message as message_inputs
from graphstep.widgets._algorithm import Algorithm, Case, Frames, Positions, Step
from graphstep.widgets._learner import Learner
from graphstep.widgets._stepper import Stepper
from graphstep.widgets._text import ending, listed, number
from graphstep.widgets._trace import Entry, Frame, Row
from graphstep.widgets.drawing._colours import Beliefs
from graphstep.widgets.drawing._controls import menu
from graphstep.widgets.steppers._narration import arrows, described, fitting_in_shares

MAX_EDGES_ONE_BY_ONE = 100
MAX_CHECKED_MESSAGES = 500
# A plain product of more messages than this can underflow, through no fault of the learner's.
MAX_CHECKED_DEGREE = 40


def belief_propagation(
    G: AnyGraph,
    phi: Mapping[Hashable, Any] | None,
    psi: Any,
    step: Step = None,
    *,
    by: Literal["message", "round"] | None = None,
    pos: Positions = None,
) -> Stepper:
    """Step through belief propagation, one message at a time or, on a large graph, all at once.

    Parameters
    ----------
    phi, psi
        `phi[i]` is a node's potential, all ones if left out. `psi[(i, j)][x_i, x_j]` is an edge's,
        for one orientation; one symmetric matrix serves for every edge.
    step : (phi_i, psi_ij, incoming) -> vector
        Your own normalised message from i to j, where `incoming` lists the messages to i from its
        other neighbours. All are NumPy arrays.

    Returns
    -------
    Stepper
    """
    return Stepper(BeliefPropagation(G, step, pos, phi=phi, psi=psi, schedule=by))


class BeliefPropagation(Algorithm):
    title = "Belief propagation"
    marks = {"arrows": "message"}
    directs_cases = False

    phi: Mapping[Hashable, Any] | None
    psi: Any
    schedule: str | None  # None leaves it to the graph's size

    @cached_property
    def field(self) -> MarkovField:
        return MarkovField(self.graph, self.phi, self.psi)

    @cached_property
    def exact(self) -> np.ndarray | None:
        return self.field.marginals() if self.field.is_enumerable else None

    @property
    def unit(self) -> str:  # type: ignore[override]
        return self.schedule or ("message" if self._is_small else "round")

    def extent(self) -> str:
        crowded = np.diff(self.field.edges.indptr).max() > MAX_CHECKED_DEGREE
        sampled = crowded or len(self.field.source) >= MAX_CHECKED_MESSAGES
        return "on a sample of the messages here" if sampled else super().extent()

    def values(self, frame: Frame) -> dict[Hashable, Any]:
        beliefs = super().values(frame).items()
        return {
            node: row[:size] for (node, row), size in zip(beliefs, self.field.states, strict=True)
        }

    def frames(self) -> Frames:
        if self.unit == "message" and not self._is_small:
            raise ValueError(
                f"Message by message is for graphs of up to {MAX_EDGES_ONE_BY_ONE} edges, and this "
                f'one has {len(self.field.source) // 2:,}. Use by="round".'
            )
        converged, count, last = yield from described(
            propagate(self.field, self.unit), self._describe
        )
        closing = ending(converged, count, self.unit)
        if self.field.is_forest:
            return closing + " With no cycles, the final beliefs are exact." * converged
        if self.exact is None:
            return f"{closing} With cycles, beliefs are only an approximation."
        gap = number(np.abs(last.values - self.exact).max().round(6), 2)
        return f"{closing} With cycles, the final beliefs need not be exact: here the gap is {gap}."

    def scale(self) -> Beliefs:
        states = [f"state {state}" for state in range(self.field.phi.shape[1])]
        return Beliefs("likeliest (paler is less sure)", states)

    def beside(self) -> Mapping[str, Frame]:
        return {} if self.exact is None else {"Exact marginals": Frame(self.exact)}

    def attempt(self, learner: Learner, before: Frame, frame: Frame) -> Frame | None:
        """Their frame's data holds their messages, by number."""
        field, beliefs, given = self.field, frame.values.copy(), {}
        sent = frame.data.sent
        sent = sent[np.diff(field.edges.indptr)[field.source[sent]] <= MAX_CHECKED_DEGREE]
        for message in sent[:: len(sent) // MAX_CHECKED_MESSAGES + 1]:
            phi, psi, incoming = self._inputs(message, before)
            expected = self._message(message, frame)
            result = learner(phi, psi, list(incoming.values()))
            given[message] = yours = learner.numbers(result, expected.shape)
            if not _agree(yours, expected):
                belief = beliefs[field.target[message], : len(yours)]
                with np.errstate(all="ignore"):
                    belief *= yours / np.where(expected > 0, expected, 1)
                    belief /= belief.sum()
        texts = [number(vector, 3) for vector in given.values()] if frame.arrow_notes else ()
        return replace(frame, values=beliefs, arrow_notes=texts, data=given) if given else None

    def cases(self, rng: Random) -> Iterator[Case]:
        for phi, psi in enumerate_marginals(rng):
            G = nx.empty_graph(phi)
            G.add_edges_from(psi)
            yield G, {"phi": phi, "psi": psi, "schedule": "message", "last_step": 2 * len(psi)}
        # Node 1 hears each incoming message from a leaf, and then sends to node 0.
        for phi_i, psi_ij, incoming in message_inputs(rng):
            if 2 < len(incoming) < 10:
                phi = {0: np.ones(len(psi_ij.T)), 1: phi_i, **dict(enumerate(incoming, 2))}
                psi = {(1, 0): psi_ij} | {(1, at): np.eye(len(phi_i)) for at in range(2, len(phi))}
                G = nx.compose(nx.empty_graph(phi), nx.Graph(list(psi)))
                yield G, {"phi": phi, "psi": psi, "schedule": "message", "last_step": len(psi)}

    def differing(self, yours: Frame, frame: Frame) -> np.ndarray:
        return np.isin(np.arange(len(self.graph)), self.field.target[[*self._wrong(frame, yours)]])

    def compared_values(self, row: int, yours: Frame, frame: Frame) -> tuple[Any, Any]:
        message, given = self._wrong_into(row, frame, yours)[0]
        return given.tolist(), self._message(message, frame).tolist()

    def mismatch(self, row: int, before: Frame, frame: Frame, yours: Frame) -> str:
        message, given = self._wrong_into(row, frame, yours)[0]
        sender = self.graph.nodes[self.field.source[message]]
        expected = number(self._message(message, frame))
        return f"your message from {sender} is {number(given)}, the reference is {expected}."

    def slips(self, before: Frame, frame: Frame, yours: Frame) -> Mapping[str, bool]:
        message, given = next(iter((self._wrong(frame, yours) or yours.data).items()))
        phi, psi, incoming = self._inputs(message, before)
        product = np.prod([np.ones_like(phi), *incoming.values()], axis=0)
        slips = {
            "Divide it by its sum, so that it adds up to 1.": phi * product @ psi,
            "The sender's own potential, phi_i, is missing.": product @ psi,
            "The incoming messages are missing from the product.": phi @ psi,
        }
        if incoming:  # what a sum of no messages should be is anyone's guess
            added = phi * sum(incoming.values()) @ psi
            slips["Multiply the incoming messages, do not add them."] = added
        if len(psi) == len(psi.T):
            transposed = psi @ (phi * product)
            slips["psi_ij is transposed: sum over its rows, the sender's states."] = transposed
        return fitting_in_shares(given, slips)

    def explain(self, row: int, before: Frame | None, frame: Frame) -> Sequence[Row]:
        size, inbox = self.field.states[row], self._inbox(row)
        rows: list[Row] = [("φ", "", number(self.field.phi[row, :size]))]
        rows += [(self._name(at), "", number(self._message(at, frame))) for at in inbox]
        rows.append(("belief", "product, scaled to sum 1", number(frame.values[row, :size])))
        if self.exact is not None:
            rows.append(("exact", "by enumeration", number(self.exact[row, :size])))
        sent = frame.data.sent
        if len(sent) == 1 and row in (self.field.source[sent[0]], self.field.target[sent[0]]):
            rows += ["This step's message:", *frame.table]
        return rows

    def detail(self, row: int, entry: Entry) -> Sequence[Row]:
        wrong = (
            self._wrong_into(row, entry.frame, entry.yours) if entry.yours and entry.asked else []
        )
        yours = [(f"your {self._name(at)}", "✗ differs", number(vector)) for at, vector in wrong]
        return [*self.explain(row, entry.before, entry.frame), *yours]

    def controls(self) -> Mapping[str, ipywidgets.ValueWidget]:
        options = [("one at a time", "message"), ("all at once", "round")]
        send = menu("Send", options, value=self.unit)
        return {"schedule": send} if self._is_small else {}

    @property
    def _is_small(self) -> bool:
        return len(self.field.source) <= 2 * MAX_EDGES_ONE_BY_ONE

    def _describe(self, _count: int, before: Frame | None, state: Propagation) -> Frame:
        sources, targets = self.field.source[state.sent], self.field.target[state.sent]
        frame = Frame(state.beliefs, arrows=arrows(sources, targets), data=state)
        if self.exact is not None:
            gap = np.abs(state.beliefs - self.exact).max().round(9)
            frame = replace(frame, metrics={"largest gap to exact": gap})
        elif before:
            change = np.abs(state.beliefs - before.values).max()
            frame = replace(frame, metrics={"largest change in a belief": change})
        if before is None:
            return replace(frame, caption="Before any message, each belief is the node's own φ.")
        if self.unit == "round":
            return replace(frame, caption=f"All {len(sources):,} messages are sent at once.")
        (message,) = state.sent
        text = number(self._message(message, frame), 3)
        sender, receiver = self.graph.nodes[sources[0]], self.graph.nodes[targets[0]]
        return replace(
            frame,
            caption=f"Node {sender} sends {text} to node {receiver}.",
            arrow_notes=[text],
            table=self._working(message, before),
        )

    def _working(self, message: int, before: Frame) -> list[Row]:
        phi, psi, incoming = self._inputs(message, before)
        product = np.prod([phi, *incoming.values()], axis=0)
        sums = product @ psi
        rows: list[Row] = [
            (f"φ of {self.graph.nodes[self.field.source[message]]}", "", number(phi))
        ]
        rows += [(self._name(at), "", number(vector)) for at, vector in incoming.items()]
        rows += [("product", "", number(product))] if incoming else []
        for state, column in enumerate(psi.T):
            terms = [
                f"{number(a, 3)} × {number(b, 3)}" for a, b in zip(product, column, strict=True)
            ]
            rows.append((f"ψ, state {state}", listed(terms, " + ", 3), number(sums[state])))
        return [
            *rows,
            (self._name(message), f"each / {number(sums.sum())}", number(sums / sums.sum())),
        ]

    def _inputs(self, message: int, before: Frame) -> tuple[np.ndarray, np.ndarray, dict]:
        """The sender's φ, the edge's ψ, and the other messages to the sender by number."""
        sender, psi = self.field.source[message], self.field.psi(message)
        others = [at for at in self._inbox(sender) if at != self.field.reverse[message]]
        incoming = {at: self._message(at, before) for at in others}
        return self.field.phi[sender, : len(psi)], psi, incoming

    def _inbox(self, row: int) -> np.ndarray:
        return np.flatnonzero(self.field.target == row)

    def _message(self, message: int, frame: Frame) -> np.ndarray:
        return frame.data.messages[message, : self.field.states[self.field.target[message]]]

    def _name(self, message: int) -> str:
        nodes = self.graph.nodes
        return f"{nodes[self.field.source[message]]} → {nodes[self.field.target[message]]}"

    def _wrong(self, frame: Frame, yours: Frame) -> dict[int, np.ndarray]:
        given = yours.data.items()
        return {at: vector for at, vector in given if not _agree(vector, self._message(at, frame))}

    def _wrong_into(self, row: int, frame: Frame, yours: Frame) -> list[tuple[int, np.ndarray]]:
        wrong = self._wrong(frame, yours).items()
        return [(at, vector) for at, vector in wrong if self.field.target[at] == row]


def _agree(yours: np.ndarray, expected: np.ndarray) -> bool:
    # This runs for every message, and np.allclose takes several times as long on a short vector.
    return bool((np.abs(yours - expected) <= 1e-7 + 1e-4 * expected).all())
