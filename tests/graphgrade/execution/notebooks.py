"""Build small jobs for the runner's tests."""

import textwrap

from nbformat import v4

from graphgrade.execution import Job, Limits


def _cell(source, **nbgrader):
    metadata = {"nbgrader": nbgrader} if nbgrader else {}
    return v4.new_code_cell(textwrap.dedent(source).strip("\n"), metadata=metadata)


def plain(source):
    return _cell(source)


def given(source):
    return _cell(source, locked=True, grade_id="given")


def answer(source):
    return _cell(source, solution=True, grade_id="answer")


def check(source, points=1):
    return _cell(source, grade=True, locked=True, points=points)


def job(*cells, model="", key="student-01", instructor_files=None, student_files=None, **limits):
    """A job whose instructor's copy has the same given cells and tests, and `model` as answer."""
    for number, cell in enumerate(c for c in cells if c.metadata.get("nbgrader", {}).get("grade")):
        cell.metadata.nbgrader.grade_id = f"test-{number + 1}"
    kept = [c for c in cells if not c.metadata.get("nbgrader", {}).get("solution")]
    notebook, solved = v4.new_notebook(), v4.new_notebook()
    notebook.cells, solved.cells = list(cells), [answer(model), *kept]
    return Job(key, notebook, solved, instructor_files or {}, student_files or {}, Limits(**limits))


def scores(outcome):
    assert outcome.error is None
    return [result.score for result in outcome.tests.values()]


def shown(outcome):
    """All the text in a notebook's outputs."""
    return "\n".join(
        output.get("text") or "\n".join(output.get("traceback", [])) or str(output.get("data"))
        for cell in outcome.notebook.cells
        for output in cell.get("outputs", [])
    )
