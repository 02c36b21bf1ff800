"""Run jobs on this machine, from any number of threads."""

import sys
import threading
from collections.abc import Iterator
from concurrent.futures import FIRST_COMPLETED, Future, ThreadPoolExecutor, wait
from itertools import islice

from graphgrade.execution._judging import Judge
from graphgrade.execution._notebook import run_notebooks
from graphgrade.execution.jobs import Job, Outcome
from graphgrade.execution.kernel.messages import Setup
from graphgrade.execution.kernel.process import KernelProcess, PlainKernel
from graphgrade.execution.sandbox.client import ForkServer, Settings, no_isolation


class Machine:
    """Forks kernels on Linux. Elsewhere it starts plain ones, if told that they may be."""

    def __init__(self, settings: Settings) -> None:
        if settings.isolated and sys.platform != "linux":
            raise no_isolation("it does not run Linux")
        self._settings = settings
        self._server = ForkServer(settings) if sys.platform == "linux" else None
        self._cancelled = threading.Event()
        self._judges: dict[int, Judge] = {}

    def isolation(self) -> str:
        """Wait until kernels can start, and name what confines them."""
        return self._server.isolation() if self._server else "no isolation"

    def preload(self, modules: list[str]) -> None:
        """Have later kernels start with these modules loaded."""
        if self._server:
            self._server.preload(modules)

    def run(self, job: Job) -> list[Outcome]:
        """Run and score one job, and those that follow it."""
        judge = self._judges.setdefault(threading.get_ident(), Judge(self._start_kernel))
        return run_notebooks(job, self._start_kernel, judge)

    def close(self) -> None:
        """Stop every kernel."""
        self._cancelled.set()
        for judge in list(self._judges.values()):
            judge.close()
        if self._server:
            self._server.close()

    def _start_kernel(self, setup: Setup) -> KernelProcess:
        if self._server:
            return self._server.start_kernel(setup, self._cancelled)
        return PlainKernel(dict(self._settings.environment), None, self._cancelled)


class LocalPool:
    """Keeps `workers` kernels busy on this machine."""

    def __init__(self, settings: Settings, workers: int) -> None:
        self._machine = Machine(settings)
        self._threads = ThreadPoolExecutor(workers)
        self._window = 2 * workers

    def isolation(self) -> str:
        return self._machine.isolation()

    def preload(self, modules: list[str]) -> None:
        self._machine.preload(modules)

    def run(self, jobs: Iterator[Job]) -> Iterator[Outcome]:
        pending: set[Future[list[Outcome]]] = set()
        while True:
            for job in islice(jobs, self._window - len(pending)):
                pending.add(self._threads.submit(self._machine.run, job))
            if not pending:
                return
            done, pending = wait(pending, return_when=FIRST_COMPLETED)
            for future in done:
                yield from future.result()

    def close(self) -> None:
        self._threads.shutdown(wait=False, cancel_futures=True)
        self._machine.close()
        self._threads.shutdown()
