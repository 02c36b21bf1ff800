"""Ways to make a case smaller or plainer. Each leaves the case that it is given as it was."""

from collections.abc import Iterator
from typing import Any

import networkx as nx
import numpy as np

from graphstep.algorithms._inputs import ascending
from graphstep.widgets._algorithm import Case, Settings


def without_nodes(G: nx.Graph, settings: Settings, nodes: list) -> Case:
    smaller = G.copy()
    smaller.remove_nodes_from(nodes)
    return smaller, _restricted(settings, smaller)


def without_edges(G: nx.Graph, settings: Settings, edges: list) -> Case:
    smaller = G.copy()
    smaller.remove_edges_from(edges)
    return smaller, _restricted(settings, smaller)


def _restricted(settings: Settings, G: nx.Graph) -> dict[str, Any]:
    def remains(key: Any) -> bool:
        return G.has_edge(*key) if isinstance(key, tuple) else key in G

    return {
        name: {key: value[key] for key in filter(remains, value)}
        if isinstance(value, dict)
        else value
        for name, value in settings.items()
    }


def unweighted(G: nx.Graph, settings: Settings) -> Case:
    plain = G.copy()
    for *_, attributes in plain.edges(data=True):
        attributes.clear()
    return plain, settings


def renumbered(G: nx.Graph, settings: Settings) -> Case:
    """The same case on the nodes 0, 1, 2..., with the graph and every dict in that order."""
    numbers = {node: number for number, node in enumerate(ascending(G))}

    def renamed(key: Any) -> Any:
        return tuple(map(renamed, key)) if isinstance(key, tuple) else numbers[key]

    def within(value: Any) -> Any:
        if isinstance(value, dict):
            return dict(sorted((renamed(key), item) for key, item in value.items()))
        return renamed(value) if isinstance(value, tuple) else value

    plain = nx.empty_graph(len(G), type(G))
    plain.add_edges_from((*renamed((u, v)), data) for u, v, data in G.edges(data=True))
    return plain, {name: within(value) for name, value in settings.items()}


def plainer(value: Any, own: Any) -> Iterator[Any]:
    """Numbers that are easier to work with on paper. `own` is the learner's for this setting."""
    if isinstance(value, float):
        yield from [own, round(value, 1)]
    elif isinstance(value, dict) and all(np.asarray(x).dtype == float for x in value.values()):
        yield {key: (np.asarray(item) * 0 + 1).tolist() for key, item in value.items()}
        for digits in (1, 2):
            rounded = np.vectorize(lambda number, digits=digits: float(f"{number:.{digits}g}"))
            yield {key: rounded(item).tolist() for key, item in value.items()}
