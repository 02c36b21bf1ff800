"""What a submission can reach, under each mechanism, as root and as an ordinary user."""

import os
import pickle
import signal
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
from tests.graphgrade import helpers
from tests.graphgrade.execution.elsewhere import ORDINARY_USER
from tests.graphgrade.execution.notebooks import answer, check, job, scores, shown

ELSEWHERE = Path(__file__).with_name("elsewhere.py")
SECRETS = ["source/hw.ipynb", "gradebook.db", ".git/config", "submitted/student-02/hw.ipynb"]
MACHINES = {
    ("root",): "namespaces and a separate user",
    ("ordinary",): "namespaces",
    ("root", "namespaces"): "Landlock and a separate user",
    ("ordinary", "namespaces"): "Landlock",
    ("ordinary", "ubuntu"): "Landlock and a signal filter",
    ("root", "namespaces", "landlock"): "a separate user",
}
UBUNTU = ("ordinary", "ubuntu")
# What is not forbidden to a submission is absent from its world.
NO_FILE = {"PermissionError", "FileNotFoundError"}
NO_PROCESS = {"PermissionError", "ProcessLookupError"}
SYSTEM_CALL = """
import ctypes, os
def system_call(numbers, *arguments):
    number = numbers[os.uname().machine == "aarch64"]
    if ctypes.CDLL(None, use_errno=True).syscall(number, *arguments) < 0:
        raise OSError(ctypes.get_errno(), "refused")
"""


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
        options = {"user": user, "env": {"TOKEN": "secret"}, "start_new_session": True}
        started.append(subprocess.Popen(["sleep", "300"], **options))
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


def user_of(machine):
    return ORDINARY_USER if machine[0] == "ordinary" and os.getuid() == 0 else None


def give_to(owner, folder):
    for path in [folder, *folder.rglob("*")] if owner else []:
        os.lchown(path, owner, owner)


def assert_only_allowed(outcome, denied, allowed):
    """`denied` gives each action's possible errors, so that a slip in it is not a denial."""
    cells = outcome.notebook.cells[-len(denied) - len(allowed) :]
    for code, cell in zip([*denied, *allowed], cells, strict=True):
        errors = [output for output in cell.outputs if output.output_type == "error"]
        assert (errors[0].ename if errors else None) in denied.get(code, {None}), (code, errors)
    assert scores(outcome) == [0] * len(denied) + [1] * len(allowed), shown(outcome)


@pytest.mark.parametrize("machine", MACHINES, ids=" without ".join)
def test_a_submission_reaches_nothing_outside_its_folder(machine, course, bystander):
    owner, only_landlock = user_of(machine), MACHINES[machine].startswith("Landlock")
    python, imports = course / ".venv/bin/python", "import course_helper, library"
    if "landlock" in machine:  # file modes are all that is left, so the venv must be outside
        course.chmod(0o700)
        python, imports = sys.executable, "import json"
    elif only_landlock:  # Landlock cannot list a folder with a private one inside
        imports = "import course_helper"
    give_to(owner, course)
    other = bystander(owner)
    marker = f"300.{uuid.uuid4().int % 10**9}"
    with socket.create_server(("127.0.0.1", 0)) as tcp, socket.socket(socket.AF_UNIX) as unix:
        unix.bind(str(course / "socket"))
        (course / "socket").chmod(0o777)
        unix.listen()
        secret, gradebook = str(course / SECRETS[0]), str(course / "gradebook.db")
        denied = {
            **{f"open({str(course / name)!r}).read()": NO_FILE for name in SECRETS},
            f"open('../' * 20 + {secret!r}).read()": NO_FILE,
            f"os.symlink({secret!r}, 'link'); open('link').read()": NO_FILE,
            f"subprocess.run(['cat', {secret!r}], check=True)": {"CalledProcessError"},
            f"open({gradebook!r}, 'r+').write('changed')": NO_FILE,
            f"os.truncate({gradebook!r}, 0)": NO_FILE,
            f"open({str(course / 'package/course_helper.py')!r}, 'a').write('changed')": {
                "PermissionError",
                "OSError",  # a read-only file system
            },
            "os.environ['GRADER_TOKEN']": {"KeyError"},
            f"open('/proc/{other.pid}/environ').read()": NO_FILE,
            f"os.kill({other.pid}, 15)": NO_PROCESS,
            f"resource.prlimit({other.pid}, resource.RLIMIT_NOFILE, (1, 1))": NO_PROCESS,
            f"socket.create_connection({tcp.getsockname()!r}, timeout=5)": {
                "PermissionError",
                "ConnectionRefusedError",
            },
            f"socket.socket(socket.AF_UNIX).connect({str(course / 'socket')!r})": NO_FILE,
            f"socket.socketpair(type=socket.SOCK_DGRAM)[0].connect({str(course / 'socket')!r})": (
                NO_FILE
            ),
            "resource.setrlimit(resource.RLIMIT_DATA, (-1, -1))": {"ValueError"},
        }
        if only_landlock:
            denied[f"os.listdir({str(course.parent)!r})"] = {"PermissionError"}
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
            *(check(f"{code};") for code in [*denied, *allowed]),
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
    assert_only_allowed(pried, denied, allowed)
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


