"""The controls that move a canvas through its frames."""

from collections.abc import Sequence

import ipywidgets

from graphstep.widgets.drawing._canvas import Canvas
from graphstep.widgets.drawing._controls import button

FRAME_MILLISECONDS = 600
PLAY_MILLISECONDS = 20_000  # a long trace is played faster, to take no longer than this
SPEEDS = {"½×": 0.5, "1×": 1, "3×": 3, "max": 1000}


class Player(ipywidgets.HBox):
    """Play, step and scrub. The links live in the browser, so they work while the kernel is busy.

    The canvas keeps time itself: ipywidgets' `Play` would write to the kernel at every frame,
    which slows a large graph. `buttons` take the place of the usual play and step buttons.
    """

    def __init__(self, canvas: Canvas, buttons: Sequence[ipywidgets.Widget] = ()) -> None:
        self.canvas = canvas
        self.speed = 1.0
        self.slider = ipywidgets.IntSlider(readout=False, tooltip="Step")
        self.links = [ipywidgets.jslink((canvas, "position"), (self.slider, "value"))]
        super().__init__([*(buttons or self._buttons()), self.slider])
        self.add_class("gs-player")

    def seek(self, position: int) -> None:
        self.canvas.position = min(max(position, 0), self.canvas.last)

    def resize(self, count: int) -> None:
        """Make room for `count` frames."""
        self.canvas.position = min(self.canvas.position, count - 1)
        self.slider.max = self.canvas.last = count - 1
        self._set_speed(self.speed)

    def close(self) -> None:
        for widget in (*getattr(self, "links", ()), *self.children):
            widget.close()
        super().close()

    def _buttons(self) -> list[ipywidgets.Widget]:
        canvas = self.canvas
        play = ipywidgets.ToggleButton(icon="play", tooltip="Play or pause (space)")
        self.links.append(ipywidgets.jslink((canvas, "playing"), (play, "value")))
        speed = ipywidgets.Dropdown(options=SPEEDS, value=1, tooltip="Playing speed")
        speed.observe(lambda change: self._set_speed(change["new"]), "value")
        return [
            play.add_class("gs-play"),
            button("fast-backward", "Back to the start (Home)", lambda: self.seek(0)),
            button("step-backward", "Step back (←)", lambda: self.seek(canvas.position - 1)),
            button("step-forward", "Step forward (→)", lambda: self.seek(canvas.position + 1)),
            speed.add_class("gs-speed"),
        ]

    def _set_speed(self, speed: float) -> None:
        self.speed = speed
        if not self.canvas.live:
            pace = min(FRAME_MILLISECONDS, PLAY_MILLISECONDS / (self.canvas.last + 1))
            self.canvas.interval = pace / speed
