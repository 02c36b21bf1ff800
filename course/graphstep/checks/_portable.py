"""A result as JSON data, and back. Only built-in data, arrays, tensors and graphs come back."""

import sys
from typing import Any

from graphstep.checks._plain import SCALARS, hashable, is_graph, plain, unwrapped


def encode(value: Any) -> Any:
    """Each container becomes a list that starts with its kind."""
    if type(value) in SCALARS:
        return value
    torch, numpy = sys.modules.get("torch"), sys.modules.get("numpy")
    if torch and isinstance(value, torch.Tensor):
        dtype = str(value.dtype).removeprefix("torch.")
        return ["tensor", value.to_dense().tolist(), value.shape, dtype, value.requires_grad]
    if numpy and isinstance(value, numpy.ndarray) and value.dtype.kind in "biuf":
        return ["array", value.tolist(), value.shape, value.dtype.name]
    if is_graph(value):
        nodes, edges = _keys(value), _keys(value.edges())
        return ["graph", nodes, edges, value.is_directed(), value.is_multigraph()]
    if isinstance(value, frozenset):  # It may be a node's name.
        return ["frozenset", _keys(value)]
    value = unwrapped(value)
    if isinstance(value, dict):
        return ["dict", _keys(value), list(map(encode, value.values()))]
    if isinstance(value, set):
        return ["set", _keys(value)]
    if isinstance(value, list | tuple):
        return [type(value).__name__, list(map(encode, value))]
    return value


def _keys(items: Any) -> list[Any]:
    return [encode(plain(item)) for item in items]


def decode(data: Any) -> Any:
    """The value that was encoded. The data may be forged, so it names no code to run."""
    match data:
        case ["list" | "tuple" as kind, items]:
            return (list if kind == "list" else tuple)(map(decode, items))
        case ["set" | "frozenset" as kind, items]:
            return (set if kind == "set" else frozenset)(_decoded_keys(items))
        case ["dict", keys, items]:
            return dict(zip(_decoded_keys(keys), map(decode, items), strict=True))
        case ["array", items, shape, dtype]:
            import numpy as np

            return np.array(items, dtype=dtype).reshape(shape)
        case ["tensor", items, shape, dtype, requires_grad]:
            import torch

            tensor = torch.tensor(items, dtype=vars(torch)[dtype])
            return tensor.reshape(shape).requires_grad_(requires_grad)
        case ["graph", nodes, edges, directed, multiple]:
            import networkx as nx

            kinds = (nx.MultiGraph, nx.MultiDiGraph) if multiple else (nx.Graph, nx.DiGraph)
            graph = kinds[directed]()
            graph.add_nodes_from(_decoded_keys(nodes))
            graph.add_edges_from(_decoded_keys(edges))
            return graph
    return data


def _decoded_keys(items: list[Any]) -> list[Any]:
    return [hashable(decode(item)) for item in items]
