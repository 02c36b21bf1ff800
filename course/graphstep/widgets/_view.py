"""The widget behind every stepper: a trace, with a canvas to play it and controls to change it."""

from __future__ import annotations

import os
import sys
from collections.abc import Hashable, Mapping, Sequence
from typing import TYPE_CHECKING, Any, Self

import ipywidgets
from IPython.display import DisplayHandle, display

from graphstep.widgets import _notebook
from graphstep.widgets._trace import Entry, Row, Trace, Verdict
from graphstep.widgets.drawing._scene import Scene, View

if TYPE_CHECKING:
    from matplotlib.figure import Figure

    from graphstep.widgets.drawing._canvas import Canvas

MAX_DETAIL_ROWS = 500


class TraceView(ipywidgets.VBox):
    """Shows `trace`. While a notebook is graded it builds nothing, and imports nothing to draw."""

    title = ""
    canvas: Canvas
    children: Sequence[ipywidgets.Widget]
    caught_up = True  # whether the browser has drawn the steps last sent to it

    def __init__(self) -> None:
        self._cell = _notebook.current_cell()
        self._still: DisplayHandle | None = None
        self._drawn: list[Entry] = []
        # Each widget opens with its whole state, since JupyterLab can lose an early update.
        children = [] if _notebook.grading() else self._build()
        super().__init__(children, _dom_classes=["gs-stepper"])
        if children:
            _notebook.when_cell_runs_again(self._superseded)

    # What a user calls

    @property
    def verdict(self) -> str:
        """The line above the picture, on what came of your code."""
        return self.judged().text

    @property
    def verdict_kind(self) -> str:
        return self.judged().kind

    def seek(self, step: int) -> None:
        """Show a step: 0 is the start and -1 the last."""
        if self.children and self.trace.entries:
            self._send_the_other_pictures()
            self.canvas.position = self.trace.position(step)

    def find(self, node: Hashable, *, alone: bool = False) -> Self:
        """Select and centre a node. With `alone`, hide all but it and its neighbours.

        Returns
        -------
        stepper
            This stepper, so that the call can end a cell.
        """
        if self._awake():
            row, geometry = self.row_of(node), self.scene().geometry
            points = self._drawn[self.canvas.position].frame.positions
            x, y = (geometry.positions if points is None else points)[row].tolist()
            with self.canvas.hold_sync():
                self.canvas.selected, self.canvas.alone = row, alone
                self.canvas.camera = {} if alone else {"x": x, "y": y, "zoom": geometry.close_up}
        return self

    def figure(self, step: int | None = None) -> Figure:
        """A picture of a step, with the present zoom and selection, for slides.

        Parameters
        ----------
        step
            By default the step on show, or the stepper's own choice if the player is at the start.

        Returns
        -------
        matplotlib.figure.Figure
        """
        from graphstep.widgets.drawing._still import draw, notice

        if not self._awake() or not self.trace.entries:
            return notice(self.verdict)
        canvas = self.canvas
        if step is None:
            step = self.trace.entries[canvas.position].step or self.still_step()
        view = View(canvas.selected, canvas.alone, canvas.camera)
        return draw(self.scene(), self.trace, self.entry(step), view)

    def save(self, path: str | os.PathLike[str]) -> None:
        """Write one HTML file that plays this stepper, with no kernel and no network."""
        if self._awake():
            from graphstep.widgets.drawing._page import write_page

            self._send_the_other_pictures()
            write_page(self.canvas, path)

    # What a subclass defines

    @property
    def trace(self) -> Trace:
        raise NotImplementedError

    def judged(self) -> Verdict:
        raise NotImplementedError

    def scene(self) -> Scene:
        raise NotImplementedError

    def detail(self, row: int, entry: Entry) -> Sequence[Row]:
        """What to show beside the picture about the selected node."""
        raise NotImplementedError

    def row_of(self, node: Hashable) -> int:
        raise NotImplementedError

    def controls(self) -> Sequence[ipywidgets.Widget]:
        """The settings' controls, shown above the player."""
        return ()

    def opening(self) -> Mapping[str, Any]:
        """The canvas's first state, where that is not its default."""
        return {}

    def clicked(self, row: int) -> None:
        """Respond to a click on a node, which has already been selected."""

    def selection_changed(self, row: int) -> None:
        """Respond to a new selection, which is -1 for none."""

    def offer_taken(self) -> None:
        """Respond to the button that `status` offers."""

    def still_step(self) -> int:
        return -1

    def status(self) -> dict[str, str]:
        """The words above and below the picture."""
        stride = self.trace.stride
        skipping = f" To save memory, the player shows one in every {stride}." if stride > 1 else ""
        return {**self.judged()._asdict(), "closing": self.trace.closing + skipping}

    def entry(self, step: int) -> Entry:
        """A step of the trace; where it was not kept, the nearest one that was."""
        return self.trace.find(step) or self.trace.entries[self.trace.position(step)]

    # Keeping the canvas up to date

    def redraw(self, **state: Any) -> None:
        """Send the whole trace to the canvas, together with `state`."""
        with self.canvas.hold_sync():
            for name, value in self._whole_trace(state).items():
                setattr(self.canvas, name, value)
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
        self.canvas.status = self.status()

    def _whole_trace(self, state: Mapping[str, Any], only: int | None = None) -> dict[str, Any]:
        scene, self._drawn = self.scene(), list(self.trace.entries)
        frames = enumerate(self._drawn)
        return {
            "geometry": scene.geometry.encode(),
            "scene": scene.encode(),
            "tail": {},
            "frames": [scene.encode_entry(entry, only in (None, at)) for at, entry in frames],
            "status": self.status(),
            **state,
        }

    def _send_the_other_pictures(self) -> None:
        """A canvas opens with one picture, so that it need not wait for the rest."""
        if not all(frame["panels"] for frame in self.canvas.frames):
            self.canvas.frames = list(map(self.scene().encode_entry, self._drawn))

    def _build(self) -> list[ipywidgets.Widget]:
        from graphstep.widgets.drawing._canvas import Canvas

        state = {"position": 0, "selected": -1, **self.opening()}
        state = self._whole_trace(state, only=state["position"])
        detail = self._detail(state["selected"], state["position"])
        self.canvas = Canvas(title=self.title, detail=detail, **state)
        self.canvas.observe(lambda change: self.selection_changed(change.new), "selected")
        self.canvas.observe(self._show_detail, ["position", "selected"])
        self.canvas.on_msg(lambda _canvas, message, _buffers: self._receive(message))
        return [ipywidgets.HBox(self.controls(), _dom_classes=["gs-bar"]), self.canvas]

    def _awake(self) -> bool:
        """Whether there is a canvas. One that was freed is built again."""
        if not self.children and not _notebook.grading():
            self.children = self._build()
        return bool(self.children)

    def _receive(self, message: Mapping[str, Any]) -> None:
        if message["event"] == "click":
            self.canvas.selected = message["row"]
            self.clicked(message["row"])
        elif message["event"] == "offer":
            self.offer_taken()
        elif message["event"] == "out of date":
            self._send_the_other_pictures()
            self.canvas.send_state()
        elif message["event"] == "caught up":
            self.caught_up = True

    def _show_detail(self, _change: object = None) -> None:
        self.canvas.detail = self._detail(self.canvas.selected, self.canvas.position)

    def _detail(self, row: int, position: int) -> dict[str, Any]:
        entries = self.trace.entries
        # A click can cross on its way with a change to a smaller graph.
        if not entries or not 0 <= row < len(entries[0].frame.values):
            return {}
        entry = entries[min(position, len(entries) - 1)]
        rows = list(self.detail(row, entry))
        if len(rows) > MAX_DETAIL_ROWS:
            rows[MAX_DETAIL_ROWS - 10 : -9] = [f"… and {len(rows) - MAX_DETAIL_ROWS + 1:,} more"]
        return {"row": row, "step": entry.step, "rows": rows}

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
        if not self._awake():
            display(text, raw=True)
            return
        if _notebook.current_cell() != self._cell:
            self._cell = None  # it is on show elsewhere, so it outlives the cell that made it
        display({**self._repr_mimebundle_(), **text}, raw=True)
        # A flush waits for the kernel's sending thread, which drawing the still would hold up.
        sys.stdout.flush()
        still = self._still_bundle()
        self._send_the_other_pictures()
        # Inside the widget's own bundle the still would lose to it, even where no widget can run.
        self._still = display(still, raw=True, display_id=True)

    def _still_bundle(self) -> dict[str, Any]:
        from graphstep.widgets.drawing._still import still_bundle

        return still_bundle(self.canvas, self.figure() if self.trace.entries else None)

    def __repr__(self) -> str:
        return f"{self.title} stepper"
