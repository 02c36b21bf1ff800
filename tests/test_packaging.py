"""What is shipped: everything a student needs, and nothing that gives an answer away."""

import json
import os
import re
import shutil
import subprocess
import sys
import sysconfig
import tarfile
import zipfile
from pathlib import Path

import pytest

from graphstep.student._release import files_in
from tests.graphgrade.helpers import RIGHT, read, write
from tests.graphstep.student.helpers import FIXED, answer, lesson, retype, second_part, sources

ROOT = Path(__file__).parents[1]


def python(*arguments, **options):
    done = subprocess.run(
        [sys.executable, *map(str, arguments)], capture_output=True, text=True, **options
    )
    assert done.returncode == 0, done.stdout + done.stderr
    return done.stdout


@pytest.fixture(scope="module")
def dist(tmp_path_factory):
    """The sdist, the wheel that is built from it, and a wheel built straight from the checkout."""
    folder = tmp_path_factory.mktemp("dist")
    python("-m", "build", "--no-isolation", "--outdir", folder, ROOT)
    python("-m", "build", "--no-isolation", "--wheel", "--outdir", folder / "direct", ROOT)
    return folder


def wheel_files(folder):
    with zipfile.ZipFile(next(folder.glob("*.whl"))) as wheel:
        return {name: wheel.read(name) for name in wheel.namelist()}


def sdist_files(folder):
    with tarfile.open(next(folder.glob("*.tar.gz"))) as sdist:
        return {member.name.split("/", 1)[1]: sdist.extractfile(member).read() for member in sdist}


def cells(data):
    return [("".join(cell["source"]), cell["metadata"]) for cell in json.loads(data)["cells"]]


def secrets_of(data):
    """A source notebook's solutions, hidden tests and written answers, unless trivially short."""
    for text, metadata in cells(data):
        regions = re.findall(r"(?s)### BEGIN [A-Z ]+\n(.*?)### END", text)
        if not regions and metadata.get("nbgrader", {}).get("solution"):
            regions = [text]
        yield from (region.strip() for region in regions if len(region.strip()) > 80)


def test_the_wheels_hold_both_packages_and_the_release_and_nothing_else(dist):
    places = {
        "graphstep": "course/graphstep",
        "graphgrade": "autograder/graphgrade",
        "graphstep/release": "release",
    }
    expected = {f"{to}/{name}" for to, at in places.items() for name in files_in(ROOT / at)}
    assert {".py", ".js", ".css", ".npz", ".ipynb"} <= {Path(name).suffix for name in expected}
    assert {"graphstep/py.typed", "graphstep/widgets/__init__.pyi"} <= expected
    for folder in (dist, dist / "direct"):
        assert {name for name in wheel_files(folder) if ".dist-info/" not in name} == expected


def test_no_solution_hidden_test_or_answer_bank_is_shipped(dist):
    sdist = sdist_files(dist)
    assert {name.split("/")[0] for name in sdist if "/" in name} == {
        "course",
        "autograder",
        "release",
    }

    secrets = [s for path in ROOT.glob("source/*/*.ipynb") for s in secrets_of(path.read_bytes())]
    assert len(secrets) > 50
    for name, data in [*sdist.items(), *wheel_files(dist / "direct").items()]:
        assert not name.endswith(".toml") or name == "pyproject.toml"
        if name.endswith(".ipynb"):
            text = "\n".join(source for source, _ in cells(data))
            assert [secret for secret in [*secrets, "### BEGIN"] if secret in text] == [], name


def test_the_wheel_sets_up_a_course_away_from_the_checkout(dist, tmp_path):
    with zipfile.ZipFile(next(dist.glob("*.whl"))) as wheel:
        wheel.extractall(tmp_path / "site")
    script = (
        "from graphstep.student import handout, _release; handout.init(); print(_release.RELEASE)"
    )
    output = python("-c", script, cwd=tmp_path, env={**os.environ, "PYTHONPATH": "site"})
    assert str(tmp_path / "site" / "graphstep" / "release") in output
    assert set(files_in(tmp_path / "my-course")) == {
        "START_HERE.ipynb",
        *files_in(ROOT / "release"),
    }


