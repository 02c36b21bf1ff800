"""The points of an embedding: what they are called, their classes and the edges between them."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from graphstep.graphs import IndexedGraph
from graphstep.widgets._learner import Unusable
from graphstep.widgets._training.projection import even_spread
from graphstep.widgets.drawing._colours import Categorical
from graphstep.widgets.drawing._scene import Geometry


@dataclass(frozen=True)
class Points:
    keys: Sequence[Hashable]
    classes: np.ndarray
    scale: Categorical
    geometry: Geometry

    @classmethod
    def of(
        cls, count: int, graph: IndexedGraph | None, labels: Any, names: Sequence[str] | None
    ) -> "Points":
        """`names` names the points when there is one for each, and otherwise the classes."""
        if graph and count != len(graph):
            raise Unusable(f"The embedding has {count} rows, but the graph has {len(graph)} nodes.")
        keys: Sequence[Hashable] = graph.nodes if graph else range(count)
        point_names, class_names = (names, None) if _size(names) == count else (None, names)
        if not graph and point_names is not None and len(set(point_names)) == count:
            keys = list(point_names)
        classes, scale = _classes(keys, labels, class_names)
        edges = Geometry.of(graph, np.empty(0)).edges if graph else np.empty((0, 2), dtype=int)
        shown = [str(name) for name in (keys if point_names is None else point_names)]
        return cls(keys, classes, scale, Geometry(shown, even_spread(count), edges, False))


def _size(values: Sequence[Any] | None) -> int | None:
    return None if values is None else len(values)


def _classes(
    keys: Sequence[Hashable], labels: Any, names: Sequence[str] | None
) -> tuple[np.ndarray, Categorical]:
    if isinstance(labels, Mapping):
        labels = [labels.get(key) for key in keys]
    if labels is None:
        if names is not None:
            raise Unusable(f"The embedding has {len(keys)} rows, but there are {len(names)} names.")
        return np.zeros(len(keys)), Categorical("", [""])
    labels = [label.item() if hasattr(label, "item") else label for label in labels]
    labels = [label if label == label else None for label in labels]  # NaN means no label too
    if len(labels) != len(keys):
        raise Unusable(f"The embedding has {len(keys)} rows, but there are {len(labels)} labels.")
    found = sorted(set(labels) - {None}, key=lambda label: (isinstance(label, str), label))
    if names is not None and not set(found) <= set(range(len(names))):
        raise Unusable("names should have one name for each point, or one for each class from 0.")
    titles = [names[int(label)] if names is not None else _title(label) for label in found]
    place = {label: at for at, label in enumerate(found)}
    classes = np.array([place.get(label, -1) for label in labels])
    return classes, Categorical("", titles, "no label" if None in labels else "")


def _title(label: Any) -> str:
    return label if isinstance(label, str) else f"class {label}"
