"""Graphs that differ in all that an answer may wrongly take for granted."""

from collections.abc import Hashable, Iterator, Sequence
from itertools import combinations, permutations
from random import Random
from typing import Any

import networkx as nx

Inputs = Iterator[tuple[Any, ...]]

ANY_NAMES = ("counting", "scattered", "words", "mixed")
SORTABLE_NAMES = ANY_NAMES[:3]
INTEGER_NAMES = ANY_NAMES[:2]


def node_names(rng: Random, count: int, kind: str) -> list[Hashable]:
    """Different names in a shuffled order. Only the kind "counting" runs from 0 to count - 1."""
    numbers = rng.sample(range(count) if kind == "counting" else range(-3, 100 * count), count)
    if kind == "scattered":  # Sorted as text, these would come in another order.
        return list(numbers)
    is_word = {"counting": lambda _: False, "words": lambda _: True, "mixed": lambda i: i % 2}[kind]
    return [f"n{number}" if is_word(i) else number for i, number in enumerate(numbers)]


def graphs(
    rng: Random,
    count: int,
    *,
    nodes: tuple[int, int] = (2, 9),
    names: Sequence[str] = ANY_NAMES,
    directed: bool = False,
    self_loops: bool = False,
    connected: bool = False,
) -> Iterator[nx.Graph]:
    """Yield `count` graphs, whose sizes grow through the range `nodes`.

    They go from sparse to dense in turn, so some have isolated nodes unless they are `connected`.
    Nodes and edges come in a shuffled order, and most graphs have weights.
    """
    fewest, most = nodes
    for index in range(count):
        size = fewest + index * (most - fewest + 1) // count
        members = node_names(rng, size, names[index % len(names)])
        density = (0.5, 0.2, 0.8, 0.35, 0.1)[index % 5]
        pairs = (permutations if directed else combinations)(members, 2)
        edges = [pair for pair in pairs if rng.random() < density]
        if self_loops:
            edges += [(node, node) for node in members if rng.random() < 0.2]
        if connected:
            edges += [(members[i], rng.choice(members[:i])) for i in range(1, size)]
        rng.shuffle(members)
        rng.shuffle(edges)
        graph = nx.DiGraph() if directed else nx.Graph()
        graph.add_nodes_from(members)
        for u, v in edges:
            graph.add_edge(u, v, **{"weight": rng.randint(1, 9)} if index % 3 else {})
        yield graph


def shuffled(rng: Random, table: dict[Any, Any]) -> dict[Any, Any]:
    """The same dict in another order, since a dict by node need not follow its graph's order."""
    return dict(rng.sample(list(table.items()), len(table)))


def anew(name: Hashable) -> Hashable:
    """An equal word or number that is another object, which an answer using `is` would miss."""
    return "".join(list(name)) if isinstance(name, str) else int(str(name))


def no_arguments(rng: Random) -> Inputs:
    yield ()
