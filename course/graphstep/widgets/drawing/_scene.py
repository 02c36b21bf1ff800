"""Everything that is to be drawn, in the one form that the canvas and the still both read."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import numpy as np
import scipy
from numpy.typing import ArrayLike

from graphstep.graphs import IndexedGraph
from graphstep.widgets._text import number
from graphstep.widgets._trace import Entry, Frame
from graphstep.widgets.drawing._colours import Continuous, Scale

RINGED, FOCUS, WRONG = 1, 2, 4
STANDARD_SIZE = 50  # a size of this many is drawn at the standard radius
MAX_NOTED_NODES = 300


@dataclass(frozen=True)
class Geometry:
    """The part of the picture that no step changes."""

    names: list[str]
    positions: np.ndarray
    edges: np.ndarray
    directed: bool

    @classmethod
    def of(cls, graph: IndexedGraph, positions: np.ndarray) -> "Geometry":
        stored = graph.adjacency if graph.directed else scipy.sparse.triu(graph.adjacency)
        edges = np.column_stack(stored.tocoo().coords)
        return cls([str(node) for node in graph.nodes], positions, edges, graph.directed)

    @cached_property
    def spacing(self) -> float:
        """How far a closely placed node is from its nearest neighbour: the room for drawing one."""
        places = np.unique(self.positions, axis=0)
        if len(places) < 2:
            return 1.0
        return float(np.quantile(scipy.spatial.KDTree(places).query(places, k=2)[0][:, 1], 0.2))

    @property
    def names_inside(self) -> bool:
        """Whether every name is short enough to be written on its node."""
        return all(len(name) <= (5 if name.isdigit() else 3) for name in self.names)

    def encode(self) -> dict[str, Any]:
        return {
            "names": self.names,
            "xy": _pack(self.positions, "<f4"),
            "edges": _pack(self.edges, "<u4"),
            "directed": self.directed,
            "spacing": self.spacing,
            "namesInside": self.names_inside,
        }


@dataclass(frozen=True)
class Panel:
    """One drawing of the graph: a frame, with its colours and marks worked out."""

    frame: Frame
    places: np.ndarray
    readings: np.ndarray
    sizes: np.ndarray
    flags: np.ndarray
    notes: Sequence[str] | None

    @classmethod
    def of(cls, frame: Frame, scale: Scale, wrong: ArrayLike = ()) -> "Panel":
        shade = np.asarray(frame.values if frame.shade is None else frame.shade, dtype=float)
        flags = np.zeros(len(shade), dtype=np.uint8)
        for flag, rows in ((RINGED, frame.ringed), (FOCUS, frame.focus), (WRONG, wrong)):
            flags[np.asarray(rows, dtype=int)] |= flag
        sizes = STANDARD_SIZE * _radii(shade, scale)
        notes = frame.notes
        if notes is None and shade.ndim == 2 and shade.shape[1] <= 4 and len(shade) <= 40:
            notes = [number(vector.round(2)) for vector in shade]
        with np.errstate(invalid="ignore"):
            places = scale.places(shade).astype(np.uint8)
        readings = shade.max(axis=1) if shade.ndim == 2 else shade
        return cls(frame, places, readings, sizes.astype(np.uint8), flags, notes)

    def encode(self) -> dict[str, Any]:
        frame = self.frame
        per_node = [self.places, self.sizes, self.flags]
        parts = {
            "nodes": _pack(self.readings, "<f4") + _pack(per_node, "u1"),
            "notes": list(self.notes or ()) if len(self.flags) <= MAX_NOTED_NODES else None,
            "lit": _pack(frame.lit, "<u4"),
            "dashed": _pack(frame.dashed, "<u4"),
            "arrows": _pack(frame.arrows, "<f4"),
            "arrowNotes": list(frame.arrow_notes),
            "xy": None if frame.positions is None else _pack(frame.positions, "<f4"),
        }
        return {name: part for name, part in parts.items() if part}


@dataclass(frozen=True)
class Scene:
    """How to draw any step of one trace."""

    geometry: Geometry
    scale: Scale
    unit: str
    marks: Mapping[str, str] = field(default_factory=dict)  # legend text by kind of mark
    compared: bool = False  # whether the learner's values have a panel
    beside: Mapping[str, Frame] = field(default_factory=dict)
    log_metrics: bool = False

    @property
    def titles(self) -> list[str]:
        others = [*(["Yours"] if self.compared else []), *self.beside]
        return ["Reference" if self.compared else "This step" if others else "", *others]

    def panels(self, entry: Entry) -> list[Panel | None]:
        panels: list[Panel | None] = [Panel.of(entry.frame, self.scale)]
        if self.compared:
            panels.append(Panel.of(entry.yours, self.scale, entry.wrong) if entry.yours else None)
        return panels + [Panel.of(frame, self.scale) for frame in self.beside.values()]

    def encode(self) -> dict[str, Any]:
        return {
            "titles": self.titles,
            "palette": {theme: self.scale.palette(theme) for theme in ("light", "dark")},
            "legend": self.scale.legend(),
            "marks": dict(self.marks),
            "logMetrics": self.log_metrics,
            "unit": self.unit,
        }

    def encode_entry(self, entry: Entry) -> dict[str, Any]:
        return {
            "step": entry.step,
            "caption": entry.frame.caption,
            "table": list(entry.frame.table),
            "metrics": {
                name: float(value) if np.isfinite(value) else None
                for name, value in entry.frame.metrics.items()
            },
            "panels": [panel and panel.encode() for panel in self.panels(entry)],
        }


def _radii(shade: np.ndarray, scale: Scale) -> np.ndarray:
    if not (isinstance(scale, Continuous) and scale.sized):
        return np.ones(len(shade))
    growth = 0.85 if scale.power == 1 else 3.4  # where hubs are few, they can be large
    return 0.6 + growth * np.sqrt(np.nan_to_num(scale.share(shade)))


def _pack(values: ArrayLike, dtype: str) -> bytes:
    with np.errstate(over="ignore"):
        return np.asarray(values).astype(dtype).tobytes()
