"""The ways to run jobs: on this machine's cores, on a Dask cluster, or one in a plain process."""

import os
import sys
import threading
from collections.abc import Iterable, Iterator, Mapping
from contextlib import closing
from pathlib import Path
from typing import Protocol, Self

from graphgrade.errors import GraphgradeError
from graphgrade.execution._judging import Judge
from graphgrade.execution._notebook import run_notebooks
from graphgrade.execution.jobs import Job, Outcome
from graphgrade.execution.kernel.process import PlainKernel
from graphgrade.execution.pools.local import LocalPool
from graphgrade.execution.sandbox.client import Settings


class Pool(Protocol):
    """Somewhere that runs jobs."""

    def isolation(self) -> str: ...
    def preload(self, modules: list[str]) -> None: ...
    def run(self, jobs: Iterator[Job]) -> Iterator[Outcome]: ...
    def close(self) -> None: ...


def cores() -> int:
    """How many cores this process may use."""
    return len(os.sched_getaffinity(0)) if sys.platform == "linux" else os.cpu_count() or 1


class Runner:
    """Runs jobs, isolated. Use it in a `with` block, entered early: it loads in the background.

    `preload` comes from `preload_for`. A submission can read only the system's software, this
    Python and `readable`; `private` paths stay hidden even where they lie inside those.
    `environment` holds the only variables of the grader's choosing that a submission sees.
    """

    def __init__(
        self,
        *,
        preload: Iterable[str] = (),
        private: Iterable[Path | str] = (),
        readable: Iterable[Path | str] = (),
        environment: Mapping[str, str] | None = None,
        workers: int | None = None,
        scheduler: str | None = None,
        isolated: bool = True,
    ) -> None:
        if workers is not None and workers < 1:
            raise GraphgradeError(f"The number of jobs must be at least 1, not {workers}.")
        self._workers = workers or cores()
        self._scheduler = scheduler
        self._settings = Settings(
            preload=tuple(preload),
            private=tuple(str(Path(path).absolute()) for path in private),
            readable=tuple(str(Path(path).absolute()) for path in readable),
            environment=tuple({"NBGRADER_EXECUTION": "autograde", **(environment or {})}.items()),
            isolated=isolated,
        )

    def __enter__(self) -> Self:
        self._pool: Pool
        if self._scheduler:
            from graphgrade.execution.pools.cluster import ClusterPool

            self._pool = ClusterPool(self._settings, self._scheduler)
        else:
            self._pool = LocalPool(self._settings, self._workers)
        return self

    def __exit__(self, *_: object) -> None:
        self._pool.close()

    def isolation(self) -> str:
        """Wait until jobs can run, and name the mechanisms that confine them."""
        return self._pool.isolation()

    def learn_from(self, outcomes: Iterable[Outcome]) -> None:
        """Load once, for all later jobs, what these runs had to import on first use.

        Give it only runs of the instructor's own notebooks: the imports are not confined.
        """
        self._pool.preload([module for outcome in outcomes for module in outcome.imported])

    def run(self, jobs: Iterable[Job]) -> Iterator[Outcome]:
        """Each job's outcome as it finishes. Only a few jobs are taken ahead of their turn."""
        return self._pool.run(iter(jobs))


def run_portably(
    job: Job, folder: Path | None = None, cancelled: threading.Event | None = None
) -> Outcome:
    """Run the user's own notebook in a fresh, unconfined process, on any system.

    It runs in `folder`, or else in a temporary one; the job's files are written there.
    Setting `cancelled`, from another thread, stops it.
    """
    environment = {"NBGRADER_EXECUTION": "validate", "NBGRADER_VALIDATING": "1"}
    stop = cancelled or threading.Event()
    with closing(Judge(lambda _: PlainKernel(environment, None, stop))) as judge:
        return run_notebooks(job, lambda _: PlainKernel(environment, folder, stop), judge)[0]
