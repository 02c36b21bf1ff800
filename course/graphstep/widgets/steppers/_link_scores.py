"""Link scores for a pair of nodes, with the neighbours that they share lit."""

from collections.abc import Hashable, Iterator, Mapping, Sequence
from dataclasses import replace
from functools import cached_property, partial
from random import Random
from typing import Any

import ipywidgets
import networkx as nx
import numpy as np

from graphstep import algorithms
from graphstep.algorithms._link_scores import community_of
from graphstep.graphs import AnyGraph
from graphstep.inputs import similarity
from graphstep.widgets._algorithm import Actions, Algorithm, Case, Frames, Positions, Settings, Step
from graphstep.widgets._learner import Learner
from graphstep.widgets._stepper import Stepper
from graphstep.widgets._text import counted, listed, number
from graphstep.widgets._trace import Entry, Frame, Row
from graphstep.widgets.drawing._colours import Categorical, ramp
from graphstep.widgets.drawing._controls import menu
from graphstep.widgets.steppers._narration import fitting

INDICES = {
    "common_neighbours": "Common neighbours",
    "jaccard": "Jaccard",
    "adamic_adar": "Adamic-Adar",
    "resource_allocation": "Resource allocation",
    "community_common_neighbours": "Community common neighbours",
    "community_resource_allocation": "Community resource allocation",
}
MAX_CANDIDATES = 20
MAX_ROOMY_NODES = 20
PAIR, COMMON, ONE_SIDED = range(3)


def link_scores(
    G: AnyGraph,
    pair: tuple[Hashable, Hashable] | None = None,
    step: Step = None,
    *,
    index: str = "jaccard",
    communities: Any = None,
    pos: Positions = None,
) -> Stepper:
    """Score `pair`, then step through the best other links that its first node could make.

    A value is a node's score with that first node.

    Parameters
    ----------
    step : (G, u, v) -> float
        Your own version of `index`. Its `G` is undirected, with no self-loops.
    communities : dict by node, list of sets, or name of a node attribute
        Needed by the two community indices.

    Returns
    -------
    Stepper
    """
    if index not in INDICES:
        raise ValueError(f"There is no index {index!r}. Choose from: {', '.join(INDICES)}.")
    if pair is not None and (len(pair) != 2 or pair[0] == pair[1]):
        raise ValueError(f"pair must be two different nodes, but it is {pair!r}.")
    if index.startswith("community") and communities is None:
        communities = "community"
    return Stepper(LinkScores(G, step, pos, pair=pair, index=index, given_communities=communities))


class Roles(Categorical):
    """The many neighbours of only one of the pair are pale, so that the common ones stand out."""

    def palette(self, theme: str) -> list[str]:
        neutral, pair, common, *_ = super().palette(theme)
        return [neutral, pair, common, ramp([neutral, pair], 4)[1]]


