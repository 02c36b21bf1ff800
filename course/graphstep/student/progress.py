"""How far a student has come, read from their saved notebooks without running anything."""

import json
import os
from dataclasses import dataclass
from html import escape
from pathlib import Path
from urllib.parse import quote

from graphgrade.repair import repair
from graphstep.student import _history, _release
from graphstep.student._copies import Copies
from graphstep.student._finding import Work, find_in
from graphstep.student._folder import CourseFolder, StudentError
from graphstep.student.checking import being_graded, exercise_of

COLUMNS = ("Notebook", "", "So far", "Last check")


@dataclass(frozen=True)
class Row:
    name: str
    path: Path | None = None
    share: float = 0
    so_far: str = "missing or unreadable"
    last_check: str = ""


@dataclass(frozen=True, repr=False)
class Progress:
    rows: list[Row]

    def __repr__(self) -> str:
        lines = (f"{row.name:<36}{row.so_far:<28}{row.last_check}" for row in self.rows)
        return "\n".join(line.rstrip() for line in lines)

    def _repr_html_(self) -> str:
        rows = [_html_row("th", *COLUMNS)]
        for row in self.rows:
            name = escape(row.name)
            if row.path:
                link = quote(Path(os.path.relpath(row.path)).as_posix())
                name = f'<a href="{link}">{name}</a>'
            rows.append(_html_row("td", name, _bar(row.share), row.so_far, row.last_check))
        return f"<table>{''.join(rows)}</table>" if self.rows else ""


def progress() -> Progress:
    """A table of the course's notebooks, with what is written and what passed its last check."""
    if being_graded():
        return Progress([])
    course = CourseFolder.default()
    if not course.root.is_dir():
        raise StudentError("There is no course folder here. `graphstep init` makes one.")
    rows, copies = [], Copies(course)
    for assignment in _release.assignments():
        folder = copies.folder_of(assignment)
        found = {work.template.name: work for work in find_in(folder, assignment).work}
        for original in _release.notebooks(assignment):
            name, work = f"{assignment}/{original.stem}", found.get(original.stem)
            rows.append(_row(name, work) if work else Row(name))
    links = _release.LINK.findall(_release.FRONT_PAGE.read_text(encoding="utf-8"))
    path = [target.removesuffix(".ipynb") for _, target in links]
    return Progress(sorted(rows, key=lambda row: [*path, row.name].index(row.name)))


def _row(name: str, work: Work) -> Row:
    slots = work.template.slots
    if not work.template.has_marks:
        cells = json.loads(work.path.read_bytes())["cells"]
        ran = [
            c.get("execution_count") for c in cells if c["cell_type"] == "code" and c.get("source")
        ]
        done = sum(count is not None for count in ran)
        return Row(name, work.path, done / max(len(ran), 1), f"{done} of {len(ran)} cells run")
    answers = work.template.answers
    done = answers - len(repair(work.notebook, work.template).unanswered)
    last_check = "not checked yet"
    if last := _history.load(work):
        exercises = {exercise_of(slot.grade_id or "") for slot in slots if slot.is_test}
        last_check = f"{last.passing} of {len(exercises)} exercises pass"
        last_check += ", edited since" if last.edited_since else ""
    written = f"{done} of {answers} answers written"
    return Row(name, work.path, done / max(answers, 1), written, last_check)


def _html_row(tag: str, *cells: str) -> str:
    return "<tr>" + "".join(f'<{tag} style="text-align:left">{c}</{tag}>' for c in cells) + "</tr>"


def _bar(share: float) -> str:
    """In plain styles, which survive the cleaning of a notebook that is not trusted."""
    return (
        '<div style="width:120px;height:8px;background-color:rgba(128,128,128,0.25)">'
        f'<div style="width:{share:.0%};height:8px;background-color:#0072b2"></div></div>'
    )
