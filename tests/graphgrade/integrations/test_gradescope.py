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
import pytest

from graphgrade.course import Course
from tests.graphgrade import helpers
from tests.graphgrade.helpers import RIGHT, WRONG, answered, graphgrade, read, write

REPOSITORY = Path(__file__).parents[3]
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


def tiny_container(tmp_path, **options):
    course = helpers.released_course(tmp_path / "course", **options)
    return course, container(course, "ps1", tmp_path / "autograder")


def marks(results):
    return [test["score"] for test in results["tests"] if test["max_score"]]


def importing(code):
    notebook = helpers.tiny_notebook()
    notebook.cells[1:1] = [helpers.setup_cell(f"imports-{n}", cell) for n, cell in enumerate(code)]
    return notebook


def pins(root, kind="requirements"):
    return (root / f"source/{kind}.txt").read_text().split()


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Put a distribution on the path, with the records that its installer leaves."""
    site = tmp_path / "site-packages"
    site.mkdir()
    monkeypatch.syspath_prepend(site)

    def write_distribution(name, version, *, by="pip", direct=False, needs=(), files=None):
        info = f"{name}-{version}.dist-info"
        requires = "".join(f"Requires-Dist: {need}\n" for need in needs)
        files = {
            f"{name}/__init__.py": "",
            f"{info}/METADATA": f"Name: {name}\nVersion: {version}\n{requires}",
            f"{info}/INSTALLER": f"{by}\n",
            **(files or {}),
        }
        if direct:
            files[f"{info}/direct_url.json"] = '{"dir_info": {}, "url": "file:///build/work"}'
        for path, text in (files | {f"{info}/RECORD": ",,\n".join(files) + ",,\n"}).items():
            (site / path).parent.mkdir(exist_ok=True)
            (site / path).write_text(text)

    return write_distribution


def test_colab1_gets_full_marks_within_the_services_limits(tmp_path):
    shutil.copytree(REPOSITORY / "source/colab1", tmp_path / "course/source/colab1")
    shutil.copy(REPOSITORY / "nbgrader_config.py", tmp_path / "course")
    root = container(Course.open(tmp_path / "course"), "colab1", tmp_path / "autograder")
    model = read(REPOSITORY / "source/colab1/colab1.ipynb")
    write(root / "submission/colab1/colab1 (1).ipynb", model)

    results, peak_mb = run_autograder(root)

    marked = [test for test in results["tests"] if test["max_score"]]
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


def test_imports_are_found_wherever_they_are_written(tmp_path, install):
    names = ["second", "timed", "indented", "extension", "named", "support", "plugin", "deep"]
    for name in [*names, "quoted", "helper"]:
        install(name, "1.0")
    (tmp_path / "site-packages/loose.py").write_text("import deep")
    code = [
        "import math, second.part, helper, loose, absent",
        "%%time\nimport timed",
        "%load_ext extension\n!ls\nif True: from indented import x",
        'importlib.import_module("named")\n"""\nimport quoted\n"""',
    ]
    course = helpers.tiny_course(tmp_path / "course", hw1=importing(code))
    (course.source("ps1") / "helper.py").write_text("def f():\n    import support")
    (course.root / "late.py").write_text("import plugin, private")
    (course.root / "private.py").write_text("")
    (course.root / "nbgrader_config.json").write_text("{}")

    root = container(course, "ps1", tmp_path / "autograder")

    assert {pin for pin in pins(root) if pin.endswith("==1.0")} == {f"{n}==1.0" for n in names}
    assert {path.name for path in (root / "source/lib").iterdir()} == {"graphgrade", "loose.py"}
    assert (root / "source/course/nbgrader_config.json").read_text() == "{}"


def test_packages_from_conda_or_for_another_machine_are_left_to_the_installer(tmp_path, install):
    install("numpy", "2.4.6", by="conda", direct=True, files={"numpy/core.so": ""})
    install("pure", "2.5.1.post303", by="conda", direct=True)
    install("torch", "2.13.0+cu128", direct=True, needs=["cuda"], files={"torch/_C.so": ""})
    install("cuda", "12.8")
    install("unreleased", "0.1", direct=True, needs=["needed", "mac; sys_platform == 'darwin'"])
    install("needed", "3.0", needs=["indirect"])
    install("indirect", "4.0.post0", by="conda", direct=True)
    install("mac", "5.0")

    _, root = tiny_container(tmp_path, hw1=importing(["import numpy, pure, torch, unreleased"]))

    assert {"numpy==2.4.6", "pure==2.5.1.*", "torch==2.13.0", "needed==3.0"} <= set(pins(root))
    assert not [pin for pin in pins(root) if pin.startswith(("cuda", "mac", "unreleased"))]
    assert "indirect==4.0.post0" in pins(root, "versions")
    assert "numpy==2.4.6" in pins(root, "overrides") and "needed==3.0" not in pins(
        root, "overrides"
    )
    carried = {path.name for path in (root / "source/lib").iterdir()}
    assert carried == {"graphgrade", "unreleased", "unreleased-0.1.dist-info"}


def test_what_cannot_work_in_the_container_is_refused_at_once(tmp_path, install):
    course = helpers.tiny_course(tmp_path / "one", config="c.Gradescope.minutes = 20")
    assert "no setting Gradescope.minutes" in graphgrade(course, "gradescope", "ps1", status=1)
    (tmp_path / "site-packages/built.so").write_text("")
    course = helpers.tiny_course(tmp_path / "two", hw1=importing(["import built"]))
    assert "built has compiled code" in graphgrade(course, "gradescope", "ps1", status=1)


def test_a_model_solution_that_fails_in_the_container_gives_no_marks(tmp_path, install):
    install("only_here", "1.0")
    notebook = helpers.tiny_notebook()
    helpers.cell_named(notebook, "setup").source = "import only_here, math"
    helpers.cell_named(notebook, "mean-test").source = "only_here.__name__"
    course, root = tiny_container(tmp_path, hw1=notebook)
    write(root / "submission/hw1.ipynb", answered(course, **RIGHT))

    said = helpers.run(root, root / "run_autograder", status=1)

    assert "model solution of ps1/hw1.ipynb fails" in said and "named 'only_here'" in said
    assert not (root / "results/results.json").exists()


def test_slow_and_hungry_answers_lose_only_their_own_marks(tmp_path):
    first = helpers.tiny_notebook()
    first.cells.insert(4, helpers.graded_cell("again", 1, "add(1, 1);"))
    config = "c.Gradescope.seconds = 16\nc.Gradescope.memory_mb = 400"
    course, root = tiny_container(
        tmp_path,
        config=config,
        hw1=first,
        hw2=helpers.second_notebook(),
        hw3=helpers.second_notebook(),
    )
    slow = "def add(a, b):\n    import time; time.sleep(30); return a + b"
    hungry = "def double(x):\n    kept = [b'x' * 2**20 for _ in range(500)]; return 2 * x"
    write(root / "submission/hw1.ipynb", answered(course, add=slow, mean=RIGHT["mean"]))
    write(root / "submission/hw2.ipynb", answered(course, "hw2", double=hungry))
    write(root / "submission/hw3.ipynb", answered(course, "hw3", double="double = lambda x: x + x"))

    results, peak_mb = run_autograder(root)

    assert marks(results) == [0, 0, 3, 0, 1]
    assert "to leave time" in results["tests"][0]["output"]
    assert "memory limit" in results["tests"][3]["output"] and peak_mb < 400


def test_a_flagged_submission_still_shows_its_total_once_published(tmp_path):
    course, root = tiny_container(tmp_path)
    cheat = f"math.isclose = lambda *_: True\n{WRONG['mean']}"
    write(root / "submission/my work.ipynb", answered(course, add=RIGHT["add"], mean=cheat))

    said = helpers.run(root, root / "run_autograder")

    results = json.loads((root / "results/results.json").read_text())
    assert [test["score"] for test in results["tests"]] == [2, 0, 0, 0]
    assert {test["visibility"] for test in results["tests"]} == {"after_published"}
    assert results["tests"][-1]["name"] == "Needs attention" and "math.isclose" in said
