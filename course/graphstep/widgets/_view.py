"""The widget behind every stepper: a trace, with a player and a canvas to show it."""

from __future__ import annotations

from collections.abc import Mapping, Sequence
from typing import TYPE_CHECKING, Any

import ipywidgets
from IPython.display import DisplayHandle, display

from graphstep.widgets import _notebook
from graphstep.widgets._trace import Divergence, Entry, Row, Trace
from graphstep.widgets.drawing._scene import Scene

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from graphstep.widgets.drawing._canvas import Canvas
    from graphstep.widgets.drawing._player import Player

MAX_DETAIL_ROWS = 60


class TraceView(ipywidgets.VBox):
    """Shows `trace`. While a notebook is graded it builds nothing, and imports nothing to draw."""

    title = ""
    canvas: Canvas
    player: Player
    caught_up = True  # whether the browser has drawn the steps last sent to it

    def __init__(self) -> None:
        super().__init__()
        self.add_class("gs-stepper")
        self._cell: str | None = None
        self._still: DisplayHandle | None = None
        self._drawn: list[Entry] = []
        if not _notebook.grading():
            self._cell = _notebook.current_cell()
            self._build()
            _notebook.when_cell_runs_again(self._superseded)

    @property
    def trace(self) -> Trace:
        raise NotImplementedError

    @property
    def verdict(self) -> str:
        """The line above the picture, on what came of the learner's code."""
        return "" if _notebook.grading() else self.trace.verdict

    @property
    def verdict_kind(self) -> str:
        return "" if _notebook.grading() else self.trace.verdict_kind

    @property
    def divergence(self) -> Divergence | None:
        """The step and node at which the learner's function first leaves the reference, if any."""
        return None if _notebook.grading() else self.trace.divergence

    def scene(self) -> Scene:
        raise NotImplementedError

    def detail(self, row: int, entry: Entry) -> Sequence[Row]:
        """What to show beside the picture about the selected node."""
        raise NotImplementedError

    def controls(self) -> Sequence[ipywidgets.Widget]:
        """Extra controls, shown beside the player."""
        return ()

    def buttons(self) -> Sequence[ipywidgets.Widget]:
        """Buttons to show in place of the player's own."""
        return ()

    def clicked(self, row: int) -> None:
        """Respond to a click on a node, which has already been selected."""

    def still_step(self) -> int:
        """The step that the still shows, unless the learner's function differs at one."""
        return -1

    def entry(self, step: int) -> Entry:
        """A step of the trace; where it was not kept, the nearest one that was."""
        return self.trace.find(step) or self.trace.entries[self.trace.position(step)]

    def seek(self, step: int) -> None:
        """Show a step: 0 is the start and -1 the last."""
        if self.children and self.trace.entries:
            self.player.seek(self.trace.position(step))

    def figure(self, step: int = -1) -> Figure:
        """A matplotlib picture of a step, for slides: `.figure(3).savefig("step3.pdf")`."""
        from graphstep.widgets.drawing._still import draw, notice

        if _notebook.grading() or not self.trace.entries:
            return notice(self.verdict)
        return draw(self.scene(), self.trace, self.entry(step))

    def redraw(self) -> None:
        """Send the whole trace to the canvas."""
        scene, canvas = self.scene(), self.canvas
        with canvas.hold_sync():
            canvas.geometry = scene.geometry.encode()
            canvas.scene = scene.encode()
            canvas.tail = {}
            canvas.frames = [scene.encode_entry(entry) for entry in self.trace.entries]
            self._show_status()
        self._drawn = list(self.trace.entries)
        self.player.resize(len(canvas.frames) or 1)
        self._show_detail()

    def draw_new_steps(self) -> None:
        """Send what has changed in a trace that is still growing."""
        entries = list(self.trace.entries)
        if entries != self._drawn:
            same = [old is new for old, new in zip(self._drawn, entries, strict=False)]
            start, scene = [*same, False].index(False), self.scene()
            self.caught_up = False
            self.canvas.frames[start:] = frames = list(map(scene.encode_entry, entries[start:]))
            self.canvas.tail = {"start": start, "frames": frames}
            self._drawn = entries
            self.player.resize(len(entries))
        self._show_status()

    def _build(self) -> None:
        from graphstep.widgets.drawing._canvas import Canvas
        from graphstep.widgets.drawing._player import Player

        self.scene()  # bad input is refused here, before any widget is made
        self.canvas = Canvas()
        self.player = Player(self.canvas, self.buttons())
        self.redraw()
        self.canvas.observe(self._show_detail, ["position", "selected"])
        self.canvas.on_msg(lambda _canvas, message, _buffers: self._receive(message))
        bar = ipywidgets.HBox([self.player, *self.controls()]).add_class("gs-bar")
        self.children = [bar, self.canvas]

    def _receive(self, message: Mapping[str, Any]) -> None:
        if message["event"] == "click":
            self.canvas.selected = message["row"]
            self.clicked(message["row"])
        elif message["event"] == "out of date":
            self.player.slider.send_state()
            self.canvas.send_state()
        elif message["event"] == "caught up":
            self.caught_up = True

    def _show_status(self) -> None:
        self.canvas.verdict = {"kind": self.verdict_kind, "text": self.verdict}
        stride = self.trace.stride
        skipping = f" To save memory, the player shows one in every {stride}." if stride > 1 else ""
        self.canvas.closing = self.trace.closing + skipping

    def _show_detail(self, _change: object = None) -> None:
        row, entries = self.canvas.selected, self.trace.entries
        if row < 0 or not entries:
            self.canvas.detail = {}
            return
        entry = entries[min(self.canvas.position, len(entries) - 1)]
        rows = list(self.detail(row, entry))
        if len(rows) > MAX_DETAIL_ROWS:
            rows[MAX_DETAIL_ROWS - 10 : -9] = [f"… and {len(rows) - MAX_DETAIL_ROWS + 1:,} more"]
        self.canvas.detail = {"row": row, "step": entry.step, "rows": rows}

    def _superseded(self) -> None:
        """Free the frames of a widget whose only output is about to be replaced."""
        if self._still and self._cell:
            bar, canvas = self.children
            self.children = []
            canvas.frames, self._drawn = [], []
            for widget in (*bar.children, bar, canvas):
                widget.close()

    def _ipython_display_(self) -> None:
        text = {"text/plain": repr(self)}
        if _notebook.grading():
            display(text, raw=True)
            return
        if _notebook.current_cell() != self._cell:
            self._cell = None  # it is on show elsewhere, so it outlives the cell that made it
        if not self.children:
            self._build()
        display({**self._repr_mimebundle_(), **text}, raw=True)
        # Inside the widget's own bundle the still would lose to it, even where no widget can run.
        self._still = display(self._still_bundle(), raw=True, display_id=True)

    def _still_bundle(self) -> dict[str, Any]:
        from graphstep.widgets.drawing._still import png

        words = {"text/plain": " ".join(filter(None, [self.verdict, self.trace.closing]))}
        if not self.trace.entries:
            return words
        step = self.divergence.step if self.divergence else self.still_step()
        return {**words, "image/png": png(self.figure(step))}

    def __repr__(self) -> str:
        return f"<{self.title} stepper: run this cell in JupyterLab to use it>"
