"""What is shipped: everything a student needs, and nothing that gives an answer away."""

import json
import os
import re
import subprocess
import sys
import tarfile
import zipfile
from pathlib import Path

import pytest

from graphstep.student.release import files_in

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
        "from graphstep.student import handout, release; handout.init(); print(release.RELEASE)"
    )
    output = python("-c", script, cwd=tmp_path, env={**os.environ, "PYTHONPATH": "site"})
    assert str(tmp_path / "site" / "graphstep" / "release") in output
    assert set(files_in(tmp_path / "my-course")) == {
        "START_HERE.ipynb",
        *files_in(ROOT / "release"),
    }


def modules_after(code):
    output = python("-c", f"{code}\nimport sys; print(*sys.modules)")
    return set(output.splitlines()[-1].split())


def test_importing_the_course_does_not_import_torch():
    parts = ["algorithms", "checks", "datasets.read_graph", "widgets.pagerank", "check", "submit"]
    modules = modules_after("import graphstep; " + "; ".join(f"graphstep.{p}" for p in parts))
    assert {"graphstep.widgets", "graphstep.student.checking"} <= modules
    assert not modules & {"torch", "nbgrader"}


@pytest.mark.parametrize("package", ["graphstep", "graphgrade"])
def test_help_imports_nothing_heavy(package):
    modules = modules_after(
        f"from {package}.cli import app; app(['--help'], standalone_mode=False)"
    )
    assert f"{package}.cli" in modules
    assert not modules & {"torch", "numpy", "networkx", "nbformat", "nbgrader", "jupyterlab"}
