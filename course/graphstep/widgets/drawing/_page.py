"""A stepper as one HTML file, which holds the canvas's script and its state."""

import json
import os
from base64 import b64encode
from html import escape
from pathlib import Path
from string import Template

from graphstep.widgets.drawing._canvas import STATIC, Canvas, script

SAVED = [
    "title",
    "geometry",
    "scene",
    "frames",
    "detail",
    "position",
    "selected",
    "alone",
    "camera",
]


def write_page(canvas: Canvas, path: str | os.PathLike[str]) -> None:
    file = Path(path).expanduser()
    if file.suffix.lower() not in (".html", ".htm"):
        raise ValueError(
            f"A stepper is saved as a page, so its name must end in .html, unlike {file.name!r}. "
            "For a picture, use .figure().savefig(name)."
        )
    # The buttons that `status` asks for would need the kernel.
    status = {name: canvas.status[name] for name in ("kind", "text", "closing")}
    state = {**{name: getattr(canvas, name) for name in SAVED}, "status": status, "tail": {}}
    text = json.dumps(state, default=lambda packed: {"$base64": b64encode(packed).decode()})
    page = Template((STATIC / "page.html").read_text("utf-8")).substitute(
        title=escape(canvas.title),
        css=canvas._css,
        state=text.replace("<", r"\u003c"),
        script=script("page.js"),
    )
    file.write_text(page, "utf-8")
