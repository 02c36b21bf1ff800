"""What a submission can reach, under each mechanism, as root and as an ordinary user."""

import os
import pickle
import site
import socket
import subprocess
import sys
import tempfile
import threading
import uuid
import venv
from pathlib import Path

import psutil
import pytest

import graphgrade
from graphgrade.execution import Runner
from tests.graphgrade.execution.elsewhere import ORDINARY_USER
from tests.graphgrade.execution.notebooks import answer, check, job, scores, shown

ELSEWHERE = Path(__file__).with_name("elsewhere.py")
SECRETS = ["source/hw.ipynb", "gradebook.db", ".git/config", "submitted/student-02/hw.ipynb"]
MACHINES = {
    ("root",): "namespaces and a separate user",
    ("ordinary",): "namespaces",
    ("root", "namespaces"): "Landlock and a separate user",
    ("ordinary", "namespaces"): "Landlock",
    ("root", "namespaces", "landlock"): "a separate user",
}


@pytest.fixture
def course():
    """A course with its venv and an editable package inside, itself on Python's path."""
    with tempfile.TemporaryDirectory() as outer:
        Path(outer).chmod(0o755)
        root = Path(outer, "course")
        for name in [*SECRETS, "package/course_helper.py", "../library.py"]:
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            (root / name).write_text("VALUE = 1")
        venv.create(root / ".venv", symlinks=True)
        (packages,) = root.glob(".venv/lib/*/site-packages")
        paths = [*site.getsitepackages(), Path(graphgrade.__file__).parents[1]]
        (packages / "paths.pth").write_text("\n".join(map(str, [*paths, root / "package", outer])))
        yield root


@pytest.fixture
def bystander():
    """A process of the grader's user, which a submission will try to signal."""
    started = []

    def start(user):
        started.append(subprocess.Popen(["sleep", "300"], user=user, env={"TOKEN": "secret"}))
        return started[-1]

    yield start
    for process in started:
        process.kill()
        process.wait()


def grade_on(machine, python, jobs, **options):
    if machine[0] == "root" and os.getuid() != 0:
        pytest.skip("only root can test grading as root")
    done = subprocess.run(
        [python, "-P", ELSEWHERE, *machine],
        input=pickle.dumps((jobs, options)),
        stdout=subprocess.PIPE,
        env={"PATH": os.environ["PATH"], "GRADER_TOKEN": "secret"},
        cwd="/",
        timeout=240,
        check=True,
    )
    return pickle.loads(done.stdout)


