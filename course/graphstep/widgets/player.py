"""The controls that move a canvas through its frames."""

from collections.abc import Callable, Sequence

import ipywidgets

from graphstep.widgets.canvas import Canvas

FRAME_MILLISECONDS = 600
SHORTEST_FRAME_MILLISECONDS = 10
PLAY_MILLISECONDS = 20_000
SPEEDS = {"½×": 0.5, "1×": 1, "3×": 3, "max": 1000}


def button(
    icon: str, tooltip: str, action: Callable[[], object], text: str = ""
) -> ipywidgets.Button:
    widget = ipywidgets.Button(icon=icon, tooltip=tooltip, description=text)
    widget.on_click(lambda _: action())
    return widget


class Player(ipywidgets.HBox):
    """Play, step and scrub. The links live in the browser, so they work while the kernel is busy.

    `buttons` take the place of the usual play and step buttons.
    """

    def __init__(self, canvas: Canvas, buttons: Sequence[ipywidgets.Widget] = ()) -> None:
        self.canvas = canvas
        self.slider = ipywidgets.IntSlider(readout=False, tooltip="Step")
        self.play = None if buttons else ipywidgets.Play(show_repeat=False)
        self.links = [
            ipywidgets.jslink((canvas, "position"), (self.slider, "value")),
        ]
        if self.play:
            self.links += [
                ipywidgets.jslink((canvas, "position"), (self.play, "value")),
                ipywidgets.jslink((canvas, "playing"), (self.play, "playing")),
            ]
            self.speed = ipywidgets.Dropdown(options=SPEEDS, value=1, tooltip="Playing speed")
            self.speed.add_class("gs-speed").observe(self._set_pace, "value")
            buttons = [
                self.play,
                button("step-backward", "Step back (←)", lambda: self.seek(canvas.position - 1)),
                button("step-forward", "Step forward (→)", lambda: self.seek(canvas.position + 1)),
                self.speed,
            ]
        super().__init__([*buttons, self.slider], _dom_classes=["gs-player"])

    def seek(self, position: int) -> None:
        self.canvas.position = min(max(position, 0), self.canvas.last)

    def resize(self, count: int) -> None:
        """Make room for `count` frames."""
        self.canvas.position = min(self.canvas.position, count - 1)
        if self.play:
            self.play.max = count - 1
            self._set_pace()
        self.slider.max = self.canvas.last = count - 1

    def _set_pace(self, _change: object = None) -> None:
        assert self.play
        pace = min(FRAME_MILLISECONDS, PLAY_MILLISECONDS / (self.play.max + 1)) / self.speed.value
        self.play.interval = max(round(pace), SHORTEST_FRAME_MILLISECONDS)

    def close(self) -> None:
        for widget in (*getattr(self, "links", ()), *self.children):
            widget.close()
        super().close()
