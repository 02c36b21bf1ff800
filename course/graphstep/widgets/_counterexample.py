"""Try the learner's function on small generated cases, and shrink the first that it gets wrong."""

import contextlib
import gc
import io
import time
import warnings
from collections.abc import Callable, Hashable, Iterator
from dataclasses import dataclass
from itertools import count
from random import Random
from typing import Any

import networkx as nx

from graphstep.widgets import _smaller
from graphstep.widgets._algorithm import Algorithm, Case
from graphstep.widgets._learner import TooSlow

SEARCHING_SECONDS = 0.8
TRYING_SHARE = 0.75  # the rest is kept for shrinking


@dataclass(frozen=True)
class Counterexample:
    """A small input on which `function(*arguments)` is wrong.

    `node`, `yours` and `expected` are None unless the fault is a wrong value.
    """

    graph: nx.Graph
    function: Callable[..., Any]
    arguments: tuple[Any, ...]
    step: int
    node: Hashable
    yours: Any
    expected: Any


class Search:
    """`runs` holds every case that was tried, and `smallest` the simplest wrong one, if any."""

    def __init__(self, algorithm: Algorithm) -> None:
        self._algorithm = algorithm
        self.runs: list[Algorithm] = []
        self.smallest: Algorithm | None = None
        self.clue = ""  # what the function must depend on, as far as shrinking shows it
        self._began = time.monotonic()
        with _undisturbed():
            self._try_cases()
            if self.smallest and not self._hangs(self.smallest):
                self._shrink()

    @property
    def counterexample(self) -> Counterexample | None:
        if not (run := self.smallest) or not (fault := run.trace.fault):
            return None
        found = run.trace.divergence
        where = (found.node, found.yours, found.expected) if found else (None, None, None)
        return Counterexample(run.G, *fault.call, fault.entry.step, *where)

    def _try_cases(self) -> None:
        for case in self._cases():
            if run := self._run(case):
                self.runs.append(run)
                if run.trace.fault and not self.smallest:
                    self._case, self.smallest = case, run
                if self._hangs(run) or not self._has_time(TRYING_SHARE):
                    break

    def _cases(self) -> Iterator[Case]:
        """Whole rounds of cases, until there are enough."""
        algorithm = self._algorithm
        for seed in count():
            rng, tried = Random(seed), len(self.runs)
            for G, settings in algorithm.cases(rng):
                yield _of_the_same_kind(G, algorithm, rng), settings
            if not tried < len(self.runs) < algorithm.enough_cases:
                return

    def _has_time(self, share: float = 1) -> bool:
        """Whether one more case, at the pace so far, would end within this share of the time."""
        return (time.monotonic() - self._began) * (
            1 + 1 / len(self.runs)
        ) < share * SEARCHING_SECONDS

    def _run(self, case: Case) -> Algorithm | None:
        try:
            run = self._algorithm.on(*case)
            return run if run.trace.checked or run.trace.fault else None
        except ValueError:
            return None

    @staticmethod
    def _hangs(run: Algorithm) -> bool:
        return bool(run.trace.fault and isinstance(run.trace.fault.problem, TooSlow))

    def _shrink(self) -> None:
        self._drop(lambda G: list(G), _smaller.without_nodes)
        self._drop(lambda G: list(G.edges), _smaller.without_edges)
        self._drop(lambda G: list(nx.isolates(G)), _smaller.without_nodes)
        for name, value in self._case[1].items():
            for plainer in _smaller.plainer(value, self._algorithm.given.get(name)):
                G, settings = self._case
                if self._has_time() and self._take((G, {**settings, name: plainer})):
                    break
        if nx.is_weighted(self._case[0]) and not self._algorithm.weight:
            self._simplify(
                _smaller.unweighted, "Its result depends on edge weights, which it should ignore."
            )
        self._simplify(
            _smaller.renumbered, "Its result depends on the nodes' names or their order."
        )

    def _drop(self, parts_of: Callable[[nx.Graph], list], without: Callable[..., Case]) -> None:
        """Take out ever shorter runs of the graph's parts, wherever the fault stays."""
        length = max(len(parts_of(self._case[0])) // 2, 1)
        while length:
            start = 0
            while self._has_time() and (parts := parts_of(self._case[0])[start : start + length]):
                if not self._take(without(*self._case, parts)):
                    start += length
            length //= 2

    def _simplify(self, change: Callable[..., Case], clue: str) -> None:
        case = change(*self._case)
        run = self._run(case)
        if run and not run.trace.fault:
            self.clue = self.clue or clue
        self._keep(case, run)

    def _take(self, case: Case) -> bool:
        return self._keep(case, self._run(case))

    def _keep(self, case: Case, run: Algorithm | None) -> bool:
        """Keep this case in place of the last, if the function fails on it in the same way."""
        assert self.smallest and self.smallest.trace.fault
        kind = type(self.smallest.trace.fault.problem)
        if run and run.trace.fault and type(run.trace.fault.problem) is kind:
            self._case, self.smallest = case, run
        return self.smallest is run


def _of_the_same_kind(G: nx.Graph, algorithm: Algorithm, rng: Random) -> nx.Graph:
    """Give a case directions, self-loops, parallel edges and weights, if the learner's has them."""
    own = algorithm.graph
    if algorithm.directs_cases and own.directed:
        G = G.to_directed()
        G.remove_edges_from([edge for edge in G.edges if rng.random() < 0.3])
    if own.adjacency.diagonal().any():
        G = G.copy()
        G.add_edges_from([(node, node) for node in G if rng.random() < 0.2])
    if own.is_multigraph:
        G = nx.MultiDiGraph(G) if G.is_directed() else nx.MultiGraph(G)
        G.add_edges_from([edge for edge in G.edges() if rng.random() < 0.2])
    for *_, attributes in G.edges(data=True) if own.weight else ():
        attributes[own.weight] = rng.choice([0.1, 0.5, 1, 2, 3, 7])
    return G


@contextlib.contextmanager
def _undisturbed() -> Iterator[None]:
    """Hide what their function prints about the cases, and put off garbage collection.

    With torch loaded, one collection can take half of the search's time.
    """
    collecting = gc.isenabled()
    gc.disable()
    try:
        with contextlib.redirect_stdout(io.StringIO()), warnings.catch_warnings(action="ignore"):
            yield
    finally:
        if collecting:
            gc.enable()
