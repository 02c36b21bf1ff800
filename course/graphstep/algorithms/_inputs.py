"""Check the references' arguments, and turn them into arrays in the order of ``list(G)``."""

from collections.abc import Hashable, Iterable, Mapping
from typing import Any, TypeAlias

import numpy as np
from scipy import sparse

from graphstep.graphs import IndexedGraph

Labels: TypeAlias = Mapping[Hashable, Any]  # node -> class

MAX_CLASSES = 200


def ascending_order(graph: IndexedGraph) -> np.ndarray:
    """Return the nodes' positions by ascending name, or in order if the names do not compare."""
    return np.array([graph.index[node] for node in ascending(graph.nodes)])


def in_node_order(graph: IndexedGraph, values: Any, name: str) -> Any:
    """Return one value for each node, from a dict by node or from a sequence already in order."""
    if isinstance(values, Mapping):
        for node in graph.nodes:
            if node not in values:
                raise ValueError(f"{name} has nothing for the node {node!r}.")
        return [values[node] for node in graph.nodes]
    if len(values) != len(graph):
        raise ValueError(
            f"{name} has {len(values):,} rows, but the graph has {len(graph):,} nodes."
        )
    return values


def node_array(graph: IndexedGraph, values: Any, name: str) -> np.ndarray:
    """Return `in_node_order` as an array of finite floats."""
    rows = in_node_order(graph, values.toarray() if sparse.issparse(values) else values, name)
    if hasattr(rows, "detach"):
        rows = rows.detach().to_dense().cpu().numpy()
    try:
        array = np.asarray(rows, dtype=float)
    except (TypeError, ValueError) as error:
        raise ValueError(f"{name} must be numbers, equally many for each node.") from error
    for row in np.argwhere(~np.isfinite(array))[:1, 0]:
        raise ValueError(f"{name} for the node {graph.nodes[row]!r} is not a finite number.")
    return array


def plain_labels(labels: Labels) -> dict[Hashable, Any]:
    """Return the labels as plain Python values, without those that are None or NaN."""
    if not isinstance(labels, Mapping):
        raise TypeError(f"labels must be a dict of node -> class, not {type(labels).__name__}.")
    pairs = ((_plain(node), _plain(label)) for node, label in labels.items())
    return {node: label for node, label in pairs if label is not None and label == label}


def class_codes(
    graph: IndexedGraph, labels: Labels, classes: Iterable | None = None
) -> tuple[list, np.ndarray]:
    """Return the classes, and each node's class number or -1 if it has no label.

    Labels that are all 0, all 1 or absent still give the two classes 0 and 1.
    """
    labels = plain_labels(labels)
    found = dict.fromkeys(labels.values())
    if len(found) > MAX_CLASSES:
        raise ValueError(f"labels has {len(found):,} classes, and the limit is {MAX_CLASSES}.")
    if classes is None:
        classes = [0, 1] if len(found) < 2 and found.keys() <= {0, 1} else ascending(found)
    by_row = {graph.row(node): label for node, label in labels.items()}
    classes = list(dict.fromkeys(classes))
    return classes, codes_by_row(len(graph), by_row, classes)


def codes_by_row(count: int, labels: Mapping[Any, Any], classes: list) -> np.ndarray:
    """Return the place in `classes` of each row's label, or -1 if it has none."""
    numbers = {label: number for number, label in enumerate(classes)}
    codes = np.full(count, -1)
    for row, label in labels.items():
        if label not in numbers:
            raise ValueError(f"The label {label!r} is not among the classes {classes}.")
        codes[row] = numbers[label]
    return codes


def numbered(names: Iterable[Hashable]) -> np.ndarray:
    """Replace names by 0, 1, 2... in order of first appearance."""
    numbers: dict[Hashable, int] = {}
    return np.array([numbers.setdefault(_plain(name), len(numbers)) for name in names])


def _plain(value: Any) -> Any:
    # Two tensors that are equal are not the same dict key.
    return value.tolist() if hasattr(value, "tolist") else value


def ascending(items: Iterable) -> list:
    try:
        return sorted(items)
    except TypeError:
        return list(items)
