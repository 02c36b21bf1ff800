"""One-line descriptions of the values that appear in a failure."""

import inspect
import reprlib
from typing import Any

SMALL_GRAPH_EDGES = 10
SMALL_ARRAY_ITEMS = 24


class _Brief(reprlib.Repr):
    def __init__(self) -> None:
        super().__init__()
        self.maxlist = self.maxtuple = self.maxset = self.maxfrozenset = 10
        self.maxdict = 6
        self.maxlevel = 3
        self.maxstring = self.maxother = 70

    def repr_float(self, value: float, level: int) -> str:
        return repr(float(f"{value:.7g}"))

    def repr_instance(self, value: Any, level: int) -> str:
        kind = type(value).__name__
        if inspect.isroutine(value) or inspect.isclass(value):
            return value.__name__
        if hasattr(value, "number_of_edges"):
            return self._graph(value, kind)
        if hasattr(value, "shape") and hasattr(value, "tolist"):
            return self._array(value, kind, level)
        return " ".join(super().repr_instance(value, level).split())

    def _graph(self, graph: Any, kind: str) -> str:
        if graph.number_of_edges() > SMALL_GRAPH_EDGES:
            return f"<{kind} of {len(graph)} nodes and {graph.number_of_edges()} edges>"
        link = "→" if graph.is_directed() else "–"
        parts = [f"{u}{link}{v}" for u, v in graph.edges()]
        parts += [str(node) for node, degree in graph.degree() if not degree][:SMALL_GRAPH_EDGES]
        return f"<{kind} {', '.join(parts)}>"

    def _array(self, array: Any, kind: str, level: int) -> str:
        shape = list(array.shape)
        if not shape:
            return self.repr1(array.tolist(), level)
        size = array.numel() if hasattr(array, "numel") else array.size
        if size > SMALL_ARRAY_ITEMS or "sparse" in str(getattr(array, "layout", "")):
            return f"<{kind} of shape {shape}>"
        return f"{kind.lower().removeprefix('nd')}({self.repr1(array.tolist(), level)})"


brief = _Brief().repr
