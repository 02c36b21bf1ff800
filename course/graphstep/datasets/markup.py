"""GraphML and GML, through NetworkX."""

import re
from collections.abc import Callable
from xml.etree.ElementTree import ParseError

import networkx as nx
import numpy as np

from graphstep.datasets.edges import Edges, GraphFileError


def read_graphml(text: str, weight: str | int | bool) -> Edges:
    graph = _parse("GraphML", lambda: nx.parse_graphml(text.lstrip(" \t"), force_multigraph=True))
    listed = len(re.findall(r"<edge\s", re.sub(r"(?s)<!--.*?-->", "", text)))
    if listed > graph.number_of_edges():
        raise GraphFileError(
            f"It lists {listed} edges, but only {graph.number_of_edges()} can be read. Save one "
            "graph to a file, with no graph nested in it and no edge id used twice."
        )
    for *_, attributes in graph.edges(data=True):
        for key, value in graph.graph.get("edge_default", {}).items():
            attributes.setdefault(key, value)
    return _edges(graph, list(graph), weight)


def read_gml(text: str, weight: str | int | bool) -> Edges:
    # Published files repeat edges without declaring it, which NetworkX refuses.
    text = re.sub(r"(?m)^\s*graph\s*\[", r"\g<0> multigraph 1 ", text, count=1)
    graph = _parse("GML", lambda: nx.parse_gml(text, label=None))
    names = [str(attributes.get("label", node)) for node, attributes in graph.nodes(data=True)]
    if len(set(names)) < len(names):
        return _edges(graph, [str(node) for node in graph], weight)
    for attributes in graph.nodes.values():
        attributes.pop("label", None)
    return _edges(graph, names, weight)


def _parse(kind: str, parser: Callable[[], nx.MultiGraph]) -> nx.MultiGraph:
    try:
        return parser()
    except (nx.NetworkXError, ParseError, ValueError, LookupError, TypeError, AttributeError) as e:
        cause = re.sub(r"at \((\d+), (\d+)\)", r"at line \1, column \2", str(e))
        raise GraphFileError(f"It is not valid {kind}: {cause}.") from None


def _edges(graph: nx.MultiGraph, names: list[str], weight: str | int | bool) -> Edges:
    position = {node: index for index, node in enumerate(graph)}
    listed = list(graph.edges(data=True))
    attributes = [values for *_, values in listed]
    edges = Edges(
        names,
        np.array([(position[u], position[v]) for u, v, _ in listed], dtype=np.int64).reshape(-1, 2),
        attributes=attributes,
        node_attributes=list(graph.nodes.values()),
        directed=graph.is_directed(),
    )
    edges.take_weights(weight)
    return edges
