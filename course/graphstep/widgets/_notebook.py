"""What a stepper needs to know about the notebook that it runs in."""

import os
import sys
import threading
from collections import defaultdict
from collections.abc import Callable
from functools import cache
from typing import Any

# Held by a running cell and by each epoch of background training, so that they take turns with
# the process's random number generators.
turn = threading.RLock()

_on_rerun: defaultdict[str, list[Callable[[], None]]] = defaultdict(list)


def grading() -> bool:
    """Whether the notebook is being graded or validated, with nobody there to watch."""
    return bool(os.environ.get("NBGRADER_EXECUTION"))


def is_watched() -> bool:
    """Whether this is a notebook's kernel, with someone there to see a widget."""
    return hasattr(_shell(), "kernel") and not grading()


def _shell() -> Any:
    ipython = sys.modules.get("IPython")  # a plain script need not wait for it
    return ipython.get_ipython() if ipython else None


def current_cell() -> str | None:
    """The id of the running cell, where the front end gives one."""
    shell = _shell()
    request = shell.get_parent() if shell and hasattr(shell, "get_parent") else {}
    return request.get("metadata", {}).get("cellId")


def when_cell_runs_again(action: Callable[[], None]) -> None:
    """Call `action` once, just before the running cell is next run."""
    if shell := _shell():
        _watch_cells(shell)
    if cell := current_cell():
        _on_rerun[cell].append(action)


@cache
def _watch_cells(shell: Any) -> None:
    depth = 0  # a cell can run another, and a subshell's cells need not wait for the notebook's

    def before_cell(info: Any) -> None:
        nonlocal depth
        for action in _on_rerun.pop(info.cell_id, []):
            action()
        if threading.current_thread() is threading.main_thread():
            turn.acquire()
            depth += 1

    def after_cell(_result: Any) -> None:
        nonlocal depth
        # The cell that registers these hooks has not been through the first of them.
        if depth and threading.current_thread() is threading.main_thread():
            depth -= 1
            turn.release()

    shell.events.register("pre_run_cell", before_cell)
    shell.events.register("post_run_cell", after_cell)
