"""A class of different colab1 submissions, and the timing of a whole command on it."""

import random
import shutil
import subprocess
import tempfile
import time
from copy import deepcopy
from dataclasses import dataclass

import psutil

from graphgrade.assignment.generate import generate
from graphgrade.course import Course
from graphgrade.files.outputs import Outputs
from graphgrade.release.publish import write_release
from tests.course import bank
from tests.graphgrade.helpers import activated, cell_named, write

NOTEBOOK = bank.ROOT / "source" / "colab1" / "colab1.ipynb"


def submissions(count, seed=0):
    """Yields (student id, notebook). Answers are right, wrong or blank, and no two mixes agree."""
    rng = random.Random(seed)
    models, entries = bank.model_answers(NOTEBOOK), bank.bank_entries(NOTEBOOK)
    blank = generate(Course.open(bank.ROOT), "colab1").notebooks[0].released
    seen = set()
    while len(seen) < count:
        answers = {}
        for exercise, model in models.items():
            own = [entry for entry in entries if entry.exercise == exercise]
            right = [model, *(entry.code for entry in own if entry.is_right)]
            wrong = [entry.code for entry in own if not entry.is_right]
            (pool,) = rng.choices([right, wrong, []], weights=[70, 22, 8])
            if pool:
                answers[exercise] = rng.choice(pool)
        if (mix := tuple(answers.items())) not in seen:
            seen.add(mix)
            notebook = deepcopy(blank)
            for exercise, code in answers.items():
                cell_named(notebook, exercise).source = code
            yield f"student-{len(seen):03}", notebook


def build_class(root, count, *, plain=False):
    """A course folder with `count` submissions. `plain` gives it an empty nbgrader_config.py."""
    shutil.copytree(NOTEBOOK.parent, root / "source" / "colab1")
    config = "" if plain else (bank.ROOT / "nbgrader_config.py").read_text()
    (root / "nbgrader_config.py").write_text(config)
    course = Course.open(root)
    write_release(course, generate(course, "colab1"), Outputs(course, releasing=True))
    for student, notebook in submissions(count):
        write(root / "submitted" / student / "colab1" / NOTEBOOK.name, notebook)
    return root


@dataclass(frozen=True)
class Timing:
    seconds: float
    own_peak_mb: float
    """Of the command's first process alone, sampled as it runs."""


def timed(root, *command):
    """Run a command from start to finish, as a user in an activated environment would."""
    env = activated()
    env.pop("OMP_NUM_THREADS", None)
    peak = 0
    with tempfile.TemporaryFile("w+") as log:
        start = time.perf_counter()
        process = psutil.Popen(command, cwd=root, env=env, stdout=log, stderr=subprocess.STDOUT)
        while process.poll() is None:
            peak = max(peak, process.memory_info().rss)
            time.sleep(0.05)
        seconds = time.perf_counter() - start
        log.seek(0)
        assert process.returncode == 0, log.read()
    return Timing(seconds, peak / 2**20)