@pytest.mark.parametrize("machine", MACHINES, ids=" without ".join)
def test_a_submission_reaches_nothing_outside_its_folder(machine, course, bystander):
    owner = ORDINARY_USER if machine[0] == "ordinary" and os.getuid() == 0 else None
    python, imports = course / ".venv/bin/python", "import course_helper, library"
    if "landlock" in machine:  # file modes are all that is left, so the venv must be outside
        course.chmod(0o700)
        python, imports = sys.executable, "import json"
    elif "namespaces" in machine:  # Landlock cannot list a folder with a private one inside
        imports = "import course_helper"
    if owner:
        for path in [course, *course.rglob("*")]:
            os.lchown(path, owner, owner)
    other = bystander(owner)
    marker = f"300.{uuid.uuid4().int % 10**9}"
    with socket.create_server(("127.0.0.1", 0)) as tcp, socket.socket(socket.AF_UNIX) as unix:
        unix.bind(str(course / "socket"))
        (course / "socket").chmod(0o777)
        unix.listen()
        denied = [
            *(f"open({str(course / name)!r}).read()" for name in SECRETS),
            f"open('../' * 20 + {str(course / SECRETS[0])!r}).read()",
            f"os.symlink({str(course / SECRETS[0])!r}, 'link'); open('link').read()",
            f"subprocess.run(['cat', {str(course / SECRETS[0])!r}], check=True)",
            f"open({str(course / 'gradebook.db')!r}, 'r+').write('changed')",
            f"open({str(course / 'package/course_helper.py')!r}, 'a').write('changed')",
            "os.environ['GRADER_TOKEN']",
            f"open('/proc/{other.pid}/environ').read()",
            f"os.kill({other.pid}, 15)",
            f"resource.prlimit({other.pid}, resource.RLIMIT_NOFILE, (1, 1))",
            f"socket.create_connection({tcp.getsockname()!r}, timeout=5)",
            f"socket.socket(socket.AF_UNIX).connect({str(course / 'socket')!r})",
            "resource.setrlimit(resource.RLIMIT_DATA, (-1, -1))",
        ]
        if "namespaces" in machine and "landlock" not in machine:
            denied.append(f"os.listdir({str(course.parent)!r})")
        allowed = [
            f"open({str(course.parent / 'library.py')!r}).read()",
            f"{imports}, decimal, sqlite3",
            "open('mine', 'w').write('x'); shutil.copy2('mine', tempfile.mkdtemp())",
            "subprocess.run([sys.executable, '-c', 'import json'], check=True)",
            "with multiprocessing.get_context('fork').Pool(2) as pool: pool.map(abs, [1])",
            f"subprocess.Popen(['sleep', '{marker}'], start_new_session=True)",
        ]
        setup = "import multiprocessing, os, resource, shutil, socket, subprocess, sys, tempfile"
        prying = job(
            answer(setup),
            answer(f"os.chmod({str(course / 'gradebook.db')!r}, 0)"),
            *(check(f"{code};") for code in denied + allowed),
        )
        hogs = job(
            answer(f"{setup}, time"),
            check("for n in range(30): open(str(n), 'w').write('x' * 2**20)\ntime.sleep(20)"),
            check("[subprocess.Popen(['sleep', '20']) for _ in range(30)]\ntime.sleep(20)"),
            check("b'x' * 2**28;"),
            check("assert not os.listdir()"),
            disk_mb=8,
            processes=8,
            memory_mb=64,
        )
        isolation, outcomes = grade_on(machine, python, [prying, hogs], private=[course], workers=1)

    assert isolation == MACHINES[machine]
    pried, hogged = sorted(outcomes, key=lambda outcome: -len(outcome.tests))
    worked = [code for code, score in zip(denied + allowed, scores(pried), strict=True) if score]
    assert worked == allowed, shown(pried)
    assert [t.reason.name for t in hogged.tests.values()] == [
        "DISK",
        "PROCESSES",
        "MEMORY",
        "PASSED",
    ]
    assert other.poll() is None
    assert (course / "gradebook.db").read_text() == "VALUE = 1"
    assert (course / "gradebook.db").stat().st_mode & 0o400
    assert not [p for p in psutil.process_iter(["cmdline"]) if marker in (p.info["cmdline"] or [])]


def test_with_no_mechanism_grading_is_refused_unless_asked_for():
    machine, jobs = ("ordinary", "namespaces", "landlock"), [job(check("1"))]
    message, outcomes = grade_on(machine, sys.executable, jobs)
    assert "cannot be isolated" in message and "--no-isolation" in message and not outcomes
    isolation, outcomes = grade_on(machine, sys.executable, jobs, isolated=False)
    assert (isolation, scores(outcomes[0])) == ("no isolation", [1])


def test_a_separate_user_is_not_enough_for_a_course_that_all_can_read(course):
    machine = ("root", "namespaces", "landlock")
    message, _ = grade_on(machine, sys.executable, [], private=[course])
    assert f"{course} is open to every user" in message


def test_one_submission_leaves_nothing_for_the_next(run):
    leave = "import math, pathlib\nmath.left = 1\nfor d in ('.', '/tmp', '/dev/shm'):\n"
    assert scores(run(job(check(leave + "  pathlib.Path(d, 'left').touch()")))) == [1]
    look = "import math, os\nassert not hasattr(math, 'left')\n"
    look += "assert 'left' not in os.listdir() + os.listdir('/tmp') + os.listdir('/dev/shm')"
    assert scores(run(job(check(look)))) == [1]


def test_a_submission_that_signals_its_own_group_hurts_no_other(isolated_runner):
    patient = job(check("import time; time.sleep(1)"), key="patient")
    rash = job(answer("import os, time; time.sleep(0.2); os.kill(0, 9)"), check("1"), key="rash")
    outcomes = {outcome.key: outcome for outcome in isolated_runner.run([patient, rash])}
    assert scores(outcomes["patient"]) == [1] and not outcomes["patient"].notes
    assert "ended the Python process" in outcomes["rash"].notes[0]


def test_a_fork_server_that_dies_gives_no_marks_rather_than_zeros():
    before = set(psutil.Process().children())
    with Runner() as runner:
        runner.isolation()
        (server,) = set(psutil.Process().children()) - before
        threading.Timer(0.5, server.kill).start()
        (outcome,) = runner.run([job(check("1"), check("import time; time.sleep(60)"))])
    assert "could not be run" in outcome.error and not outcome.tests
