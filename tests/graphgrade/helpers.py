"""A tiny nbgrader course, and ways to answer it.

course = tiny_course(tmp_path)                 # source/ps1/hw1.ipynb, not yet released
graphgrade(course, "release")
submit(course, "student-01", answered(course, add=RIGHT["add"]))
graphgrade(course, "grade", "ps1")
assert scores(course) == {"student-01": 2}
"""

import contextlib
import os
import subprocess
import sys
from pathlib import Path

import nbformat
from nbformat import v4
from typer.testing import CliRunner

from graphgrade.assignment.generate import generate
from graphgrade.cli import app
from graphgrade.course import Course
from graphgrade.files.outputs import Outputs
from graphgrade.gradebook.database import open_gradebook
from graphgrade.gradebook.records import load_records
from graphgrade.release.publish import write_release

RIGHT = {
    "add": "def add(a, b):\n    return b + a",
    "mean": "def mean(values):\n    return math.fsum(values) / len(values)",
    "why": "Because the order of a sum does not matter.",
}
WRONG = {
    "add": "def add(a, b):\n    return 3",  # Passes the visible test only.
    "mean": "def mean(values):\n    return 0",
}
AUTOGRADED_POINTS = 5  # add-test 2, mean-test 3. The written answer `why` is worth 4 more.


def _cell(new, name, source, **nbgrader):
    flags = {"grade": False, "solution": False, "locked": False, "task": False}
    metadata = {"nbgrader": {**flags, "grade_id": name, "schema_version": 3, **nbgrader}}
    return new(source, id=name, metadata=metadata)


def text_cell(name, source):
    return v4.new_markdown_cell(source, id=name)


def setup_cell(name, source):
    return _cell(v4.new_code_cell, name, source, locked=True)


def answer_cell(name, source):
    return _cell(v4.new_code_cell, name, source, solution=True)


def graded_cell(name, points, visible, hidden=None):
    """An autograded test cell."""
    if hidden:
        visible += f"\n### BEGIN HIDDEN TESTS\n{hidden}\n### END HIDDEN TESTS"
    return _cell(v4.new_code_cell, name, visible, grade=True, locked=True, points=points)


def written_cell(name, points, model_answer):
    return _cell(v4.new_markdown_cell, name, model_answer, grade=True, solution=True, points=points)


def task_cell(name, points, source):
    return _cell(v4.new_markdown_cell, name, source, task=True, locked=True, points=points)


def function(signature, body):
    return f"def {signature}:\n    ### BEGIN SOLUTION\n    {body}\n    ### END SOLUTION"


def notebook(*cells):
    kernel = {"display_name": "Python 3", "language": "python", "name": "python3"}
    return v4.new_notebook(cells=list(cells), metadata={"kernelspec": kernel})


def tiny_notebook():
    return notebook(
        text_cell("title", "# Problem set 1\n\nWrite `add`, which adds two numbers."),
        setup_cell("setup", "import math"),
        answer_cell("add", function("add(a, b)", "return a + b")),
        graded_cell(
            "add-test",
            2,
            "assert add(1, 2) == 3",
            # Feedback shows a hidden check's `hint=`, and never its message.
            'assert dict(ok=add(-40, 7) == -33, hint="Try negatives.")["ok"], "-40 + 7 is -33"',
        ),
        text_cell("mean-text", "Write `mean`, the arithmetic mean of a list."),
        answer_cell("mean", function("mean(values)", "return sum(values) / len(values)")),
        graded_cell(
            "mean-test",
            3,
            "assert math.isclose(mean([1, 2]), 1.5)",
            "assert math.isclose(mean([17, 19, 24]), 20)",
        ),
        text_cell("why-text", "Why does `mean` not depend on the order of the list?"),
        written_cell("why", 4, "Addition commutes. Two marks for saying so, two for an example."),
    )


