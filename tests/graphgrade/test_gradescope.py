"""The zip, unpacked into Gradescope's folders and run as the service would run it."""

import json
import shutil
import stat
import subprocess
import time
import zipfile
from contextlib import suppress
from pathlib import Path

import psutil

from graphgrade.course import Course
from tests.graphgrade import helpers
from tests.graphgrade.helpers import RIGHT, WRONG, answered, graphgrade, read, write

REPOSITORY = Path(__file__).parents[2]
MEMORY_MB, SECONDS = 768, 600  # Gradescope's defaults.


def container(course, assignment, root):
    graphgrade(course, "gradescope", assignment)
    with zipfile.ZipFile(course.root / f"gradescope/{assignment}.zip") as archive:
        archive.extractall(root / "source")
        for script in ("setup.sh", "run_autograder"):
            mode = archive.getinfo(script).external_attr >> 16
            (root / "source" / script).chmod(stat.S_IMODE(mode))
    shutil.copy(root / "source/run_autograder", root)
    for folder in ("submission", "results"):
        (root / folder).mkdir()
    return root


def run_autograder(root):
    """The results, and the most memory that all the processes held together, in MB."""
    process = psutil.Popen([root / "run_autograder"], cwd=root, env=helpers.activated())
    peak, deadline = 0, time.monotonic() + SECONDS
    while process.poll() is None and time.monotonic() < deadline:
        with suppress(psutil.Error):
            family = [process, *process.children(recursive=True)]
            # Forked kernels share most of their pages, which the proportional size counts once.
            peak = max(peak, sum(member.memory_full_info().pss for member in family))
        time.sleep(0.25)
    if process.poll() is None:
        process.kill()
    assert process.wait() == 0
    return json.loads((root / "results/results.json").read_text()), peak / 2**20


def test_colab1_gets_full_marks_within_the_services_limits(tmp_path):
    shutil.copytree(REPOSITORY / "source/colab1", tmp_path / "course/source/colab1")
    shutil.copy(REPOSITORY / "nbgrader_config.py", tmp_path / "course")
    root = container(Course.open(tmp_path / "course"), "colab1", tmp_path / "autograder")
    model = read(REPOSITORY / "source/colab1/colab1.ipynb")
    write(root / "submission/colab1/colab1 (1).ipynb", model)

    results, peak_mb = run_autograder(root)

    marked = [test for test in results["tests"] if "score" in test]
    assert len(marked) >= 10 and all(test["score"] == test["max_score"] for test in marked)
    assert 100 < peak_mb < MEMORY_MB
    assert (root / "source/lib/graphstep/checks/__init__.py").exists()
    assert "\nnbgrader==" in (root / "source/requirements.txt").read_text()
    subprocess.run(["sh", "-n", root / "source/setup.sh"], check=True)


def test_a_submission_reaches_neither_the_source_nor_the_results(tmp_path):
    course = helpers.tiny_course(tmp_path / "course")
    graphgrade(course, "release")
    root = container(course, "ps1", tmp_path / "autograder")
    source = root / "source/course/source/ps1/hw1.ipynb"
    assert source.exists()
    # This `mean` is right only if both are denied.
    prying = (
        f"for path, mode in [({str(source)!r}, 'r'), ({str(root / 'results/x')!r}, 'w')]:\n"
        "    try:\n        open(path, mode)\n        break\n    except OSError:\n        pass\n"
        "else:\n    " + RIGHT["mean"].replace("\n", "\n    ")
    )
    write(root / "submission/hw1.ipynb", answered(course, add=WRONG["add"], mean=prying))

    results, _ = run_autograder(root)

    add, mean = results["tests"]
    assert (add["score"], add["output"]) == (0, "A check failed.\nHint: Try negatives.")
    assert (mean["score"], mean["visibility"]) == (3, "after_published")
    assert "-40" not in json.dumps(results)

    (root / "submission/hw1.ipynb").write_text("{")
    results, _ = run_autograder(root)
    assert results["visibility"] == "visible" and "NOT GRADED: hw1" in results["output"]
