"""The source notebooks, and the bank of wrong and right answers to their exercises."""

import linecache
import tomllib
import zipfile
from dataclasses import dataclass
from pathlib import Path

import nbformat

from graphgrade.execution._skipping import SKIP_IF_UNUSED

ROOT = Path(__file__).parents[2]
NOTEBOOKS = sorted((ROOT / "source").glob("*/*.ipynb"))
GRADED_NOTEBOOKS = [path for path in NOTEBOOKS if path.parent.name != "tutorials"]
FIRST_RELEASE = zipfile.Path(Path(__file__).with_name("release_from_0.1.0.zip"))


@dataclass(frozen=True)
class Entry:
    exercise: str
    is_right: bool
    why: str
    code: str


def name_of(path):
    return f"{path.parent.name}/{path.stem}"


def read(path):
    """Cells go by their grade ids here: JupyterLab gives a new cell a random id of its own."""
    notebook = nbformat.reads(path.read_text(encoding="utf-8"), as_version=4)
    for cell in notebook.cells:
        cell.id = flags(cell).get("grade_id", cell.id)
    return notebook


def flags(cell):
    return cell.metadata.get("nbgrader", {})


def is_answer(cell):
    return cell.cell_type == "code" and flags(cell).get("solution", False)


def is_test(cell):
    return cell.cell_type == "code" and flags(cell).get("grade", False) and not is_answer(cell)


def is_demo(cell):
    return SKIP_IF_UNUSED in cell.metadata.get("tags", [])


def run_cell(source, name, namespace):
    """As in IPython, the cell's text can be read while it runs."""
    linecache.cache[name] = (len(source), None, source.splitlines(keepends=True), name)
    exec(compile(source, name, "exec"), namespace)


def exercise_of(test_id):
    return test_id.rpartition("-test")[0]


def model_answers(path):
    return {cell.id: cell.source for cell in read(path).cells if is_answer(cell)}


def bank_entries(path):
    """Every entry for the source notebook at `path`, with its swaps made in the model answer."""
    file = Path(__file__).parent / "answers" / f"{name_of(path)}.toml"
    if not file.exists():
        return []
    models = model_answers(path)
    return [
        Entry(exercise, verdict == "right", entry["why"], _code(entry, models[exercise]))
        for exercise, verdicts in tomllib.loads(file.read_text(encoding="utf-8")).items()
        for verdict, entries in verdicts.items()
        for entry in entries
    ]


def answered(path, answers, release=ROOT / "release"):
    """The release of the source notebook at `path`, with `answers` (exercise -> code) typed in."""
    notebook = read(release / path.parent.name / path.name)
    for cell in notebook.cells:
        cell.source = answers.get(cell.id, cell.source)
    return notebook


def _code(entry, model):
    if "code" in entry:
        return entry["code"]
    old, new = entry["swap"]
    assert old in model, f"{old!r} is not in the model answer"
    return model.replace(old, new)