class LinkScores(Algorithm):
    """A frame's data is the rows of its pair."""

    title = "Link scores"
    marks = {"dashed": "possible link", "lit": "path through a common neighbour"}
    checks_step_0 = True
    directs_cases = False
    restarts_on = ["pair"]

    pair: tuple[Hashable, Hashable] | None
    index: str
    given_communities: Any

    @cached_property
    def communities(self) -> dict[Hashable, Hashable] | None:
        given = self.given_communities
        return None if given is None else community_of(self.graph, given)

    @cached_property
    def degrees(self) -> np.ndarray:
        return np.diff(self.graph.links.indptr)

    @cached_property
    def simple(self) -> nx.Graph:
        """The graph as the indices see it, for the learner's function."""
        G = nx.Graph(self.graph.networkx)
        G.remove_edges_from(list(nx.selfloop_edges(G)))
        nx.set_node_attributes(G, self.communities or {}, "community")
        return nx.freeze(G)

    def frames(self) -> Frames:
        picked = [self.graph.row(node) for node in self.pair or ()]
        # By default, the best-connected node that still has a link to make.
        u = picked[0] if picked else int(np.argmax(self.degrees % max(len(self.graph) - 1, 1)))
        scores = algorithms.link_scores(self.graph, self.graph.nodes[u], self.communities)
        ranked = np.lexsort((-scores["common_neighbours"], -scores[self.index]))
        unlinked = ranked[~np.isin(ranked, [u, *self._around(u)])].tolist()
        others = [v for v in unlinked[:MAX_CANDIDATES] if v not in picked]
        partners = picked[1:] + others or ranked[ranked != u][:1].tolist()
        if not partners:
            yield Frame(scores[self.index], "One node makes no pair.", shade=[-1])
        for v in partners:
            yield self._describe(u, v, scores, unlinked)
        return ""

    def scale(self) -> Categorical:
        return Roles("", ["the pair", "common neighbour", "neighbour of only one"])

    def excuse(self) -> str:
        own = self.given["index"]
        return "" if self.index == own else f"It was written for the index “{INDICES[own]}”."

    def cases(self, rng: Random) -> Iterator[Case]:
        for G, u, v, communities in similarity.community_common_neighbours(rng):
            known = None if self.given_communities is None else communities
            yield G, {"pair": (u, v), "given_communities": known, "last_step": 0}

    def attempt(self, learner: Learner, before: Frame, frame: Frame) -> Frame | None:
        if frame.data is None:
            return None
        u, v = frame.data
        values = frame.values.copy()
        values[v] = learner.numbers(learner(self.simple, self.graph.nodes[u], self.graph.nodes[v]))
        return replace(frame, values=values, notes=self._notes(u, v, values[v]))

    def mismatch(self, row: int, before: Frame, frame: Frame, yours: Frame) -> str:
        first = self.graph.nodes[frame.data[0]]
        return f"paired with node {first}, {super().mismatch(row, before, frame, yours)}"

    def slips(self, before: Frame, frame: Frame, yours: Frame) -> Mapping[str, bool]:
        u, v = frame.data
        common, either = self._common(u, v), np.union1d(self._around(u), self._around(v))
        scores = algorithms.link_scores(self.graph, self.graph.nodes[u])
        slips: dict[str, Any] = {}
        if self.index == "jaccard":
            both = self.degrees[u] + self.degrees[v] or 1
            slips["The union counts a common neighbour once, not twice."] = len(common) / both
            slips["That is upside down."] = len(either) / len(common) if common.size else np.nan
        if self.index == "adamic_adar":
            for logarithm in (np.log2, np.log10):
                advice = f"Use the natural logarithm, not {logarithm.__name__}."
                slips[advice] = (1 / logarithm(self.degrees[common])).sum()
        slips["That counts the union of the neighbourhoods, not what they share."] = len(either)
        slips |= {f"That is the pair's {name} score.": score[v] for name, score in scores.items()}
        return fitting(yours.values[v], slips)

    def detail(self, row: int, entry: Entry) -> Sequence[Row]:
        frame = entry.frame
        if frame.data is None:
            return [frame.caption]
        roles = ["One of the pair", "A common neighbour", "A neighbour of only one of the pair"]
        role = [*roles, "A neighbour of neither of the pair"][np.asarray(frame.shade)[row]]
        node = self.graph.nodes[row]
        group = f" in community {self.communities[node]}" if self.communities else ""
        rows = [f"{role}, with degree {self.degrees[row]}{group}.", *frame.table]
        if entry.yours and entry.asked:
            outcome = "✗ differs" if np.size(entry.wrong) else "✓ agrees"
            rows.append(("yours", outcome, number(entry.yours.values[frame.data[1]])))
        return rows

    def controls(self) -> Mapping[str, ipywidgets.ValueWidget]:
        options = [(name, index) for index, name in INDICES.items()][: 6 if self.communities else 4]
        return {"index": menu("Rank by", options, value=self.index)}

    def actions(self) -> Actions:
        return {
            "pick the second node": partial(self._picked, 1),
            "pick the first node": partial(self._picked, 0),
            "explain": None,
        }

    def _picked(self, end: int, row: int, frame: Frame) -> Settings:
        rows = list(frame.data or [row])
        if row in rows:
            return {}
        rows[end] = row
        return {"pair": tuple(self.graph.nodes[at] for at in rows)}

    def still_step(self) -> int:
        return 0

    def _around(self, row: int) -> np.ndarray:
        links = self.graph.links
        return links.indices[links.indptr[row] : links.indptr[row + 1]]

    def _common(self, u: int, v: int) -> np.ndarray:
        return np.intersect1d(self._around(u), self._around(v))

    def _describe(self, u: int, v: int, scores: dict[str, np.ndarray], unlinked: list) -> Frame:
        nodes, common, values = self.graph.nodes, self._common(u, v), scores[self.index]
        shade = np.full(len(nodes), -1, dtype=np.int8)
        shade[np.union1d(self._around(u), self._around(v))] = ONE_SIDED
        shade[common], shade[[u, v]] = COMMON, PAIR
        linked = v in self._around(u)
        rank = 1 + (values[unlinked] > values[v] + 1e-12).sum()
        tied = np.isclose(values[unlinked], values[v]).sum() > 1
        ranking = (
            f"{'Joint rank' if tied else 'Rank'} {rank:,} of {counted(len(unlinked), 'link')} "
            f"that node {nodes[u]} lacks."
        )
        return Frame(
            values,
            f"Nodes {nodes[u]} and {nodes[v]}: {INDICES[self.index]} {number(values[v])}. "
            + ("They are already linked." if linked else ranking),
            shade=shade,
            notes=self._notes(u, v, values[v]),
            lit=[(end, middle) for middle in common.tolist() for end in (u, v)],
            dashed=[] if linked else [(u, v)],
            table=[
                (INDICES[index], working, number(scores[index][v]))
                for index, working in zip(scores, self._workings(u, v), strict=False)
            ],
            data=(u, v),
        )

    def _workings(self, u: int, v: int) -> list[str]:
        """The arithmetic of each index, in the order of `INDICES`."""
        nodes, common = self.graph.nodes, self._common(u, v)
        group = (self.communities or {}).get
        inside = [w for w in common if group(nodes[u]) == group(nodes[v]) == group(nodes[w])]

        def total(term: str, rows: Any) -> str:
            return listed([term.format(degree) for degree in self.degrees[rows]], " + ") or "none"

        return [
            f"{{{listed([nodes[w] for w in common])}}}",
            f"{len(common)} / {self.degrees[u] + self.degrees[v] - len(common)}",
            total("1/ln {}", common),
            total("1/{}", common),
            f"{len(common)} + {len(inside)}",
            total("1/{}", inside),
        ]

    def _notes(self, u: int, v: int, score: float) -> dict[int, str]:
        """The score under the second node and, given room, what goes into it under the others."""
        nodes, common = self.graph.nodes, self._common(u, v).tolist()
        texts = {v: f"score {number(score, 3)}"}
        if len(nodes) <= MAX_ROOMY_NODES:
            if self.communities and self.index.startswith("community"):
                groups = {row: f"in {self.communities[nodes[row]]}" for row in [u, v, *common]}
                texts = groups | {v: f"{groups[v]}, {texts[v]}"}
            else:
                texts |= {row: f"degree {self.degrees[row]}" for row in common}
        return texts
