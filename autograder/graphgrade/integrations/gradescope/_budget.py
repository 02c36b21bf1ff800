"""The time and memory that Gradescope gives one run, shared out among its notebooks."""

import time
from dataclasses import replace

import psutil
from traitlets import Float, Int
from traitlets.config import Config, Configurable

from graphgrade.course import CONFIG_FILE
from graphgrade.errors import GraphgradeError
from graphgrade.execution import Job
from graphgrade.execution.jobs import MB
from graphgrade.settings import read_section

# The rest of the time is for starting Python and for writing the results.
USABLE_TIME = 0.9
# For the libraries' machine code, and for the pages that a kernel copies from the fork server.
RESERVED_MB = 128
MORE_ROOM = (
    "Raise the limit in the assignment's settings on Gradescope, give the same figure as "
    f"c.Gradescope.seconds or c.Gradescope.memory_mb in {CONFIG_FILE}, and upload a new zip."
)


class Gradescope(Configurable):
    """Set these as `c.Gradescope.NAME`, to match the assignment's settings on the service."""

    seconds = Float(600, min=1, help="The autograder's timeout.").tag(config=True)
    memory_mb = Int(768, min=1, help="The container's memory.").tag(config=True)


class Budget:
    """Gradescope gives 0 for a whole run that goes past either limit. The clock starts here."""

    def __init__(self, config: Config) -> None:
        self._service = read_section(Gradescope, config)
        self._deadline = time.time() + USABLE_TIME * self._service.seconds

    def fit(self, jobs: list[Job]) -> list[Job]:
        """Limit jobs that will run one at a time. Call it once the runner has loaded."""
        grader = psutil.Process()
        held = [process.memory_info() for process in [grader, *grader.children(recursive=True)]]
        # Linux can drop the shared pages, which come from files, when memory runs short.
        used = sum(memory.rss - memory.shared for memory in held) // MB + RESERVED_MB
        spare = self._service.memory_mb - used
        if spare <= 0:
            raise GraphgradeError(
                f"The grader and the libraries need {used} MB of the container's "
                f"{self._service.memory_mb} MB, which leaves nothing for a notebook. {MORE_ROOM}"
            )
        return [self._fitted(job, spare) for job in jobs]

    def _fitted(self, job: Job, spare_mb: int) -> Job:
        memory, disk = job.limits.memory_mb, job.limits.disk_mb  # The disk may be in memory too.
        limits = replace(job.limits, memory_mb=min(memory, spare_mb), disk_mb=min(disk, spare_mb))
        return replace(job, limits=limits, deadline=self._deadline, short_of_memory=True)
