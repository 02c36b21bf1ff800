"""Grading on a real Dask scheduler with two worker processes."""

import json
import subprocess
import sys
import time
from pathlib import Path

import psutil
import pytest

from graphgrade.errors import GraphgradeError
from graphgrade.execution import Runner
from tests.graphgrade.execution.notebooks import answer, check, job, scores

DASK = Path(sys.executable).with_name("dask")


@pytest.fixture
def cluster(tmp_path):
    def start(*arguments):
        options = ["--host=127.0.0.1", "--no-dashboard", "--dashboard-address=127.0.0.1:0"]
        command = [DASK, *arguments, *options, f"--scheduler-file={tmp_path / 'scheduler.json'}"]
        return psutil.Popen(command, cwd=tmp_path, stderr=subprocess.DEVNULL)

    scheduler = start("scheduler", "--port=0")
    workers = [start("worker", "--nthreads=1", "--no-nanny") for _ in range(2)]
    try:
        from distributed import Client

        with Client(scheduler_file=tmp_path / "scheduler.json", timeout=120) as client:
            client.wait_for_workers(2, timeout=120)
        yield json.loads((tmp_path / "scheduler.json").read_text())["address"], workers
    finally:
        for process in [*workers, scheduler]:
            if process.poll() is None:
                process.kill()
            process.wait()


def submissions():
    for number in range(12):
        yield job(
            answer("import time, mine\ntime.sleep(0.2)"),
            check("assert mine.NUMBER % 2"),
            check("int(open('data.txt').read()) * mine.NUMBER", points=20),
            key=str(number),
            instructor_files={"data.txt": b"1"},
            student_files={"mine.py": f"NUMBER = {number}".encode()},
        )


def test_a_worker_killed_midway_loses_nobody_and_leaves_nothing(cluster):
    address, workers = cluster
    marks, helpers = [], []
    with Runner(scheduler=address) as runner:
        assert "namespaces" in runner.isolation()
        runner.learn_from(runner.run([job(answer("import colorsys"))]))
        (taught,) = runner.run([job(check("import sys; 'colorsys' in sys.modules"))])
        assert scores(taught) == [1]
        for outcome in runner.run(submissions()):
            marks.append((int(outcome.key), scores(outcome)))
            if len(marks) == 4:
                helpers = [child for worker in workers for child in worker.children(recursive=True)]
                workers[0].kill()
    assert sorted(marks) == [(number, [number % 2, number]) for number in range(12)]

    def running(process):
        return process.is_running() and process.status() != psutil.STATUS_ZOMBIE

    deadline = time.monotonic() + 60
    while any(map(running, helpers)) and time.monotonic() < deadline:
        time.sleep(0.2)
    assert helpers and not any(map(running, helpers))


def test_a_malformed_address_is_named():
    with pytest.raises(GraphgradeError, match="nonsense://x"), Runner(scheduler="nonsense://x"):
        pass