def second_notebook():
    """A second part, worth 1 point, for assignments of several notebooks."""
    return notebook(
        text_cell("title", "# Part two\n\nWrite `double`."),
        answer_cell("double", function("double(x)", "return 2 * x")),
        graded_cell("double-test", 1, "assert double(2) == 4", "assert double(21) == 42"),
    )


def write(path, nb):
    """Save a notebook as it is, valid or not."""
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(v4.writes(nb), encoding="utf-8")
    return path


def read(path):
    return nbformat.read(path, as_version=4)


def cell_named(nb, name):
    return next(cell for cell in nb.cells if cell.get("id") == name)


def tiny_course(root, *, assignment="ps1", config="", **notebooks):
    """A course with one assignment: `hw1`, or the notebooks given by name."""
    for name, nb in (notebooks or {"hw1": tiny_notebook()}).items():
        write(root / "source" / assignment / f"{name}.ipynb", nb)
    (root / "nbgrader_config.py").write_text(f"c = get_config()\n{config}\n")
    return Course.open(root)


def released_course(root, **options):
    """A tiny course as a fresh clone has it: with release/, and without a gradebook."""
    course = tiny_course(root, **options)
    for name in course.assignments():
        write_release(course, generate(course, name), Outputs(course, releasing=True))
    return course


def records(course, assignment="ps1"):
    with open_gradebook(course) as gradebook:
        return load_records(gradebook, assignment)


def answered(course, name="hw1", assignment="ps1", **answers):
    """The released notebook, with answers typed into the cells named."""
    nb = read(course.release(assignment) / f"{name}.ipynb")
    for cell, source in answers.items():
        cell_named(nb, cell).source = source
    return nb


def submit(course, student, nb, *, name="hw1.ipynb", assignment="ps1", timestamp=None):
    folder = course.submitted(assignment, student)
    path = write(folder / name, nb)
    if timestamp:
        (folder / "timestamp.txt").write_text(timestamp)
    return path


def graphgrade(course, *arguments, status=0):
    """Run a command in this process, check its exit status and return what it printed."""
    with contextlib.chdir(course.root):
        result = CliRunner().invoke(
            app, [str(a) for a in arguments], catch_exceptions=False, env={"COLUMNS": "300"}
        )
    assert result.exit_code in (status if isinstance(status, tuple) else [status]), result.output
    return result.output


def activated():
    """The environment of a shell in which this Python's virtual environment is active."""
    return {**os.environ, "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}"}


def run(root, *command, status=0):
    """Run `nbgrader ...` or `graphgrade ...` as its own process and return what it printed."""
    done = subprocess.run(
        command,
        cwd=root,
        env=activated(),
        stdout=subprocess.PIPE,
        stderr=subprocess.STDOUT,
        text=True,
    )
    assert done.returncode == status, done.stdout
    return done.stdout


def scores(course, assignment="ps1"):
    """Each student's total in the gradebook, before late penalties."""
    with open_gradebook(course) as gradebook:
        return {s.student_id: s.score for s in gradebook.assignment_submissions(assignment)}


def marks(course, assignment="ps1"):
    """Every automatic score, by (student, notebook, cell)."""
    with open_gradebook(course) as gradebook:
        return {
            (submission.student_id, nb.name, grade.name): grade.auto_score
            for submission in gradebook.assignment_submissions(assignment)
            for nb in submission.notebooks
            for grade in nb.grades
        }


def mark_by_hand(course, student, cell, score, comment=None, *, name="hw1", assignment="ps1"):
    """Do what Formgrader does when a marker types a score and a comment."""
    with open_gradebook(course) as gradebook:
        grade = gradebook.find_grade(cell, name, assignment, student)
        grade.manual_score, grade.needs_manual_grade = score, False
        if comment:
            gradebook.find_comment(cell, name, assignment, student).manual_comment = comment
        gradebook.db.commit()


def snapshot(root):
    """Every file below `root`, to show that a command changed nothing."""
    return {path: path.read_bytes() for path in root.rglob("*") if path.is_file()}
