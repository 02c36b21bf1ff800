"""The text in a still's panel, placed where it covers no other text."""

from collections.abc import Iterable
from typing import Any

import numpy as np
from matplotlib.axes import Axes
from matplotlib.patheffects import withStroke
from matplotlib.transforms import Bbox

from graphstep.widgets._text import number
from graphstep.widgets.drawing._scene import NAMED, Panel, Scene

INK, ACCENT = "#22262b", "#7d2ff0"
FONT_SIZE = 8
MAX_NOTES = 22
CROWD = 120
AVOIDED_HUBS = 12  # in a crowd, text keeps clear only of these
MAX_NAMES, MAX_NAMES_IN_A_CROWD = 80, 24
SIDES = np.array([[0, -1], [0, 1], [1, 0], [-1, 0], [0.75, -0.75], [-0.75, 0.75]])


class Captions:
    """Works in points from the figure's corner. `rows` are the nodes in view, the largest last."""

    def __init__(self, axes: Axes, points: np.ndarray, radius: np.ndarray, rows: np.ndarray):
        self.axes, self.points, self.radius, self.rows = axes, points, radius, rows
        scale = 72 / axes.figure.dpi
        self.places = axes.transData.transform(points) * scale
        self.limits = Bbox(axes.bbox.get_points() * scale).padded(6)
        self.taken: list[Bbox] = []
        few = rows if len(rows) <= CROWD else rows[-AVOIDED_HUBS:]
        self.nodes = [_box(self.places[row], 0.85 * radius[[row, row]]) for row in few]

    def write(self, scene: Scene, panel: Panel, fills: np.ndarray, selected: int) -> None:
        ends = np.reshape(panel.frame.arrows, (-1, 3))[:, :2].astype(int)
        for pair, note in zip(ends, panel.frame.arrow_notes, strict=False):
            if np.isin(pair, self.rows).all():
                loop = pair[0] == pair[1]
                reach, sides = (2.4 * self.radius[pair[0]], SIDES[1:]) if loop else (5, SIDES)
                self._place(note, pair, reach, sides, True, color=ACCENT, fontweight="bold")
        notes, rows = _notes(scene, panel, self.rows), self.rows[::-1]
        discussed = [*rows[rows == selected], *rows[panel.flags[rows] & NAMED > 0], *rows[:5]]
        crowded = len(rows) > CROWD
        room = MAX_NAMES_IN_A_CROWD if crowded else MAX_NAMES
        for row in dict.fromkeys([*discussed, *rows[: 4 * room]]):
            name, radius = scene.geometry.labels[row], self.radius[row]
            size, matters = float(np.clip(radius, 5.5, 9)), row in discussed or row in notes
            if (
                scene.geometry.names_inside
                and not crowded
                and len(name) * size * 0.3 <= radius >= 3.5
            ):
                ink = "white" if fills[row, :3] @ [0.3, 0.59, 0.11] < 0.55 else INK
                self._text(name, self.points[row], (0, 0), fontsize=size, color=ink)
                name = ""
            lines = [name, notes.get(row, "")]
            if any(lines) and (room > 0 or matters):
                text, weight = "\n".join(filter(None, lines)), 700 if row == selected else 400
                room -= self._place(text, [row], radius + 2, SIDES, matters, fontweight=weight)

    def _place(
        self, text: str, rows: Any, reach: float, sides: np.ndarray, matters: bool, **style: Any
    ) -> bool:
        """Write beside the middle of `rows`. Only text that `matters` may lie over a node."""
        lines = text.splitlines()
        half = FONT_SIZE * np.array([0.32 * max(map(len, lines)), 0.6 * len(lines)])
        offsets = sides * (reach + half)
        boxes = [_box(self.places[rows].mean(axis=0) + offset, half) for offset in offsets]
        free = [
            (box.count_overlaps(self.nodes), at)
            for at, box in enumerate(boxes)
            if self.limits.count_contains(box.corners()) == 4 and not box.count_overlaps(self.taken)
        ]
        if not free or (min(free)[0] and not matters):
            return False
        _, best = min(free)
        self.taken.append(boxes[best])
        halo = [withStroke(linewidth=2.5, foreground="white")]
        self._text(text, self.points[rows].mean(axis=0), offsets[best], path_effects=halo, **style)
        return True

    def _text(self, text: str, point: np.ndarray, offset: Any, **style: Any) -> None:
        style = {"fontsize": FONT_SIZE, "color": INK, "ha": "center", "va": "center", **style}
        self.axes.annotate(text, tuple(point), tuple(offset), textcoords="offset points", **style)


def _box(centre: np.ndarray, half: np.ndarray) -> Bbox:
    return Bbox([centre - half, centre + half])


def _notes(scene: Scene, panel: Panel, rows: Iterable[int]) -> dict[int, str]:
    notes, rows = dict(panel.notes or {}), list(rows)
    if panel.notes is None and len(rows) <= MAX_NOTES and not scene.scale.legend().get("names"):
        readings = {row: panel.readings[row] for row in rows}
        notes = {row: number(value, 3) for row, value in readings.items() if not np.isnan(value)}
    return notes if len(notes) <= MAX_NOTES else {}
