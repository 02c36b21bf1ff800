"""A step as a matplotlib figure: for slides, and for wherever the canvas cannot live."""

import warnings
from base64 import b64encode
from io import BytesIO
from textwrap import fill

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.cm import ScalarMappable
from matplotlib.collections import LineCollection
from matplotlib.colors import ListedColormap, to_rgba_array
from matplotlib.figure import Figure
from matplotlib.font_manager import fontManager
from matplotlib.lines import Line2D
from matplotlib.patches import FancyArrowPatch
from matplotlib.ticker import MaxNLocator

from graphstep.widgets.colours import CLASSES, MISSING
from graphstep.widgets.frames import number
from graphstep.widgets.scene import FOCUS, RINGED, STANDARD_SIZE, WRONG, Geometry, Panel, Scene
from graphstep.widgets.trace import Entry, Trace

INK, EDGE, ACCENT, ALARM = "#22262b", "#8b939c", "#e69f00", "#d1340f"
RINGS = {"focus": (FOCUS, ACCENT), "ringed": (RINGED, INK), "wrong": (WRONG, ALARM)}
MAX_EDGES = 12_000
MAX_NAMED_NODES = 60
PANEL_INCHES = 4.4
# Matplotlib's own font has no Chinese, Japanese or Korean.
WIDE_FONTS = ("Noto Sans CJK JP", "Noto Sans CJK KR", "Malgun Gothic", "Arial Unicode MS")


class Still(Figure):
    """A figure that a notebook shows even when pyplot has never been imported."""

    def _repr_png_(self) -> str:
        return png(self)


def png(figure: Figure) -> str:
    """The figure as base64, in which characters that no font has are drawn as boxes."""
    image = BytesIO()
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        figure.savefig(image, format="png", dpi=90)
    return b64encode(image.getvalue()).decode()


def notice(text: str) -> Figure:
    """A figure for when there is no step to draw."""
    figure = Still(figsize=(7, 0.6))
    figure.text(0.01, 0.5, fill(text, 90), va="center", parse_math=False)
    return figure


def draw(scene: Scene, trace: Trace, entry: Entry) -> Figure:
    installed = {font.name for font in fontManager.ttflist}
    fonts = ["DejaVu Sans", *(name for name in WIDE_FONTS if name in installed)]
    with matplotlib.rc_context({"text.parse_math": False, "font.family": fonts, "font.size": 9}):
        titled = zip(scene.titles, scene.panels(entry), strict=True)
        panels = {title: panel for title, panel in titled if panel and len(panel.flags)}
        metrics = list(trace.entries[-1].frame.metrics)[:3]
        widths = [PANEL_INCHES] * len(panels) + [3.2] * bool(metrics)
        figure = Still(figsize=(max(sum(widths), 5), 4.4), facecolor="white")
        grid = figure.add_gridspec(
            len(metrics) or 1,
            len(widths) or 1,
            width_ratios=widths or [1],
            left=0.02 if panels else 0.12,
            right=0.97,
            bottom=0.17,
            top=0.85,
            hspace=0.5,
            wspace=0.14,
        )
        heading = f"{scene.unit.capitalize()} {entry.step}. {entry.frame.caption}"
        figure.suptitle(fill(heading, int(figure.get_figwidth() * 12)), fontsize=10)
        palette = scene.scale.palette("light")
        for column, (title, panel) in enumerate(panels.items()):
            axes = figure.add_subplot(grid[:, column], title=title)
            _draw_panel(axes, scene.geometry, panel, palette)
        for row, name in enumerate(metrics):
            axes = figure.add_subplot(grid[row, -1], title=name)
            _draw_curve(axes, trace, entry, name, scene.log_metrics)
            axes.set_xlabel(scene.unit if name == metrics[-1] else "")
        if panels:
            _draw_legend(figure, scene, palette)
    return figure


def _draw_panel(axes: Axes, geometry: Geometry, panel: Panel, palette: list[str]) -> None:
    frame, count = panel.frame, len(panel.flags)
    points = geometry.positions if frame.positions is None else frame.positions
    room = geometry.spacing * PANEL_INCHES * (12 if frame.positions is None else 7)
    radius = np.clip(room, 1.3, 13) * (panel.sizes / STANDARD_SIZE)
    if frame.positions is None or len(geometry.edges) <= 1500:
        _draw_edges(axes, geometry, points, radius)
    for pairs, style in ((frame.lit, "solid"), (frame.dashed, "dashed")):
        ends = points[np.asarray(pairs, dtype=int).reshape(-1, 2)]
        axes.add_collection(LineCollection(ends, colors=ACCENT, linestyles=style, zorder=1))
    _draw_darts(axes, points, np.asarray(frame.arrows, dtype=float).reshape(-1, 3))
    colours = to_rgba_array(palette + ["white"] * (MISSING + 1 - len(palette)))[panel.places]
    order = np.argsort(panel.sizes, kind="stable")
    outline = 0.6 if count < 500 else 0
    axes.scatter(*points[order].T, (2 * radius[order]) ** 2, colours[order], ec=EDGE, lw=outline)
    for flag, colour in RINGS.values():
        marked = panel.flags & flag > 0
        area = (2 * radius[marked] + (4 if count < 500 else 1)) ** 2
        axes.scatter(*points[marked].T, area, fc="none", ec=colour, lw=0.3 + 2 * outline)
    if count <= MAX_NAMED_NODES:
        _draw_names(axes, geometry.names, points, radius, colours)
    axes.update_datalim(points)
    axes.margins(0.08)
    axes.set_aspect("equal", adjustable="datalim")
    axes.set_axis_off()


