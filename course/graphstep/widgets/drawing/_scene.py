"""Everything that is to be drawn, in the one form that the canvas and the still both read."""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from os.path import commonprefix
from typing import Any, NamedTuple

import numpy as np
import scipy
from numpy.typing import ArrayLike

from graphstep.graphs import IndexedGraph
from graphstep.widgets._text import number
from graphstep.widgets._trace import Entry, Frame
from graphstep.widgets.drawing._colours import Continuous, Scale

RINGED, FOCUS, WRONG, NAMED = 1, 2, 4, 8
STANDARD_SIZE = 50  # a size of this many is drawn at the standard radius
MAX_NOTED_NODES = 300
MAX_LABEL = 22
MAX_DISCUSSED_NODES = 25  # a mark on more nodes than this does not single them out
MAX_EVEN_NODES = 60  # in a larger graph, hubs are drawn larger
CLOSE_UP_NODES = 120  # about how many nodes stay in view when one is found


class View(NamedTuple):
    """How the learner is looking at the graph. The camera is as `camera.js` describes it."""

    selected: int
    alone: bool
    camera: Mapping[str, Any]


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

    @cached_property
    def degrees(self) -> np.ndarray:
        return np.bincount(self.edges.ravel(), minlength=len(self.names))

    @cached_property
    def radii(self) -> np.ndarray:
        """Each node's size against the standard, where no value sets it."""
        if len(self.names) <= MAX_EVEN_NODES:
            return np.ones(len(self.names))
        usual = np.median(self.degrees)
        excess = (self.degrees - usual).clip(0) / max(self.degrees.max() - usual, 4 * usual, 1)
        return 0.9 + np.log10(len(self.names)) * 0.85 * excess**0.7

    @property
    def close_up(self) -> float:
        """The zoom at which a node that was searched for is shown."""
        if len(self.names) <= 12:
            return 0.6  # the rest stay in view
        return max(1, (len(self.names) / CLOSE_UP_NODES) ** 0.5)

    @cached_property
    def labels(self) -> list[str]:
        """The names as written in the picture. Long ones lose a shared start, then their middle."""
        if max(map(len, self.names), default=0) <= MAX_LABEL:
            return self.names
        shared = re.sub(r"\w*$", "", commonprefix(self.names))
        rests = [name.removeprefix(shared) or name for name in self.names]
        return [rest if len(rest) <= MAX_LABEL else f"{rest[:12]}…{rest[-9:]}" for rest in rests]

    @cached_property
    def names_inside(self) -> bool:
        """Whether every name is short enough to be written on its node."""
        return all(len(name) <= (5 if name.isdigit() else 3) for name in self.names)

    def encode(self) -> dict[str, Any]:
        return {
            "names": self.names,
            "labels": None if self.labels is self.names else self.labels,
            "xy": _pack(self.positions, "<f4"),
            "edges": _pack(self.edges, "<u4"),
            "byDegree": _pack(np.argsort(self.degrees, kind="stable"), "<u4"),
            "closeUp": self.close_up,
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
    notes: Mapping[int, str] | None

    @classmethod
    def of(cls, frame: Frame, scene: "Scene", wrong: ArrayLike = ()) -> "Panel":
        scale = scene.scale
        shade = np.asarray(frame.values if frame.shade is None else frame.shade, dtype=float)
        flags = np.zeros(len(shade), dtype=np.uint8)
        for flag, rows in ((RINGED, frame.ringed), (FOCUS, frame.focus), (WRONG, wrong)):
            flags[np.asarray(rows, dtype=int)] |= flag
        arrows = np.reshape(frame.arrows, (-1, 3))[:, :2]
        noted = list(frame.notes or ())
        for rows in (frame.ringed, frame.focus, wrong, frame.lit, frame.dashed, arrows, noted):
            if np.size(rows) and len(marked := np.unique(rows)) <= MAX_DISCUSSED_NODES:
                flags[marked.astype(int)] |= NAMED
        sizes = STANDARD_SIZE * _radii(shade, scene)
        notes = frame.notes
        if notes is None and shade.ndim == 2 and shade.shape[1] <= 4 and len(shade) <= 40:
            notes = dict(enumerate(number(vector.round(2)) for vector in shade))
        with np.errstate(invalid="ignore"):
            places = scale.places(shade).astype(np.uint8)
        readings = shade.max(axis=1) if shade.ndim == 2 else shade
        return cls(frame, places, readings, sizes.astype(np.uint8), flags, notes)

    def encode(self) -> dict[str, Any]:
        frame = self.frame
        per_node = [self.places, self.sizes, self.flags]
        parts = {
            "nodes": _pack(self.readings, "<f4") + _pack(per_node, "u1"),
            "lit": _pack(frame.lit, "<u4"),
            "dashed": _pack(frame.dashed, "<u4"),
            "arrows": _pack(frame.arrows, "<f4"),
            "arrowNotes": list(frame.arrow_notes),
            "xy": None if frame.positions is None else _pack(frame.positions, "<f4"),
        }
        noted = self.notes is not None and len(self.notes) <= MAX_NOTED_NODES
        encoded = {name: part for name, part in parts.items() if part}
        return {**encoded, "notes": self.notes} if noted else encoded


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
        panels: list[Panel | None] = [Panel.of(entry.frame, self)]
        if self.compared:
            panels.append(Panel.of(entry.yours, self, entry.wrong) if entry.yours else None)
        return panels + [Panel.of(frame, self) for frame in self.beside.values()]

    def encode(self) -> dict[str, Any]:
        return {
            "titles": self.titles,
            "palette": {theme: self.scale.palette(theme) for theme in ("light", "dark")},
            "legend": self.scale.legend(),
            "marks": dict(self.marks),
            "logMetrics": self.log_metrics,
            "unit": self.unit,
        }

    def encode_entry(self, entry: Entry, drawn: bool = True) -> dict[str, Any]:
        return {
            "step": entry.step,
            "caption": entry.frame.caption,
            "table": list(entry.frame.table),
            "metrics": {
                name: float(value) if np.isfinite(value) else None
                for name, value in entry.frame.metrics.items()
            },
            "panels": [panel and panel.encode() for panel in self.panels(entry)] if drawn else None,
        }


def _radii(shade: np.ndarray, scene: Scene) -> np.ndarray:
    scale = scene.scale
    if not (isinstance(scale, Continuous) and scale.sized):
        return scene.geometry.radii[: len(shade)]
    share = np.nan_to_num(scale.share(shade))
    # Where hubs are few, they can be large.
    return 0.6 + 0.85 * share**0.5 if scale.power == 1 else 0.8 + 3.2 * share**0.7


def _pack(values: ArrayLike, dtype: str) -> bytes:
    with np.errstate(over="ignore"):
        return np.asarray(values).astype(dtype).tobytes()
