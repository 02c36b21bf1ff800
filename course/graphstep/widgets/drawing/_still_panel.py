"""One drawing of the graph in a still: what the canvas shows in a panel, in matplotlib."""

from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.colors import to_rgba_array
from matplotlib.lines import Line2D
from matplotlib.markers import MarkerStyle
from matplotlib.patches import FancyArrowPatch
from matplotlib.path import Path

from graphstep.widgets._trace import Frame
from graphstep.widgets.drawing._colours import MISSING, NEUTRAL
from graphstep.widgets.drawing._scene import FOCUS, RINGED, STANDARD_SIZE, WRONG, Panel, Scene, View
from graphstep.widgets.drawing._still_captions import ACCENT, INK, Captions

EDGE, ALARM = "#8b939c", "#c42f0b"
RINGS = {"focus": (FOCUS, ACCENT), "ringed": (RINGED, INK), "wrong": (WRONG, ALARM)}
PANEL_INCHES = 4.6
MAX_EDGES = 12_000
CROWD = 500


def draw_panel(axes: Axes, scene: Scene, panel: Panel, palette: list[str], view: View) -> None:
    geometry, frame = scene.geometry, panel.frame
    points = geometry.positions if frame.positions is None else frame.positions
    edges, kept = geometry.edges, np.full(len(points), True)
    spokes = edges[(edges == view.selected).any(axis=1)]
    if view.alone and view.selected >= 0:
        kept = np.isin(np.arange(len(points)), [view.selected, *spokes.ravel()])
    shown = kept & _frame(axes, points, kept, view)
    edges = edges[kept[edges].all(axis=1) & shown[edges].any(axis=1)]
    count = int(shown.sum())

    room = geometry.spacing * PANEL_INCHES * (10 if frame.positions is None else 6)
    room *= view.camera.get("zoom", 1) ** 0.55 * (1 if geometry.names_inside else 0.58)
    smallest = 0.8 if count > 8000 else 1.4 if count > CROWD else 2.4
    standard = np.clip(room, smallest, 13 if geometry.names_inside else 7.5)
    radius = standard * panel.sizes / STANDARD_SIZE
    if frame.positions is None or len(edges) <= 1500:
        _draw_edges(axes, edges, geometry.directed, points, radius)
    _draw_lines(axes, points[spokes], color=INK, lw=0.9, alpha=0.5)
    _draw_highlights(axes, frame, points, radius, kept, view.selected)

    hollow = "white" if count < CROWD else NEUTRAL["light"]
    colours = to_rgba_array(palette + [hollow] * (MISSING + 1 - len(palette)))[panel.places]
    rows = np.lexsort((geometry.degrees, panel.sizes))
    rows = rows[shown[rows]]
    outline, (x, y) = 0.6 if count < CROWD else 0.2, points.T
    axes.scatter(x[rows], y[rows], (2 * radius[rows]) ** 2, colours[rows], ec=EDGE, lw=outline)
    for flag, colour in RINGS.values():
        marked = shown & (panel.flags & flag > 0)
        area = (2 * radius[marked] + (4 if count < CROWD else 1)) ** 2
        axes.scatter(x[marked], y[marked], area, fc="none", ec=colour, lw=2.5 * outline)
    for row in rows[rows == view.selected]:
        axes.scatter(x[row], y[row], (2 * radius[row] + 9) ** 2, fc="none", ec=INK, ls="--")
    Captions(axes, points, radius, rows).write(scene, panel, colours, view.selected)


