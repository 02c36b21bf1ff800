"""Run jobs on this machine, from any number of threads."""

import sys
import threading

from graphgrade.execution.forking import ForkServer, Settings, no_isolation
from graphgrade.execution.jobs import Job, Outcome
from graphgrade.execution.kernel.messages import Setup
from graphgrade.execution.notebook import run_notebook
from graphgrade.execution.processes import KernelProcess, PlainKernel


class Machine:
    """Forks kernels on Linux. Elsewhere it starts plain ones, if told that they may be."""

    def __init__(self, settings: Settings) -> None:
        if settings.isolated and sys.platform != "linux":
            raise no_isolation("it does not run Linux")
        self._settings = settings
        self._server = ForkServer(settings) if sys.platform == "linux" else None
        self._cancelled = threading.Event()

    def isolation(self) -> str:
        """Wait until kernels can start, and name what confines them."""
        return self._server.isolation() if self._server else "no isolation"

    def preload(self, modules: list[str]) -> None:
        """Have later kernels start with these modules loaded."""
        if self._server:
            self._server.preload(modules)

    def run(self, job: Job) -> Outcome:
        """Run and score one job."""
        return run_notebook(job, self._start_kernel)

    def close(self) -> None:
        """Stop every kernel."""
        self._cancelled.set()
        if self._server:
            self._server.close()

    def _start_kernel(self, setup: Setup) -> KernelProcess:
        if self._server:
            return self._server.start_kernel(setup, self._cancelled)
        return PlainKernel(dict(self._settings.environment), None, self._cancelled)
