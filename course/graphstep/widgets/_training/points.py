"""The points of an embedding: what they are called, their classes and the edges between them."""

from collections.abc import Hashable, Mapping, Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from graphstep.algorithms._inputs import codes_by_row, plain_labels
from graphstep.graphs import IndexedGraph
from graphstep.widgets._learner import Unusable
from graphstep.widgets._text import class_name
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
        one_each = names is not None and len(names) == count
        point_names, class_names = (names, None) if one_each else (None, names)
        if not graph and point_names is not None and len(set(point_names)) == count:
            keys = list(point_names)
        classes, scale = _classes(keys, labels, class_names)
        edges = Geometry.of(graph, np.empty(0)).edges if graph else np.empty((0, 2), dtype=int)
        shown = [str(name) for name in (keys if point_names is None else point_names)]
        return cls(keys, classes, scale, Geometry(shown, even_spread(count), edges, False))


def _classes(
    keys: Sequence[Hashable], labels: Any, names: Sequence[str] | None
) -> tuple[np.ndarray, Categorical]:
    if labels is None:
        if names is not None:
            raise Unusable(f"The embedding has {len(keys)} rows, but there are {len(names)} names.")
        return np.zeros(len(keys)), Categorical("", [""])
    labels = [labels.get(key) for key in keys] if isinstance(labels, Mapping) else list(labels)
    if len(labels) != len(keys):
        raise Unusable(f"The embedding has {len(keys)} rows, but there are {len(labels)} labels.")
    # A column of labels has a tensor of one element for each point.
    by_row = plain_labels(dict(enumerate(x.item() if hasattr(x, "item") else x for x in labels)))
    found = sorted(set(by_row.values()), key=lambda label: (isinstance(label, str), label))
    if names is not None and not set(found) <= set(range(len(names))):
        raise Unusable("names should have one name for each point, or one for each class from 0.")
    titles = [class_name(label) if names is None else names[int(label)] for label in found]
    classes = codes_by_row(len(keys), by_row, found)
    return classes, Categorical("", titles, "no label" if (classes < 0).any() else "")
