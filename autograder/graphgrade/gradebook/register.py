"""Brings the gradebook's picture of an assignment up to date, keeping every mark and comment.

nbgrader's `SaveCells` refuses any added or removed cell once there are submissions.
"""

import json
from dataclasses import dataclass

from nbformat import NotebookNode
from nbgrader import api, utils
from sqlalchemy import select

from graphgrade.assignment.generate import Assignment
from graphgrade.assignment.template import Template
from graphgrade.errors import GraphgradeError


@dataclass(frozen=True)
class Layout:
    """The cells for which each submission has a grade or a comment: names by row id."""

    name: str
    grades: dict[str, str]
    comments: dict[str, str]


def register(gradebook: api.Gradebook, *assignments: Assignment) -> dict[str, Layout]:
    """Commit all of the assignments or none. Returns their layouts by notebook id."""
    layouts: dict[str, Layout] = {}
    for assignment in assignments:
        layouts |= _register(gradebook, assignment)
    gradebook.db.commit()
    return layouts


def _register(gradebook: api.Gradebook, assignment: Assignment) -> dict[str, Layout]:
    db = gradebook.db
    row = db.scalar(select(api.Assignment).filter_by(name=assignment.name))
    if row is None:
        row = api.Assignment(assignment.name, course_id=gradebook.course_id)
        db.add(row)
    before = _layouts(row)
    obsolete = {notebook.name: notebook for notebook in row.notebooks}
    for template in assignment.notebooks:
        notebook = obsolete.pop(template.name, None)
        if notebook is None:
            notebook = api.Notebook(name=template.name)
            row.notebooks.append(notebook)
        notebook.kernelspec = json.dumps(template.with_hidden_tests.metadata.get("kernelspec", {}))
        _update_cells(gradebook, notebook, template)
    for notebook in obsolete.values():
        _update_cells(gradebook, notebook, None)
        for doomed in [*notebook.submissions, notebook]:
            db.delete(doomed)
    db.flush()
    db.expire_all()
    layouts = _layouts(row)
    if layouts != before:
        for submission in row.submissions:
            add_missing_rows(submission, layouts)
    return layouts


def add_missing_rows(submission: api.SubmittedAssignment, layouts: dict[str, Layout]) -> None:
    present = {notebook.notebook_id: notebook for notebook in submission.notebooks}
    for notebook_id, layout in layouts.items():
        notebook = present.get(notebook_id)
        if notebook is None:
            notebook = api.SubmittedNotebook(notebook_id=notebook_id)
            submission.notebooks.append(notebook)
        for rows, kind, cells in [
            (notebook.grades, api.Grade, layout.grades),
            (notebook.comments, api.Comment, layout.comments),
        ]:
            known = {row.cell_id for row in rows}
            rows.extend(kind(cell_id=cell_id) for cell_id in cells if cell_id not in known)


def _layouts(assignment: api.Assignment) -> dict[str, Layout]:
    return {
        notebook.id: Layout(
            notebook.name,
            grades={cell.id: cell.name for cell in notebook.grade_cells + notebook.task_cells},
            comments={cell.id: cell.name for cell in notebook.solution_cells + notebook.task_cells},
        )
        for notebook in assignment.notebooks
    }


def _columns(cell: NotebookNode) -> dict[type, dict[str, object]]:
    """The rows that nbgrader keeps for one cell, by table."""
    metadata = cell.metadata.get("nbgrader", {})
    rows: dict[type, dict[str, object]] = {}
    for kind, flag in [(api.GradeCell, "grade"), (api.TaskCell, "task")]:
        if metadata.get(flag):
            rows[kind] = {"max_score": float(metadata["points"]), "cell_type": cell.cell_type}
    if utils.is_solution(cell):
        rows[api.SolutionCell] = {}
    if rows or utils.is_locked(cell):
        rows[api.SourceCell] = {
            "cell_type": cell.cell_type,
            "locked": utils.is_locked(cell),
            "source": cell.source,
            "checksum": metadata.get("checksum"),
        }
    return rows


def _update_cells(
    gradebook: api.Gradebook, notebook: api.Notebook, template: Template | None
) -> None:
    existing = notebook.grade_cells + notebook.task_cells + notebook.solution_cells
    obsolete = {(type(row), row.name): row for row in existing + notebook.source_cells}
    for cell in template.with_hidden_tests.cells if template else []:
        for kind, columns in _columns(cell).items():
            name = cell.metadata.nbgrader.grade_id
            if (row := obsolete.pop((kind, name), None)) is None:
                gradebook.db.add(kind(name=name, notebook=notebook, **columns))
            else:
                for column, value in columns.items():
                    setattr(row, column, value)
    for row in obsolete.values():
        grades, comments = (
            gradebook.db.scalars(select(kind).filter_by(cell_id=row.id)).all()
            for kind in (api.Grade, api.Comment)
        )
        marked = [g for g in grades if g.manual_score is not None or g.extra_credit]
        marked += [comment for comment in comments if comment.manual_comment]
        if marked:
            raise GraphgradeError(
                f"{notebook.name}/{row.name} is no longer in the source, but has manual marks or "
                f"comments (for {marked[0].student.id}, among any others). Put the cell back under "
                "that id, or clear them in Formgrader first."
            )
        for doomed in [*grades, *comments, row]:
            gradebook.db.delete(doomed)
