"""PageRank: rank flowing along the links until it settles."""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property
from random import Random

import ipywidgets
import numpy as np
from scipy import sparse
from scipy.sparse.csgraph import connected_components

from graphstep.algorithms._pagerank import pagerank_steps, teleport_distribution
from graphstep.graphs import AnyGraph, IndexedGraph, indexed, transition_matrix
from graphstep.inputs._walks import pagerank_step
from graphstep.widgets._algorithm import Algorithm, Case, Frames, Positions, Step
from graphstep.widgets._learner import Learner
from graphstep.widgets._stepper import Stepper
from graphstep.widgets._text import ending, number
from graphstep.widgets._trace import Frame, Row
from graphstep.widgets.drawing._colours import Continuous
from graphstep.widgets.drawing._controls import fraction_slider
from graphstep.widgets.steppers._narration import GIVEN, MAX_DRAWN_EDGES, arrows, described, fitting


def pagerank(
    G: AnyGraph,
    beta: float = 0.85,
    step: Step = None,
    *,
    personalization: Mapping[Hashable, float] | None = None,
    weight: str | None = None,
    pos: Positions = None,
) -> Stepper:
    """Step through PageRank, where `beta` is the chance of following a link.

    Parameters
    ----------
    step : (G, beta, ranks) -> dict
        Your own version of one iteration, to be checked against the reference.
    personalization : dict of node -> weight
        Where surfers teleport, as they always do from a dead end. By default, to every node alike.
    weight
        The edge attribute that holds the weights. Without it, every edge counts as 1.

    Returns
    -------
    Stepper
    """
    return Stepper(PageRank(G, step, pos, weight, beta=beta, personalization=personalization))