@pytest.fixture
def checkout(tmp_path):
    """The real code and build settings, around a tiny course."""
    root = tmp_path / "checkout"
    for name in ("course", "autograder"):
        shutil.copytree(ROOT / name, root / name, ignore=shutil.ignore_patterns("data", "*.pyc"))
    for name in ("pyproject.toml", "hatch_build.py", "README.md"):
        shutil.copy(ROOT / name, root)
    for folder in ("source", "release"):
        write(root / folder / "ps1/hw1.ipynb", lesson())
        write(root / folder / "ps2/part.ipynb", second_part())
    return root


def build(root, *options):
    shutil.rmtree(root / "dist", ignore_errors=True)
    python("-m", "build", "--no-isolation", *options, cwd=root)
    return root / "dist"


def released(files):
    return [name.split("release/")[1] for name in files if re.match("(graphstep/)?release/", name)]


def test_an_assignment_with_no_source_is_not_shipped(checkout):
    shutil.rmtree(checkout / "source/ps2")
    for name in ("source/ps2", "release/ps1"):
        write(checkout / name / ".ipynb_checkpoints/part.ipynb", second_part())
    assert released(wheel_files(build(checkout, "--wheel"))) == ["ps1/hw1.ipynb"]
    assert released(sdist_files(build(checkout, "--sdist"))) == ["ps1/hw1.ipynb"]


def test_the_instructor_chooses_the_assignments(checkout, monkeypatch):
    monkeypatch.setenv("GRAPHSTEP_ASSIGNMENTS", "ps2")
    dist = build(checkout)
    assert released(wheel_files(dist)) == released(sdist_files(dist)) == ["ps2/part.ipynb"]
    assert len({path.name.removesuffix(".tar.gz").split("-")[1] for path in dist.iterdir()}) == 1


@pytest.mark.parametrize(("choice", "named"), [("ps1 ps9", "ps9"), ("", "nothing")])
def test_a_wrong_choice_is_refused(checkout, monkeypatch, choice, named):
    monkeypatch.setenv("GRAPHSTEP_ASSIGNMENTS", choice)
    with pytest.raises(AssertionError, match=f"names {named}, but .* are ps1, ps2"):
        build(checkout, "--wheel")
    assert not list(checkout.glob("dist/*"))


def test_pip_brings_in_a_corrected_wheel(checkout, tmp_path):
    python("-m", "venv", "--without-pip", tmp_path / "venv")
    site = next(tmp_path.glob("venv/**/site-packages"))
    (site / "libraries.pth").write_text(sysconfig.get_path("purelib"))
    scripts = Path(sysconfig.get_path("scripts", "venv", {"base": tmp_path / "venv"}))

    def run(command, *arguments):
        line = [scripts / command, *arguments]
        return subprocess.check_output(line, cwd=tmp_path, text=True).strip()

    def upgrade():
        (wheel,) = build(checkout, "--wheel").iterdir()
        options = ["--upgrade", "--no-index", "--no-deps", "--no-compile"]
        run("python", "-m", "pip", "install", *options, wheel)
        version = wheel.name.split("-")[1]
        assert run("graphstep", "--version") == run("graphgrade", "--version") == version
        return run("graphstep", "init")

    upgrade()
    path = tmp_path / "my-course/ps1/hw1.ipynb"
    answer(path, **RIGHT)
    write(checkout / "release/ps1/hw1.ipynb", retype(lesson(), **FIXED))
    assert "your work carried over" in upgrade()
    assert sources(read(path)) == sources(retype(lesson(), **FIXED, **RIGHT))


def modules_after(code):
    output = python("-c", f"{code}\nimport sys; print(*sys.modules)")
    return set(output.splitlines()[-1].split())


def test_importing_the_course_does_not_import_torch():
    parts = ["algorithms", "checks", "datasets.read_graph", "widgets.pagerank", "check", "submit"]
    modules = modules_after("import graphstep; " + "; ".join(f"graphstep.{p}" for p in parts))
    assert {"graphstep.widgets", "graphstep.student.checking"} <= modules
    assert not modules & {"torch", "nbgrader"}


@pytest.mark.parametrize("package", ["graphstep", "graphgrade"])
@pytest.mark.parametrize("option", ["--help", "--version"])
def test_help_and_version_import_nothing_heavy(package, option):
    modules = modules_after(
        f"from {package}.cli import app; app(['{option}'], standalone_mode=False)"
    )
    assert f"{package}.cli" in modules
    assert not modules & {"torch", "numpy", "networkx", "nbformat", "nbgrader", "jupyterlab"}
