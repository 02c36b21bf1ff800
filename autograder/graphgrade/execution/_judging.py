"""A clean kernel, which runs the instructor's verdicts on the results that a submission sent."""

from graphgrade.assignment.cells import is_test
from graphgrade.assignment.expectations import expectations
from graphgrade.execution._skipping import cells_to_run
from graphgrade.execution.jobs import MB, Job
from graphgrade.execution.kernel.folder import modules_in
from graphgrade.execution.kernel.messages import CellRequest, Reply, Setup
from graphgrade.execution.kernel.process import KernelProcess, StartKernel

CHARACTERS = 4000


class Judge:
    """Never runs a student's code, so one kernel serves a whole class. For one thread at a time."""

    def __init__(self, start_kernel: StartKernel) -> None:
        self._start_kernel = start_kernel
        self._kernel: KernelProcess | None = None
        self._given: object = None
        self._sources: list[str] = []

    def verdict(self, job: Job, source: str, results: list[str]) -> Reply:
        """What a test's judging half makes of the results."""
        is_fresh, reply = self._kernel is None, Reply(needs_restart=True)
        try:
            reply = self._ask(self._ready(job), job, source, results)
        finally:
            if reply.needs_restart:
                self.close()
        # An older kernel may have been worn out by someone else's results.
        return self.verdict(job, source, results) if not (self._kernel or is_fresh) else reply

    def close(self) -> None:
        kernel, self._kernel, self._sources = self._kernel, None, []
        if kernel:
            kernel.close()

    def _ready(self, job: Job) -> KernelProcess:
        if not self._kernel or self._given != (job.instructor_files, job.limits):
            self.close()
            files, self._given = dict(job.instructor_files), (job.instructor_files, job.limits)
            given = modules_in(files)
            setup = Setup(files, given, given, expectations(job.solved), job.limits)
            self._kernel = self._start_kernel(setup)
            self._kernel.set_up(setup)
        if self._sources != (sources := [cell.source for cell in job.solved.cells]):
            self._sources = sources
            for cell in cells_to_run(job.solved.cells).values():
                if not is_test(cell):
                    self._ask(self._kernel, job, cell.source, [])
        return self._kernel

    def _ask(self, kernel: KernelProcess, job: Job, source: str, results: list[str]) -> Reply:
        request = CellRequest(source, True, CHARACTERS, CHARACTERS, results=list(results))
        return kernel.ask(request, job.limits.cell_seconds, MB)
