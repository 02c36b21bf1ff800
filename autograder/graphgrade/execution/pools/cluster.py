"""Run jobs on Dask workers. Each job carries its files, so the workers need no shared disk."""

import uuid
from collections.abc import Iterator
from contextlib import suppress
from itertools import islice
from typing import Any

from graphgrade.errors import GraphgradeError
from graphgrade.execution._notebook import not_run
from graphgrade.execution.jobs import Job, Outcome
from graphgrade.execution.pools.local import Machine
from graphgrade.execution.sandbox.client import Settings

try:
    import distributed
except ImportError as error:
    raise GraphgradeError(
        '--scheduler needs Dask. In the project\'s folder, run: pip install ".[dask]"'
    ) from error

CONNECT_SECONDS = 10
WAIT_FOR_WORKERS_SECONDS = 60
LOOK_EVERY_SECONDS = 5


class MachinePlugin(distributed.WorkerPlugin):
    """Keeps one fork server on every worker, those that join later too."""

    def __init__(self, settings: Settings) -> None:
        self._settings = settings

    def setup(self, worker: Any) -> None:
        self.machine = Machine(self._settings)

    def teardown(self, worker: Any) -> None:
        self.machine.close()


class ReleaseWithClient(distributed.SchedulerPlugin):
    """Stops the fork servers when their grader leaves, even if it was killed."""

    def __init__(self, name: str, client: str) -> None:
        self.name, self._client = name, client

    def remove_client(self, scheduler: Any, client: str) -> None:
        if client == self._client:
            scheduler.remove_plugin(self.name)
            scheduler.loop.add_callback(scheduler.unregister_worker_plugin, None, self.name)


def _machine(plugin: str) -> Machine:
    worker: Any = distributed.get_worker()
    machine: Machine = worker.plugins[plugin].machine
    return machine


def _run(plugin: str, wrapped: "_OpaqueJob") -> list[Outcome]:
    return _machine(plugin).run(wrapped.job)


def _isolation(plugin: str) -> str:
    return _machine(plugin).isolation()


def _preload(plugin: str, modules: list[str], dask_worker: Any) -> None:
    dask_worker.plugins[plugin].machine.preload(modules)


class _OpaqueJob:
    """Dask would search a dataclass for tasks, and rebuild a notebook as plain dicts."""

    def __init__(self, job: Job) -> None:
        self.job = job


class ClusterPool:
    """Keeps a cluster's threads busy. Dask runs again the jobs of a worker that dies."""

    def __init__(self, settings: Settings, address: str) -> None:
        self._address = address
        try:
            self._client = distributed.Client(
                address, timeout=CONNECT_SECONDS, set_as_default=False
            )
        except (OSError, ValueError) as error:
            raise GraphgradeError(f"No Dask scheduler answers at {address}: {error}") from error
        self._plugin = f"graphgrade-{uuid.uuid4()}"
        try:
            self._client.register_plugin(ReleaseWithClient(self._plugin, self._client.id))
            self._client.register_plugin(MachinePlugin(settings), name=self._plugin)
        except Exception as error:
            self.close()
            raise GraphgradeError(
                f"The cluster at {address} cannot grade. Its scheduler and workers need the same "
                f"packages as this machine. {error}"
            ) from error

    def isolation(self) -> str:
        self._threads()
        return str(self._client.submit(_isolation, self._plugin, pure=False).result())

    def preload(self, modules: list[str]) -> None:
        self._client.run(_preload, self._plugin, modules, on_error="ignore")

    def run(self, jobs: Iterator[Job]) -> Iterator[Outcome]:
        pending: dict[Any, Job] = {}
        while True:
            for job in islice(jobs, max(2 * self._threads() - len(pending), 0)):
                pending[self._client.submit(_run, self._plugin, _OpaqueJob(job), pure=False)] = job
            if not pending:
                return
            with suppress(TimeoutError), self._client.as_current():
                distributed.wait(list(pending), LOOK_EVERY_SECONDS, "FIRST_COMPLETED")
            for future in [future for future in pending if future.done()]:
                job = pending.pop(future)
                try:
                    yield from future.result()
                except distributed.KilledWorker:
                    yield from not_run(job, "every worker that took it died.")

    def close(self) -> None:
        self._client.close()

    def _threads(self) -> int:
        """How many jobs the cluster can run at once, once it can run any."""
        try:
            self._client.wait_for_workers(1, timeout=WAIT_FOR_WORKERS_SECONDS)
            return int(sum(self._client.nthreads().values()))
        except (OSError, TimeoutError) as error:
            raise GraphgradeError(
                f"The scheduler at {self._address} has no workers, or has stopped. "
                "Start them, and run the command again to grade the rest."
            ) from error