class PageRank(Algorithm):
    title = "PageRank"
    log_metrics = True
    directs_cases = False  # they are of both kinds already

    beta: float
    personalization: Mapping[Hashable, float] | None
    start: Mapping[Hashable, float] | None = None  # a case's ranks, to be scaled to sum 1

    @cached_property
    def graph(self) -> IndexedGraph:
        return indexed(self.G, self.weight)  # here parallel edges add up

    @cached_property
    def shares(self) -> sparse.csr_array:
        return transition_matrix(self.graph)

    @cached_property
    def dead_ends(self) -> np.ndarray:
        return np.flatnonzero(self.shares.sum(axis=1) == 0)

    @cached_property
    def trapped(self) -> np.ndarray:
        """The rows in spider traps: groups that links lead into but never out of."""
        _, group = connected_components(self.shares > 0, connection="strong")
        sources, targets = (group[rows] for rows in self.shares.nonzero())
        crossing = sources != targets
        traps = np.setdiff1d(np.intersect1d(targets[crossing], sources), sources[crossing])
        return np.flatnonzero(np.isin(group, traps))

    @cached_property
    def teleport(self) -> np.ndarray:
        return teleport_distribution(self.graph, self.personalization)

    @property
    def marks(self) -> dict[str, str]:  # type: ignore[override]
        marks = {
            "arrows": ("rank flowing along a link", 0 < self.shares.nnz <= MAX_DRAWN_EDGES),
            "ringed": ("dead end", self.dead_ends.size),
            "focus": ("spider trap", self.trapped.size),
        }
        return {mark: text for mark, (text, shown) in marks.items() if shown}

    def frames(self) -> Frames:
        start = teleport_distribution(self.graph, self.start)
        steps = pagerank_steps(
            self.graph, self.beta, personalization=self.personalization, start=start
        )
        converged, count, _ = yield from described(steps, self._describe)
        advice = "" if converged else " Lower β so that surfers teleport."
        return ending(converged, count, "step") + advice

    def scale(self) -> Continuous:
        highest = max(entry.frame.values.max() for entry in self.trace.entries)
        hubs_dwarf_the_rest = len(self.graph) > 200 and highest > 5 / len(self.graph)
        return Continuous("rank", 0, highest, power=0.4 if hubs_dwarf_the_rest else 1, sized=True)

    def attempt(self, learner: Learner, before: Frame, frame: Frame) -> Frame | None:
        result = learner(self.graph.networkx, self.beta, self.graph.by_node(before.values))
        return self._frame(learner.by_node(result, self.graph.nodes), frame.caption)

    def cases(self, rng: Random) -> Iterator[Case]:
        # Their function would have to know the personalization, which names this graph's nodes.
        for G, beta, ranks in pagerank_step(rng) if self.personalization is None else ():
            yield G, {"beta": beta, "start": ranks}

    def slips(self, before: Frame, frame: Frame, yours: Frame) -> Mapping[str, bool]:
        old = before.values
        # A first attempt often has no term for dead ends, besides its slip.
        whole, leaking = (
            fitting(yours.values, self._slipped(old, lost * self.teleport), atol=0)
            for lost in (old[self.dead_ends].sum(), 0)
        )
        return {advice: fits or leaking[advice] for advice, fits in whole.items()}

    def _slipped(self, old: np.ndarray, stranded: np.ndarray) -> dict[str, np.ndarray]:
        beta, arriving = self.beta, old @ self.shares
        return {
            "The rank on dead ends is lost: their surfers should teleport.": (
                beta * arriving + (1 - beta) * self.teleport
            ),
            "β is the chance of following a link, and 1 − β that of teleporting.": (
                (1 - beta) * (arriving + stranded) + beta * self.teleport
            ),
            "The teleporting share, 1 − β, is missing.": beta * (arriving + stranded),
            "The teleporting share, 1 − β, should be split between all the nodes.": (
                beta * (arriving + stranded) + 1 - beta
            ),
            "Each link carries its source's rank divided by the source's degree.": (
                beta * (old @ self.graph.adjacency + stranded) + (1 - beta) * self.teleport
            ),
            "Divide by the degree of the node that sends the rank, not the one that gets it.": (
                beta * (self.shares @ old + stranded) + (1 - beta) * self.teleport
            ),
        }

    def broken_rule(self, row: int, before: Frame, frame: Frame, yours: Frame) -> str:
        total = yours.values.sum()
        return "" if abs(total - 1) < 1e-4 else f"Your ranks add up to {number(total)}, not 1."

    def explain(self, row: int, before: Frame | None, frame: Frame) -> Sequence[Row]:
        rank = number(frame.values[row])
        if before is None:
            return [("start", "" if self.start else f"1 / {len(self.graph)}", rank)]
        beta, old = self.beta, before.values
        links = self.graph.adjacency[:, [row]].tocoo()
        out = self.graph.adjacency.sum(axis=1)
        used = links.data > 0
        sources, weights = links.row[used], links.data[used]
        flows = beta * old[sources] * weights / out[sources]
        rows: list[Row] = []
        for at in np.argsort(-flows, kind="stable"):
            source = sources[at]
            times = "" if weights[at] == 1 else f" × {number(weights[at])}"
            working = f"{number(beta)} × {number(old[source])}{times} / {number(out[source])}"
            rows.append((f"from {self.graph.nodes[source]}", working, number(flows[at])))
        landing = self.teleport[row]
        share = f"× {number(landing)}" if self.personalization else f"/ {len(self.graph)}"
        if self.dead_ends.size:
            stranded = old[self.dead_ends].sum()
            working = f"{number(beta)} × {number(stranded)} {share}"
            rows.append(("from dead ends", working, number(beta * stranded * landing)))
        rows.append(("teleport", f"(1 − {number(beta)}) {share}", number((1 - beta) * landing)))
        return [*rows, ("new rank", "sum", rank)]

    def controls(self) -> Mapping[str, ipywidgets.ValueWidget]:
        slider = fraction_slider("β", self.beta, 0.01, "The chance of following a link")
        return {"beta": slider}

    def _describe(self, _count: int, before: Frame | None, ranks: np.ndarray) -> Frame:
        if before is None:
            even = f"Every node starts with 1/{len(ranks)} of the rank."
            return self._frame(ranks, GIVEN if self.start else even)
        follows, teleports = number(100 * self.beta), number(100 * (1 - self.beta))
        caption = f"{follows}% of each node's rank follows its links, and {teleports}% teleports."
        return replace(
            self._frame(ranks, caption),
            arrows=self._flow(before.values),
            table=self._leaders(ranks),
            metrics={"total change": np.abs(ranks - before.values).sum()},
        )

    def _frame(self, ranks: np.ndarray, caption: str) -> Frame:
        return Frame(ranks, caption, ringed=self.dead_ends, focus=self.trapped)

    def _leaders(self, ranks: np.ndarray) -> list[Row]:
        top = np.argsort(-ranks, kind="stable")[:5]
        rows = [(f"node {self.graph.nodes[row]}", "", number(ranks[row])) for row in top]
        return ["Highest ranks", *rows]

    def _flow(self, ranks: np.ndarray) -> np.ndarray:
        if self.shares.nnz > MAX_DRAWN_EDGES:
            return np.empty((0, 3))
        links = self.shares.tocoo()
        flows = ranks[links.row] * links.data
        amounts = self.beta * flows / flows.max(initial=1e-12)
        return arrows(links.row, links.col, amounts)[amounts > 0]
