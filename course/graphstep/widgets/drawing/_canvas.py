"""The widget that draws. All frames are sent ahead, so playing needs nothing from the kernel."""

import json
from pathlib import Path
from typing import Any
from uuid import uuid4

import anywidget
import traitlets

STATIC = Path(__file__).parent / "static"
_MODULES = {path.name: path.read_text("utf-8") for path in sorted(STATIC.glob("*.js"))}
_LOADER = _MODULES.pop("loader.js")


def script(entry: str) -> str:
    """A module that loads the others, and holds the default export of `entry` as `entry`."""
    # With no "<" left in the sources, the script can also stand inside a page.
    sources = json.dumps(_MODULES).replace("<", r"\u003c")
    return f'{_LOADER}const entry = await load({sources}, "{entry}");'


class Canvas(anywidget.AnyWidget):
    _esm = f"{script('canvas.js')}export default entry;"
    _css = (STATIC / "canvas.css").read_text("utf-8")

    title = traitlets.Unicode().tag(sync=True)
    geometry = traitlets.Dict().tag(sync=True)
    scene = traitlets.Dict().tag(sync=True)
    frames: Any = traitlets.Any(()).tag(sync=True)
    # The newest frames alone, so that the earlier ones need not be sent again.
    tail = traitlets.Dict().tag(sync=True)
    status = traitlets.Dict().tag(sync=True)
    detail = traitlets.Dict().tag(sync=True)
    still_name = traitlets.Unicode().tag(sync=True)  # the class of the still that this replaces

    position = traitlets.Int().tag(sync=True)
    selected = traitlets.Int(-1).tag(sync=True)
    alone = traitlets.Bool().tag(sync=True)
    camera = traitlets.Dict().tag(sync=True)

    @traitlets.default("still_name")
    def _new_name(self) -> str:
        return f"gs-still-{uuid4().hex}"
