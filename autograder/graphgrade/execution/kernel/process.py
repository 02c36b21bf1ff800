"""The grader's end of a kernel process: send a request, time it, and stop it if need be."""

import json
import math
import os
import pickle
import signal
import subprocess
import sys
import tempfile
import threading
import time
from abc import ABC, abstractmethod
from collections.abc import Callable, Mapping
from concurrent.futures import ThreadPoolExecutor, wait
from contextlib import suppress
from pathlib import Path
from typing import IO

import psutil

from graphgrade.execution.jobs import MB, Reason
from graphgrade.execution.kernel.messages import CellRequest, FilesRequest, Reply, Setup

START_SECONDS = 300
GRACE_SECONDS = 2
TICK_SECONDS = 0.1
# Waiting for a core is not held against a cell, up to this many times its limit.
MOST_STRETCH = 5
KERNEL_ENVIRONMENT = {
    "MPLBACKEND": "module://matplotlib_inline.backend_inline",
    "PIP_NO_INDEX": "1",
    "PYTHONHASHSEED": "0",  # or a set of strings would have another order in each run
    "PYTHONUTF8": "1",
}


class RunFailed(Exception):
    """The grader's own machinery failed, which says nothing about the submission."""


class KernelProcess(ABC):
    """A running kernel. `seconds` is the time that its cells have taken."""

    def __init__(self, requests: IO[bytes], replies: IO[bytes], cancelled: threading.Event) -> None:
        self._requests, self._replies = requests, replies
        self._cancelled = cancelled
        self._thread = ThreadPoolExecutor(1)
        self.seconds = 0.0

    def set_up(self, setup: Setup) -> None:
        if self.ask(setup, START_SECONDS, MB).reason:
            raise RunFailed("its kernel stopped before the first cell")

    def ask(
        self,
        request: Setup | CellRequest | FilesRequest,
        seconds: float,
        most_bytes: int,
        by_the_clock: float = math.inf,
    ) -> Reply:
        """The kernel's reply, or one made here if it died or ran out of time.

        `seconds` leaves out the time spent waiting for a core, and `by_the_clock` does not.
        """
        started, waited = time.monotonic(), self._seconds_waited()

        def taken() -> float:
            elapsed = time.monotonic() - started
            return max(elapsed - (self._seconds_waited() - waited), elapsed / MOST_STRETCH)

        def overrun() -> float:
            return max(taken() - seconds, time.monotonic() - started - by_the_clock)

        answer = self._thread.submit(self._exchange, request, most_bytes)
        late = None
        while not wait([answer], TICK_SECONDS).done:
            if self._cancelled.is_set():
                raise RunFailed("grading was stopped")
            if not late and overrun() > 0:
                late = Reason.CELL_TIME if taken() > seconds else Reason.DEADLINE
                self._interrupt()
            elif late and overrun() > GRACE_SECONDS:
                break
        self.seconds += taken()
        reply = answer.result() if answer.done() else None
        if reply is None:
            return Reply(reason=late or self._cause_of_death(), needs_restart=True)
        if late:
            reply.claim, reply.reason = None, late
        return reply

    def close(self) -> None:
        """End the kernel and all that it started."""
        self._kill()
        self._thread.shutdown(wait=False)
        # A pipe that a stray process still holds would block its reader, and so its closing.
        threading.Thread(target=self._close_pipes, daemon=True).start()

    def _close_pipes(self) -> None:
        for pipe in (self._requests, self._replies):
            with suppress(OSError):
                pipe.close()

    def _exchange(
        self, request: Setup | CellRequest | FilesRequest, most_bytes: int
    ) -> Reply | None:
        try:
            pickle.dump(request, self._requests)
            self._requests.flush()
            return Reply(**json.loads(self._replies.readline(most_bytes)))
        except (OSError, ValueError, TypeError, RecursionError):
            return None

    def _seconds_waited(self) -> float:
        """How long the kernel has been ready to run while other processes had the cores."""
        return 0.0

    def _cause_of_death(self) -> Reason:
        return Reason.CRASHED

    @abstractmethod
    def _interrupt(self) -> None: ...

    @abstractmethod
    def _kill(self) -> None: ...


StartKernel = Callable[[Setup], KernelProcess]


def python_calling_main(module: str) -> list[str]:
    """The command that runs `module.main()`, with the current folder left off the path."""
    return [sys.executable, "-P", "-c", f"__import__({module!r}, fromlist=['main']).main()"]


class PlainKernel(KernelProcess):
    """An ordinary subprocess, on any system. Only time and output are limited."""

    def __init__(
        self, environment: Mapping[str, str], folder: Path | None, cancelled: threading.Event
    ) -> None:
        self._scratch = tempfile.TemporaryDirectory(ignore_cleanup_errors=True)
        work = Path(self._scratch.name, "work")
        work.mkdir()
        own = {"IPYTHONDIR": self._scratch.name}
        self._process = psutil.Popen(
            python_calling_main("graphgrade.execution.kernel.loop"),
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            stderr=subprocess.DEVNULL,
            cwd=folder or work,
            env={**os.environ, **KERNEL_ENVIRONMENT, **own, **environment},
            start_new_session=True,
        )
        super().__init__(self._process.stdin, self._process.stdout, cancelled)

    def _interrupt(self) -> None:
        if sys.platform != "win32":  # there the kernel is ended after the grace time instead
            with suppress(psutil.Error):
                self._process.send_signal(signal.SIGINT)

    def _kill(self) -> None:
        with suppress(psutil.Error):
            for process in [*self._process.children(recursive=True), self._process]:
                with suppress(psutil.Error):
                    process.kill()
        if sys.platform != "win32":
            with suppress(OSError):
                os.killpg(self._process.pid, signal.SIGKILL)
        self._process.wait()
        self._scratch.cleanup()
