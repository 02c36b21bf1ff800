"""The widget that draws. All frames are sent ahead, so playing needs nothing from the kernel."""

import json
from pathlib import Path
from typing import Any

import anywidget
import traitlets

_STATIC = Path(__file__).parent / "static"
_MODULES = {path.name: path.read_text("utf-8") for path in sorted(_STATIC.glob("*.js"))}
_LOADER = _MODULES.pop("loader.js")


class Canvas(anywidget.AnyWidget):
    _esm = f'{_LOADER}export default await load({json.dumps(_MODULES)}, "canvas.js");'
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
