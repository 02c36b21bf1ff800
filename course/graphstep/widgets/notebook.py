"""What a stepper needs to know about the notebook that it runs in."""

import os
import threading
from collections import defaultdict
from collections.abc import Callable
from functools import cache
from typing import Any

from IPython import get_ipython

# Held by a running cell and by each epoch of background training, so that they take turns with
# the process's random number generators.
turn = threading.RLock()

_on_rerun: defaultdict[str, list[Callable[[], None]]] = defaultdict(list)


def grading() -> bool:
    """Whether the notebook is being graded or validated, with nobody there to watch."""
    return bool(os.environ.get("NBGRADER_EXECUTION"))


def current_cell() -> str | None:
    """The id of the running cell, where the front end gives one."""
    shell = get_ipython()
    request = shell.get_parent() if shell and hasattr(shell, "get_parent") else {}
    return request.get("metadata", {}).get("cellId")


def when_cell_runs_again(action: Callable[[], None]) -> None:
    """Call `action` once, just before the running cell is next run."""
    if shell := get_ipython():
        _watch_cells(shell)
    if cell := current_cell():
        _on_rerun[cell].append(action)


@cache
def _watch_cells(shell: Any) -> None:
    running = threading.local()

    def before_cell(info: Any) -> None:
        for action in _on_rerun.pop(info.cell_id, []):
            action()
        turn.acquire()
        running.depth = getattr(running, "depth", 0) + 1

    def after_cell(_result: Any) -> None:
        # The cell that registers these hooks has not been through the first of them.
        if getattr(running, "depth", 0):
            running.depth -= 1
            turn.release()

    shell.events.register("pre_run_cell", before_cell)
    shell.events.register("post_run_cell", after_cell)
