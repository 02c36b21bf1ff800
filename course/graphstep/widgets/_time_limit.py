"""Stop a call that runs too long. A signal would not reach it on Windows, or in another thread."""

import ctypes
import sys
import threading
import traceback
from collections.abc import Callable
from typing import TypeVar

Result = TypeVar("Result")

RETRY_SECONDS = 0.1
# A module that is stopped while it loads stays broken, and a person in a debugger needs time.
PATIENT_WITH = ("importlib", "bdb", "_pydevd_bundle")


class TimeIsUp(BaseException):
    """Raised inside the call, where `except Exception` lets it through."""


def within(seconds: float, call: Callable[[], Result]) -> Result:
    """The result of `call()`, or `TimeIsUp` if it takes longer than `seconds`."""
    caller, finished, raising = threading.get_ident(), threading.Event(), threading.Lock()

    def watch() -> None:
        wait = seconds
        while not finished.wait(wait):
            with raising:
                if finished.is_set() or _deserves_patience(caller):
                    wait = seconds
                else:
                    error = ctypes.py_object(TimeIsUp)
                    ctypes.pythonapi.PyThreadState_SetAsyncExc(ctypes.c_ulong(caller), error)
                    wait = RETRY_SECONDS  # a bare `except:` may swallow it

    threading.Thread(target=watch, daemon=True).start()
    try:
        try:
            return call()
        finally:
            with raising:
                finished.set()
    finally:
        finished.set()  # the error may have landed in the lines just above


def _deserves_patience(thread: int) -> bool:
    for frame, _ in traceback.walk_stack(sys._current_frames()[thread]):
        if frame.f_code is within.__code__:
            break
        if frame.f_globals.get("__name__", "").startswith(PATIENT_WITH):
            return True
    return False