def _draw_edges(axes: Axes, geometry: Geometry, points: np.ndarray, radius: np.ndarray) -> None:
    edges = geometry.edges[:: 1 + len(geometry.edges) // MAX_EDGES]
    if geometry.directed and len(edges) <= 150:
        for source, target in edges:
            shape = {"arrowstyle": "-|>", "mutation_scale": 11, "shrinkB": radius[target] + 1}
            axes.add_patch(FancyArrowPatch(points[source], points[target], color=EDGE, **shape))
    else:
        opacity = float(np.clip(14 / np.sqrt(len(edges) + 1), 0.05, 0.8))
        width = 0.9 if len(edges) < 500 else 0.4
        lines = LineCollection(points[edges], colors=EDGE, alpha=opacity, lw=width, zorder=0)
        axes.add_collection(lines)
    looped = edges[edges[:, 0] == edges[:, 1], 0]
    loop = matplotlib.path.Path.circle((0, 0.7), 0.45)
    marker = matplotlib.markers.MarkerStyle(loop)
    area = (4.4 * radius[looped]) ** 2
    axes.scatter(*points[looped].T, area, marker=marker, fc="none", ec=EDGE, zorder=0)


def _draw_darts(axes: Axes, points: np.ndarray, arrows: np.ndarray) -> None:
    if len(arrows) > 60:
        return
    for source, target, amount in arrows[arrows[:, 0] != arrows[:, 1]]:
        start, end = points[int(source)], points[int(target)]
        tail, tip = start + 0.55 * (end - start), start + 0.68 * (end - start)
        shape = {"mutation_scale": 6 + 14 * np.sqrt(amount), "shrinkA": 0, "shrinkB": 0}
        axes.add_patch(FancyArrowPatch(tail, tip, arrowstyle="-|>", color=ACCENT, lw=0, **shape))


def _draw_names(
    axes: Axes, names: list[str], points: np.ndarray, radius: np.ndarray, colours: np.ndarray
) -> None:
    for name, point, room, colour in zip(names, points, radius, colours, strict=True):
        size = float(np.clip(room, 5.5, 9))
        inside = len(name) * size * 0.3 <= room
        dark = colour[:3] @ [0.3, 0.59, 0.11] < 0.55
        axes.annotate(
            name if len(name) <= 18 else name[:17] + "…",
            point,
            (0, 0 if inside else -room - size),
            textcoords="offset points",
            ha="center",
            va="center_baseline",
            fontsize=size,
            color="white" if inside and dark else INK,
        )


def _draw_curve(axes: Axes, trace: Trace, entry: Entry, name: str, log: bool) -> None:
    steps = [kept.step for kept in trace.entries]
    values = np.array([kept.frame.metrics.get(name, np.nan) for kept in trace.entries])
    shown = np.isfinite(values) & (values > 0 if log else True)
    axes.plot(np.array(steps)[shown], values[shown], color=CLASSES[0])
    axes.axvline(entry.step, color=EDGE, lw=0.8)
    if log and shown.any():
        axes.set_yscale("log")
        axes.yaxis.set_major_formatter(lambda value, _: number(value))
        axes.minorticks_off()
    axes.xaxis.set_major_locator(MaxNLocator(5, integer=True))
    axes.spines[["top", "right"]].set_visible(False)


def _draw_legend(figure: Figure, scene: Scene, palette: list[str]) -> None:
    legend = scene.scale.legend()
    keys = [(name, palette[int(place)], "none") for name, place in legend.get("keys", [])[:12]]
    keys += [(text, "none", RINGS[mark][1]) for mark, text in scene.marks.items() if mark in RINGS]
    left = 0.02
    if "ticks" in legend:
        width = 1.9 / figure.get_figwidth()
        bar = figure.colorbar(
            ScalarMappable(cmap=ListedColormap(palette)),
            figure.add_axes((0.04, 0.06, width, 0.025), title=legend["label"]),
            orientation="horizontal",
        )
        bar.set_ticks([0, 0.5, 1], labels=[number(tick, 2) for tick in legend["ticks"]])
        bar.ax.title.set_fontsize(9)
        left += width + 0.06
    if keys:
        handles = [Line2D([], [], ls="", marker="o", mfc=face, mec=rim) for _, face, rim in keys]
        labels = [name for name, _, _ in keys]
        figure.legend(handles, labels, loc=(left, 0.01), ncols=4, frameon=False, fontsize=8)
