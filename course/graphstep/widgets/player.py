"""The controls that move a canvas through its frames."""

from collections.abc import Callable, Sequence

import ipywidgets

from graphstep.widgets.canvas import Canvas

FRAME_MILLISECONDS = 600
SHORTEST_FRAME_MILLISECONDS = 30
PLAY_MILLISECONDS = 20_000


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
        self.play = ipywidgets.Play(show_repeat=False)
        self.links = [
            ipywidgets.jslink((canvas, "position"), (self.slider, "value")),
        ]
        if not buttons:
            self.links += [
                ipywidgets.jslink((canvas, "position"), (self.play, "value")),
                ipywidgets.jslink((canvas, "playing"), (self.play, "playing")),
            ]
            buttons = [
                self.play,
                button("step-backward", "Step back (←)", lambda: self.seek(canvas.position - 1)),
                button("step-forward", "Step forward (→)", lambda: self.seek(canvas.position + 1)),
            ]
        super().__init__([*buttons, self.slider], _dom_classes=["gs-player"])

    def seek(self, position: int) -> None:
        self.canvas.position = min(max(position, 0), self.canvas.last)

    def resize(self, count: int) -> None:
        """Make room for `count` frames, at a pace that plays them in about 20 seconds at most."""
        self.canvas.position = min(self.canvas.position, count - 1)
        self.slider.max = self.play.max = self.canvas.last = count - 1
        pace = min(FRAME_MILLISECONDS, PLAY_MILLISECONDS // count)
        self.play.interval = max(pace, SHORTEST_FRAME_MILLISECONDS)

    def close(self) -> None:
        for widget in (*getattr(self, "links", ()), *self.children):
            widget.close()
        super().close()
