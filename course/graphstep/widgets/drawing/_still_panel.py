"""One drawing of the graph in a still: what the canvas shows in a panel, in matplotlib."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.collections import LineCollection
from matplotlib.colors import to_rgba_array
from matplotlib.markers import MarkerStyle
from matplotlib.patches import FancyArrowPatch
from matplotlib.path import Path
from matplotlib.patheffects import withStroke

from graphstep.widgets._text import number
from graphstep.widgets._trace import Frame
from graphstep.widgets.drawing._colours import MISSING, NEUTRAL
from graphstep.widgets.drawing._scene import (
    FOCUS,
    RINGED,
    STANDARD_SIZE,
    WRONG,
    Geometry,
    Panel,
    Scene,
)

INK, EDGE, ACCENT, ALARM = "#22262b", "#8b939c", "#8a3ffc", "#d1340f"
RINGS = {"focus": (FOCUS, ACCENT), "ringed": (RINGED, INK), "wrong": (WRONG, ALARM)}
PANEL_INCHES = 4.6
MAX_EDGES = 12_000
MAX_NAMED_NODES = 60
MAX_NOTES = 22
CROWD = 500


def draw_panel(axes: Axes, scene: Scene, panel: Panel, palette: list[str]) -> None:
    geometry, frame, count = scene.geometry, panel.frame, len(panel.flags)
    points = geometry.positions if frame.positions is None else frame.positions
    room = geometry.spacing * PANEL_INCHES * (10 if frame.positions is None else 6)
    inside = geometry.names_inside
    radius = max(min(room, 13) * (1 if inside else 0.58), 1.3) * (panel.sizes / STANDARD_SIZE)
    if frame.positions is None or len(geometry.edges) <= 1500:
        _draw_edges(axes, geometry, points, radius)
    _draw_highlights(axes, frame, points)
    hollow = "white" if count < CROWD else NEUTRAL["light"]
    colours = to_rgba_array(palette + [hollow] * (MISSING + 1 - len(palette)))[panel.places]
    order = np.argsort(panel.sizes, kind="stable")
    outline = 0.6 if count < CROWD else 0
    x, y = points.T
    axes.scatter(x[order], y[order], (2 * radius[order]) ** 2, colours[order], ec=EDGE, lw=outline)
    for flag, colour in RINGS.values():
        marked = panel.flags & flag > 0
        area = (2 * radius[marked] + (4 if count < CROWD else 1)) ** 2
        axes.scatter(x[marked], y[marked], area, fc="none", ec=colour, lw=0.3 + 2 * outline)
    if count <= MAX_NAMED_NODES:
        words = zip(geometry.names, _notes(scene, panel), strict=True)
        for (name, note), point, reach, fill in zip(words, points, radius, colours, strict=True):
            _label_node(axes, name, note, point, reach, fill, inside)
    axes.update_datalim(points)
    axes.margins(0.06 if count > MAX_NOTES else 0.12)
    axes.set_aspect("equal", adjustable="datalim")
    axes.set_axis_off()


def _draw_edges(axes: Axes, geometry: Geometry, points: np.ndarray, radius: np.ndarray) -> None:
    edges = geometry.edges[:: 1 + len(geometry.edges) // MAX_EDGES]
    if geometry.directed and len(edges) <= 150:
        for source, target in edges:
            shape = {"arrowstyle": "-|>", "mutation_scale": 11, "shrinkB": radius[target] + 1}
            _arrow(axes, points[source], points[target], color=EDGE, zorder=0, **shape)
    else:
        opacity = float(np.clip(14 / np.sqrt(len(edges) + 1), 0.05, 0.8))
        width = 0.9 if len(edges) < CROWD else 0.4
        lines = LineCollection(points[edges], colors=EDGE, alpha=opacity, lw=width, zorder=0)
        axes.add_collection(lines)
    looped = edges[edges[:, 0] == edges[:, 1], 0]
    loop, area = MarkerStyle(Path.circle((0, 0.7), 0.45)), (4.4 * radius[looped]) ** 2
    axes.scatter(
        points[looped, 0], points[looped, 1], area, marker=loop, fc="none", ec=EDGE, zorder=0
    )


def _draw_highlights(axes: Axes, frame: Frame, points: np.ndarray) -> None:
    lit, dashed = (
        points[np.array(pairs, int).reshape(-1, 2)] for pairs in (frame.lit, frame.dashed)
    )
    axes.add_collection(LineCollection(lit, colors=ACCENT, lw=2, zorder=0.5))
    for start, end in dashed:
        bow = {"arrowstyle": "-", "connectionstyle": "arc3,rad=-0.35", "ls": "--", "lw": 1.6}
        _arrow(axes, start, end, color=ACCENT, zorder=0.5, **bow)
    arrows = np.asarray(frame.arrows, dtype=float).reshape(-1, 3)
    largest = 26 if len(arrows) <= 40 else 11
    for at, (source, target, amount) in enumerate(arrows if len(arrows) <= 200 else ()):
        start, end = points[int(source)], points[int(target)]
        size = largest * (0.3 + 0.7 * np.sqrt(amount))
        head = {"arrowstyle": "-|>", "mutation_scale": size, "lw": 0, "shrinkB": 0}
        if source != target:
            _arrow(axes, start, start + 0.68 * (end - start), color=ACCENT, zorder=0.7, **head)
        if frame.arrow_notes:
            _write(axes, frame.arrow_notes[at], (start + end) / 2, above=12, fontweight="bold")


def _notes(scene: Scene, panel: Panel) -> list[str]:
    notes = list(panel.notes or ())
    if not notes and not scene.scale.legend().get("names"):
        notes = ["" if np.isnan(value) else number(value, 3) for value in panel.readings]
    return notes if 0 < sum(map(bool, notes)) <= MAX_NOTES else [""] * len(panel.flags)


def _label_node(
    axes: Axes,
    name: str,
    note: str,
    point: np.ndarray,
    radius: float,
    fill: np.ndarray,
    inside: bool,
) -> None:
    size, below = float(np.clip(radius, 5.5, 9)), radius + 8
    if inside and len(name) * size * 0.3 <= radius:
        ink = "white" if fill[:3] @ [0.3, 0.59, 0.11] < 0.55 else INK
        _write(axes, name, point, fontsize=size, color=ink, path_effects=[])
    else:
        _write(
            axes, name if len(name) <= 18 else name[:17] + "…", point, -below, fontsize=max(size, 7)
        )
        below += 10
    if note:
        _write(axes, note, point, -below)


def _arrow(axes: Axes, start: Any, end: Any, **style: Any) -> None:
    axes.add_artist(FancyArrowPatch(start, end, **style))


def _write(axes: Axes, text: str, point: Any, above: float = 0, **style: Any) -> None:
    halo = [withStroke(linewidth=2.5, foreground="white")]
    style = {"fontsize": 8, "color": INK, "path_effects": halo, **style}
    axes.annotate(
        text,
        point,
        (0, above),
        textcoords="offset points",
        ha="center",
        va="center_baseline",
        **style,
    )