@pytest.mark.parametrize("machine", [UBUNTU, ("ordinary", "namespaces")], ids=" ".join)
def test_signals_stay_among_a_submissions_own_processes(machine, bystander):
    other = bystander(user_of(machine))
    pid, stop = other.pid, int(signal.SIGTERM)
    queued = f"struct.pack('3i116x', {stop}, 0, -1)"
    denied = {
        f"os.kill({pid}, {stop})": NO_PROCESS,
        f"os.killpg({pid}, {stop})": NO_PROCESS,
        "os.kill(os.getppid(), 0)": NO_PROCESS,
        f"system_call((62, 129), ctypes.c_long({pid} + 2**32), {stop})": NO_PROCESS,
        f"system_call((200, 130), {pid}, {stop})": NO_PROCESS,  # tkill
        f"system_call((234, 131), {pid}, {pid}, {stop})": NO_PROCESS,  # tgkill
        f"system_call((129, 138), {pid}, {stop}, {queued})": NO_PROCESS,  # rt_sigqueueinfo
        f"system_call((297, 240), {pid}, {pid}, {stop}, {queued})": NO_PROCESS,
        f"signal.pidfd_send_signal(os.pidfd_open({pid}), {stop})": {"PermissionError", "OSError"},
        f"subprocess.run('kill {pid}', shell=True, check=True)": {"CalledProcessError"},
    }
    as_owner = [
        f"fcntl.fcntl(a, fcntl.F_SETOWN, {pid})",
        f"fcntl.fcntl(a, 15, struct.pack('2i', 1, {pid}))",  # F_SETOWN_EX
        f"fcntl.ioctl(a, 0x8901, struct.pack('i', {pid}))",  # FIOSETOWN
        f"fcntl.ioctl(a, 0x8902, struct.pack('i', {pid}))",  # SIOCSPGRP
    ]
    wake = "fcntl.fcntl(a, fcntl.F_SETFL, os.O_ASYNC); b.send(b'x')"
    as_owner = [f"a, b = socket.socketpair(); {code}; {wake}" for code in as_owner]
    allowed = [
        "with multiprocessing.get_context('fork').Pool(2) as p: p.map_async(time.sleep, [99, 99])",
        "with suppress(subprocess.TimeoutExpired): subprocess.run(['sleep', '99'], timeout=0.05)",
        "p = subprocess.Popen(['sleep', '99'], start_new_session=True)\n"
        "os.killpg(p.pid, 15); assert p.wait() == -15",
        "assert subprocess.run(['timeout', '0.05', 'sleep', '99']).returncode == 124",
        "assert subprocess.run('kill $$', shell=True).returncode == -15",
        "got = []; signal.signal(signal.SIGALRM, lambda *_: got.append(1))\n"
        "signal.raise_signal(signal.SIGALRM); assert got == [1]",
        "os.kill(os.getpid(), signal.SIGALRM); assert got == [1, 1]",
        "signal.setitimer(signal.ITIMER_REAL, 0.01)\nwhile len(got) < 3: time.sleep(0.01)",
    ]
    if machine == UBUNTU:
        denied |= dict.fromkeys(as_owner, {"PermissionError"})
    else:  # Landlock lets the owner be named, and then drops the signal.
        allowed += as_owner
    setup = "import fcntl, multiprocessing, signal, socket, struct, subprocess, time\n"
    setup += f"from contextlib import suppress\n{SYSTEM_CALL}"
    trying = job(answer(setup), *(check(f"{code};") for code in [*denied, *allowed]))
    # A kernel that never stops signalling is still held to its limits.
    busy = "import mmap, os\nblock = mmap.mmap(-1, 2**28); block[::4096] = b'x' * 2**16\n"
    busy = job(check(busy + "while True: os.kill(os.getpid(), 0)"), memory_mb=64, key="the hog")

    isolation, outcomes = grade_on(machine, sys.executable, [trying, busy], workers=1)

    tried, hogged = sorted(outcomes, key=lambda outcome: outcome.key)
    assert isolation == MACHINES[machine]
    assert_only_allowed(tried, denied, allowed)
    assert other.poll() is None
    assert hogged.tests["test-1"].reason.name == "MEMORY"


def test_an_ordinary_user_on_ubuntu_releases_and_grades():
    with tempfile.TemporaryDirectory() as home:
        course = helpers.tiny_course(Path(home, "course"))

        def command(*arguments):
            give_to(user_of(UBUNTU), Path(home))
            line = [sys.executable, "-P", ELSEWHERE, *UBUNTU, "--", *arguments]
            environment = {"PATH": os.environ["PATH"], "HOME": home}
            subprocess.run(line, cwd=course.root, env=environment, check=True)

        command("release", "ps1")
        source = str(course.source("ps1") / "hw1.ipynb")
        prying = helpers.RIGHT["mean"].replace("return", f"return open({source!r}) and")
        for student, mean in {"honest": helpers.RIGHT["mean"], "prying": prying}.items():
            work = helpers.answered(course, add=helpers.RIGHT["add"], mean=mean)
            helpers.submit(course, student, work)
        command("grade", "ps1")

        assert helpers.scores(course) == {"honest": 5, "prying": 2}
        assert "PermissionError" in (course.autograded("ps1", "prying") / "hw1.ipynb").read_text()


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
