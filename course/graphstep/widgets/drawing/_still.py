"""A step as a matplotlib figure: for slides, and for wherever the canvas cannot live."""

import warnings
from base64 import b64encode
from html import escape
from io import BytesIO
from textwrap import fill
from typing import Any

import matplotlib
import numpy as np
from matplotlib.axes import Axes
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.cm import ScalarMappable
from matplotlib.colors import ListedColormap
from matplotlib.figure import Figure
from matplotlib.font_manager import fontManager
from matplotlib.lines import Line2D
from matplotlib.ticker import MaxNLocator
from PIL import Image

from graphstep.widgets._text import number
from graphstep.widgets._trace import Entry, Trace
from graphstep.widgets.drawing._canvas import STATIC, Canvas
from graphstep.widgets.drawing._colours import CLASSES
from graphstep.widgets.drawing._scene import MAX_EVEN_NODES, Scene, View
from graphstep.widgets.drawing._still_captions import ACCENT
from graphstep.widgets.drawing._still_panel import EDGE, PANEL_INCHES, RINGS, draw_panel

MARK_STYLES: dict[str, dict[str, Any]] = {
    **{mark: {"marker": "o", "mfc": "none", "mec": colour} for mark, (_, colour) in RINGS.items()},
    "lit": {"ls": "-", "color": ACCENT},
    "dashed": {"ls": "--", "color": ACCENT},
    "arrows": {"marker": ">", "color": ACCENT},
}
# Matplotlib's own font has no Chinese, Japanese or Korean.
WIDE_FONTS = ("Noto Sans CJK JP", "Noto Sans CJK KR", "Malgun Gothic", "Arial Unicode MS")
STYLE = (STATIC / "still.css").read_text("utf-8")
GOING_ON = (
    "This is a picture of the stepper. To play it in JupyterLab, click its cell and choose "
    "Kernel ▸ Restart Kernel and Run up to Selected Cell."
)


class Still(Figure):
    """A figure that a notebook shows even when pyplot has never been imported."""

    def _repr_png_(self) -> str:
        return png(self)


def png(figure: Figure) -> str:
    """The figure as base64, in which characters that no font has are drawn as boxes."""
    image, canvas = BytesIO(), FigureCanvasAgg(figure)
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        pixels, size = canvas.print_to_buffer()
    # With 256 colours it takes a third of the room in a notebook.
    Image.frombytes("RGBA", size, pixels).quantize().save(image, format="png")
    return b64encode(image.getvalue()).decode()


def still_bundle(canvas: Canvas, figure: Figure | None) -> dict[str, str]:
    """The output that stands in for `canvas` until that has drawn, and wherever it cannot."""
    verdict, closing = canvas.status["text"], canvas.status["closing"]
    bundle, picture = {"text/plain": f"{verdict} {closing}".strip()}, ""
    if figure:
        bundle["image/png"] = png(figure)
        text = escape(f"{canvas.title}. {figure.get_suptitle()}")
        picture = f'<img alt="{text}" src="data:image/png;base64,{bundle["image/png"]}">'
    # The class mathjax_ignore keeps a name such as $x$ as text.
    bundle["text/html"] = (
        f'<div class="gs-still {canvas.still_name} mathjax_ignore"><style>{STYLE}</style>'
        f"<p>{escape(verdict)}</p>{picture}<p>{GOING_ON}</p></div>"
    )
    return bundle


def notice(text: str) -> Figure:
    """A figure for when there is no step to draw."""
    figure = Still(figsize=(7, 0.6))
    figure.text(0.01, 0.5, fill(text, 90), va="center", parse_math=False)
    return figure


def draw(scene: Scene, trace: Trace, entry: Entry, view: View) -> Figure:
    installed = {font.name for font in fontManager.ttflist}
    fonts = ["DejaVu Sans", *(name for name in WIDE_FONTS if name in installed)]
    with matplotlib.rc_context({"text.parse_math": False, "font.family": fonts, "font.size": 9}):
        titled = zip(scene.titles, scene.panels(entry), strict=True)
        panels = {title: panel for title, panel in titled if panel and len(panel.flags)}
        metrics = list(trace.entries[-1].frame.metrics)[:3]
        large = len(panels) == 1 and len(scene.geometry.names) > MAX_EVEN_NODES
        inches = PANEL_INCHES * (1.4 if large else 1)
        widths = [inches] * len(panels) + [2.8] * bool(metrics)
        figure = Still(figsize=(max(sum(widths), 7.5), inches + 0.2), dpi=90, facecolor="white")
        grid = figure.add_gridspec(
            len(metrics) or 1,
            len(widths) or 1,
            width_ratios=widths or [1],
            left=0.02 if panels else 0.12,
            right=0.97,
            bottom=0.17,
            top=0.85,
            hspace=0.45,
            wspace=0.22,
        )
        step = scene.unit and f"{scene.unit.capitalize()} {entry.step}"
        heading = f"{step}: {entry.frame.caption}".strip(": ")
        figure.suptitle(fill(heading, int(figure.get_figwidth() * 12)), fontsize=10)
        palette = scene.scale.palette("light")
        for column, (title, panel) in enumerate(panels.items()):
            axes = figure.add_subplot(grid[:, column], title=title)
            draw_panel(axes, scene, panel, palette, view)
        for row, name in enumerate(metrics):
            axes = figure.add_subplot(grid[row, -1], title=name)
            _draw_curve(axes, trace, entry, name, scene.log_metrics)
            axes.set_xlabel(scene.unit if name == metrics[-1] else "")
            axes.tick_params(labelbottom=name == metrics[-1])
        if panels:
            _draw_legend(figure, scene, palette)
    return figure


def _draw_curve(axes: Axes, trace: Trace, entry: Entry, name: str, log: bool) -> None:
    steps = [kept.step for kept in trace.entries]
    values = np.array([kept.frame.metrics.get(name, np.nan) for kept in trace.entries])
    shown = np.isfinite(values) & (values > 0 if log else True)
    axes.plot(
        np.array(steps)[shown], values[shown], color=CLASSES[0], marker="o" * int(shown.sum() == 1)
    )
    axes.axvline(entry.step, color=EDGE, lw=0.8)
    if log and shown.any():
        axes.set_yscale("log")
        axes.yaxis.set_major_formatter(lambda value, _: number(value))
        axes.minorticks_off()
    axes.xaxis.set_major_locator(MaxNLocator(5, integer=True, min_n_ticks=1))
    axes.spines[["top", "right"]].set_visible(False)


def _draw_legend(figure: Figure, scene: Scene, palette: list[str]) -> None:
    legend = scene.scale.legend()
    keys: list[tuple[str, dict[str, Any]]] = [
        (name, {"marker": "o", "color": palette[int(place)]})
        for name, place in legend.get("keys", [])[:12]
    ]
    keys[:0] = [(legend["label"], {})] if keys and legend["label"] else []
    keys += [(text, MARK_STYLES[mark]) for mark, text in scene.marks.items()]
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
        handles = [Line2D([], [], **{"ls": "", **style}) for _, style in keys]
        labels = [name for name, _ in keys]
        figure.legend(
            handles,
            labels,
            loc=(left, 0.01),
            ncols=3 if left > 0.1 else 5,
            frameon=False,
            fontsize=8,
        )
