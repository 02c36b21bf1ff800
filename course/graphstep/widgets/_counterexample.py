"""Try the learner's function on small generated cases, and shrink the first that it gets wrong."""

import contextlib
import gc
import io
import time
import warnings
from collections.abc import Callable, Hashable, Iterator, Mapping
from dataclasses import dataclass
from itertools import count
from random import Random
from typing import Any

import networkx as nx
import numpy as np

from graphstep.algorithms._inputs import ascending_order
from graphstep.graphs import indexed
from graphstep.widgets._algorithm import Algorithm, Case
from graphstep.widgets._learner import TooSlow

TRYING_SECONDS, SEARCHING_SECONDS = 0.6, 0.8  # shrinking gets the time that trying leaves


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
                if self._hangs(run) or not self._has_time(TRYING_SECONDS):
                    break

    def _cases(self) -> Iterator[Case]:
        """Whole rounds of cases, directed and weighted if the learner's own graph is."""
        algorithm = self._algorithm
        for seed in count():
            rng, tried = Random(seed), len(self.runs)
            for G, settings in algorithm.cases(rng):
                if algorithm.directs_cases and algorithm.graph.directed and not G.is_directed():
                    G = G.to_directed()
                    G.remove_edges_from([edge for edge in G.edges if rng.random() < 0.3])
                for *_, attributes in G.edges(data=True) if algorithm.weight else ():
                    attributes[algorithm.weight] = rng.randint(1, 9)
                yield G, settings
            if not tried < len(self.runs) < algorithm.enough_cases:
                return

    def _has_time(self, seconds: float) -> bool:
        """Whether one more case, at the pace so far, would end within `seconds` of the start."""
        return (time.monotonic() - self._began) * (1 + 1 / len(self.runs)) < seconds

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
        self._drop(lambda G: list(G), _without_nodes)
        self._drop(lambda G: list(G.edges), _without_edges)
        self._drop(lambda G: list(nx.isolates(G)), _without_nodes)
        for name, value in self._case[1].items():
            for plainer in _plainer(value, self._algorithm.given.get(name)):
                if self._has_time(SEARCHING_SECONDS) and self._take(
                    self._case[0], {**self._case[1], name: plainer}
                ):
                    break
        if nx.is_weighted(self._case[0]) and not self._algorithm.weight:
            self._simplify(
                _unweighted, "Its result depends on edge weights, which it should ignore."
            )
        self._simplify(_renamed, "Its result changes when the nodes are renamed 0, 1, 2 and so on.")

    def _drop(self, parts_of: Callable[[nx.Graph], list], without: Callable[..., Case]) -> None:
        """Take out ever shorter runs of the graph's parts, wherever the fault stays."""
        length = max(len(parts_of(self._case[0])) // 2, 1)
        while length:
            start = 0
            while self._has_time(SEARCHING_SECONDS) and (
                parts := parts_of(self._case[0])[start : start + length]
            ):
                if not self._take(*without(*self._case, parts)):
                    start += length
            length //= 2

    def _simplify(self, change: Callable[..., Case], clue: str) -> None:
        case = change(*self._case)
        if not self._take(*case, run := self._run(case)) and run and not run.trace.fault:
            self.clue = self.clue or clue

    def _take(self, G: nx.Graph, settings: Any, run: Algorithm | None = None) -> bool:
        """Keep this case in place of the last, if the function fails on it in the same way."""
        run = run or self._run((G, settings))
        assert self.smallest and self.smallest.trace.fault
        kind = type(self.smallest.trace.fault.problem)
        if run and run.trace.fault and type(run.trace.fault.problem) is kind:
            self._case, self.smallest = (G, settings), run
        return self.smallest is run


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


def _without_nodes(G: nx.Graph, settings: Mapping[str, Any], nodes: list) -> Case:
    smaller = G.copy()
    smaller.remove_nodes_from(nodes)
    return smaller, _restricted(settings, smaller)


def _without_edges(G: nx.Graph, settings: Mapping[str, Any], edges: list) -> Case:
    smaller = G.copy()
    smaller.remove_edges_from(edges)
    return smaller, _restricted(settings, smaller)


def _restricted(settings: Mapping[str, Any], G: nx.Graph) -> dict[str, Any]:
    def remains(key: Any) -> bool:
        return G.has_edge(*key) if isinstance(key, tuple) else key in G

    return {
        name: {key: value[key] for key in filter(remains, value)}
        if isinstance(value, dict)
        else value
        for name, value in settings.items()
    }


def _unweighted(G: nx.Graph, settings: Mapping[str, Any]) -> Case:
    plain = G.copy()
    for *_, attributes in plain.edges(data=True):
        attributes.clear()
    return plain, settings


def _renamed(G: nx.Graph, settings: Mapping[str, Any]) -> Case:
    """The same case on the nodes 0, 1, 2..., with the graph and every dict in that order."""
    nodes = list(G)
    numbers = {nodes[row]: number for number, row in enumerate(ascending_order(indexed(G)))}

    def renamed(key: Any) -> Any:
        return tuple(map(renamed, key)) if isinstance(key, tuple) else numbers[key]

    def within(value: Any) -> Any:
        if isinstance(value, dict):
            return dict(sorted((renamed(key), item) for key, item in value.items()))
        return renamed(value) if isinstance(value, tuple) else value

    plain = nx.empty_graph(len(G), type(G))
    plain.add_edges_from((*renamed((u, v)), data) for u, v, data in G.edges(data=True))
    return plain, {name: within(value) for name, value in settings.items()}


def _plainer(value: Any, own: Any) -> Iterator[Any]:
    """Numbers that are easier to work with on paper. `own` is the learner's for this setting."""
    if isinstance(value, float):
        yield from [own, round(value, 1)]
    elif isinstance(value, dict) and all(np.asarray(x).dtype == float for x in value.values()):
        yield {key: (np.asarray(item) * 0 + 1).tolist() for key, item in value.items()}
        for digits in (1, 2):
            rounded = np.vectorize(lambda number, digits=digits: float(f"{number:.{digits}g}"))
            yield {key: rounded(item).tolist() for key, item in value.items()}
