"""The widget that draws. All frames are sent ahead, so playing needs nothing from the kernel."""

from pathlib import Path
from typing import Any

import anywidget
import traitlets

_STATIC = Path(__file__).parent / "static"
# A widget's module cannot import its neighbours, so the scripts are joined into one.
_SCRIPTS = ("common", "edges", "nodes", "captions", "stage", "chart", "legend", "canvas")


class Canvas(anywidget.AnyWidget):
    _esm = "\n".join((_STATIC / f"{name}.js").read_text("utf-8") for name in _SCRIPTS)
    _css = (_STATIC / "canvas.css").read_text("utf-8")

    geometry = traitlets.Dict().tag(sync=True)
    scene = traitlets.Dict().tag(sync=True)
    frames: Any = traitlets.Any(()).tag(sync=True)
    verdict = traitlets.Dict().tag(sync=True)
    closing = traitlets.Unicode().tag(sync=True)
    detail = traitlets.Dict().tag(sync=True)

    position = traitlets.Int().tag(sync=True)
    last = traitlets.Int().tag(sync=True)
    playing = traitlets.Bool().tag(sync=True)
    interval = traitlets.Float().tag(sync=True)  # milliseconds a frame, while playing
    selected = traitlets.Int(-1).tag(sync=True)
    # A live canvas gains frames while `playing`, and stays on the newest unless scrubbed back.
    live = traitlets.Bool().tag(sync=True)

    # The newest frames alone, so that the earlier ones need not be sent again.
    tail = traitlets.Dict().tag(sync=True)

    def extend(self, start: int, frames: list[dict[str, Any]]) -> None:
        """Replace the frames from `start` on."""
        self.frames[start:] = frames
        self.tail = {"start": start, "frames": frames}
