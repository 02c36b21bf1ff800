"""A clean kernel, which runs the instructor's verdicts on the results that a submission sent."""

from graphgrade.assignment.cells import is_test
from graphgrade.assignment.expectations import expectations
from graphgrade.execution._skipping import cells_to_run
from graphgrade.execution.jobs import MB, Job
from graphgrade.execution.kernel.folder import module_of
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

    def verdicts(self, job: Job, tests: dict[int, tuple[str, list[str]]]) -> dict[int, Reply]:
        """What each test's judging half makes of its results."""
        sources = [cell.source for cell in job.solved.cells if cell.cell_type == "code"]
        replies = {}
        for index, (source, results) in tests.items():
            for is_fresh in (self._kernel is None, True):  # An old kernel may have died idle.
                replies[index] = self._ask(self._ready(job, sources), job, source, results)
                if replies[index].needs_restart:
                    self.close()
                if is_fresh or self._kernel:
                    break
        return replies

    def close(self) -> None:
        if self._kernel:
            self._kernel.close()
        self._kernel, self._sources = None, []

    def _ready(self, job: Job, sources: list[str]) -> KernelProcess:
        if not self._kernel or self._given != (job.instructor_files, job.limits):
            self.close()
            files, self._given = dict(job.instructor_files), (job.instructor_files, job.limits)
            given = {module for name in files if (module := module_of(name))}
            setup = Setup(files, given, given, expectations(job.solved), job.limits)
            self._kernel = self._start_kernel(setup)
            self._kernel.set_up(setup)
        if self._sources != sources:
            self._sources = sources
            for cell in cells_to_run(job.solved.cells).values():
                if not is_test(cell):
                    self._ask(self._kernel, job, cell.source, [])
        return self._kernel

    def _ask(self, kernel: KernelProcess, job: Job, source: str, results: list[str]) -> Reply:
        request = CellRequest(source, True, CHARACTERS, CHARACTERS, results)
        return kernel.ask(request, job.limits.cell_seconds, MB)