def _frame(axes: Axes, points: np.ndarray, kept: np.ndarray, view: View) -> np.ndarray:
    """Set the limits to hold at least what the camera sees, and return which points are inside."""
    low, high = points[kept].min(axis=0), points[kept].max(axis=0)
    centre = np.array([view.camera.get(axis, np.nan) for axis in "xy"])
    centre = np.where(np.isnan(centre), (low + high) / 2, centre)
    fitted = np.maximum(high - low, 0.1) * (0.55 if kept.sum() > 22 else 0.63)
    reach = np.array(view.camera.get("reach", fitted / view.camera.get("zoom", 1)))
    shape = axes.bbox.size
    reach = shape * (reach / shape).max()
    left, right = centre - reach, centre + reach
    axes.set(xlim=(left[0], right[0]), ylim=(left[1], right[1]))
    axes.set_axis_off()
    return ((left <= points) & (points <= right)).all(axis=1)


def _draw_edges(
    axes: Axes, edges: np.ndarray, directed: bool, points: np.ndarray, radius: np.ndarray
) -> None:
    edges = edges[:: 1 + len(edges) // MAX_EDGES]
    if directed and len(edges) <= 150:
        for source, target in edges:
            shape = {"arrowstyle": "-|>", "mutation_scale": 11, "shrinkB": radius[target] + 1}
            _arrow(axes, points[source], points[target], color=EDGE, zorder=0, **shape)
    else:
        opacity = float(np.clip(16 / np.sqrt(len(edges) + 1), 0.2, 0.8))
        width = 0.9 if len(edges) < CROWD else 0.4
        _draw_lines(axes, points[edges], color=EDGE, alpha=opacity, lw=width)
    _draw_loops(axes, edges, points, radius, ec=EDGE)


def _draw_loops(
    axes: Axes, edges: np.ndarray, points: np.ndarray, radius: np.ndarray, **style: Any
) -> None:
    if (looped := edges[edges[:, 0] == edges[:, 1], 0]).size:
        loop, (x, y) = MarkerStyle(Path.circle((0, 0.7), 0.45)), points[looped].T
        axes.scatter(x, y, (4.4 * radius[looped]) ** 2, marker=loop, fc="none", zorder=0, **style)


def _draw_highlights(
    axes: Axes,
    frame: Frame,
    points: np.ndarray,
    radius: np.ndarray,
    kept: np.ndarray,
    selected: int,
) -> None:
    def among_kept(rows: Any, width: int) -> np.ndarray:
        table = np.reshape(rows, (-1, width))
        return table[kept[table[:, :2].astype(int)].all(axis=1)]

    lit = among_kept(frame.lit, 2).astype(int)
    _draw_lines(axes, points[lit], color=ACCENT, lw=2)
    _draw_loops(axes, lit, points, radius, ec=ACCENT, lw=2)
    for start, end in points[among_kept(frame.dashed, 2).astype(int)]:
        bow = {"arrowstyle": "-", "connectionstyle": "arc3,rad=-0.35", "ls": "--", "lw": 1.6}
        _arrow(axes, start, end, color=ACCENT, zorder=0.5, **bow)
    arrows = among_kept(frame.arrows, 3)
    if len(arrows) > 40 and selected >= 0:
        arrows = arrows[arrows[:, 1] == selected]
    largest = 26 if len(arrows) <= 40 else 11
    for source, target, amount in arrows if len(arrows) <= 200 else ():
        start, end = points[int(source)], points[int(target)]
        size = largest * (0.3 + 0.7 * np.sqrt(amount))
        head = {"arrowstyle": "-|>", "mutation_scale": size, "lw": 0, "shrinkB": 0}
        if source != target:
            _arrow(axes, start, start + 0.68 * (end - start), color=ACCENT, zorder=0.7, **head)


def _draw_lines(axes: Axes, ends: np.ndarray, **style: Any) -> None:
    # One line with gaps is drawn many times faster than a collection of lines.
    x, y = np.pad(ends, [(0, 0), (0, 1), (0, 0)], constant_values=np.nan).reshape(-1, 2).T
    axes.add_artist(Line2D(x, y, zorder=0, **style))


def _arrow(axes: Axes, start: Any, end: Any, **style: Any) -> None:
    axes.add_artist(FancyArrowPatch(start, end, **style))
