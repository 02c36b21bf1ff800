"""Finds an assignment's notebooks among a student's files, whatever they are called."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from nbformat import NotebookNode
from rapidfuzz import fuzz

from graphgrade.assignment.cells import grade_id
from graphgrade.assignment.template import Slot, Template
from graphgrade.assignment.text import defined_names, tidy
from graphgrade.errors import GraphgradeError
from graphgrade.files import is_notebook
from graphgrade.repair._reading import read_notebook
from graphgrade.repair._unread import Copy, unread_work

# Shares of the instructor's cells found in a notebook.
CERTAIN = 0.8  # It is this notebook, even if the course has one that is closer still.
LIKELY = 0.6  # It is this notebook, under any name.
PLAUSIBLE = 0.25  # It is, provided that an answer or a test is among the cells found.

NOTEBOOK_START = re.compile(
    rb'\W{0,3}\s*\{\s*"(cells|nbformat|metadata)".{0,20000}?"cell_type"', re.S
)
UNRELATED = "is not a notebook of this assignment"


@dataclass
class Located:
    found: dict[str, tuple[str, NotebookNode]] = field(default_factory=dict)
    """By notebook name: the path of the file chosen, and its contents."""
    notes: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)


def locate(
    files: Mapping[str, bytes], templates: Sequence[Template], others: Sequence[Template] = ()
) -> Located:
    """Choose a file for each template, and name every other file that could be the work.

    `others` are the course's other notebooks.
    """
    located = Located()
    files = {path: files[path] for path in sorted(files) if not _is_clutter(path)}
    copies: dict[str, list[Copy]] = defaultdict(list)
    rest, code, remarks = dict(files), {}, {}
    for path, data in files.items():
        if not is_notebook(path) and not NOTEBOOK_START.match(data):
            continue
        try:
            candidate = _Candidate(path, read_notebook(data))
        except GraphgradeError as error:
            remarks[path] = f"{path} cannot be read: {error}"
            # A broken notebook may be a later attempt than the one that is graded.
            if _is_broken_work(path, data, templates):
                located.problems.append(remarks.pop(path))
                del rest[path]
            continue
        template = max(templates, key=candidate.fit)
        if objection := candidate.objection(template, others):
            remarks[path] = f"{path} {objection}"
            cells = candidate.notebook.cells if objection == UNRELATED else []
            code[path] = "\n".join(cell.source for cell in cells if cell.cell_type == "code")
        else:
            copies[template.name].append(Copy(path, candidate.notebook, template))
            del rest[path]

    graded = [_choose(copies[t.name], located) for t in templates if copies[t.name]]
    located.found = {copy.template.name: (copy.path, copy.notebook) for copy in graded}
    missing = [t.name for t in templates if t.has_marks and not copies[t.name]]
    located.problems[:0] = [f"{n} is not graded: no usable notebook was found" for n in missing]
    (located.problems if missing else located.notes).extend(remarks.values())
    located.problems += unread_work([c for c in graded if c.template.has_marks], rest, code)
    return located


def _is_clutter(path: str) -> bool:
    """What editors and Windows leave behind: hidden files and folders, backups and labels."""
    is_hidden = any(part[0] == "." for part in PurePosixPath(path).parts)
    return is_hidden or path.endswith(("~", "Zone.Identifier", "desktop.ini"))


def _is_broken_work(path: str, data: bytes, templates: Sequence[Template]) -> bool:
    name = path.lower()
    if NOTEBOOK_START.match(data) or name.endswith(".ipynb") and data.strip():
        return True
    is_named = any(_named_after(path, template) for template in templates)
    return is_named and name.endswith((".ipynb", ".txt", ".json"))


class _Candidate:
    def __init__(self, path: str, notebook: NotebookNode) -> None:
        self.path = path
        self.notebook = notebook
        self.texts = {tidy(cell.source) for cell in notebook.cells} - {""}
        self.names = defined_names("\n".join(self.texts))

    def has(self, slot: Slot) -> bool:
        if slot.is_answer:
            return bool(slot.names & self.names)
        return bool(slot.texts & self.texts)

    def share(self, slots: list[Slot]) -> float:
        return sum(map(self.has, slots)) / max(len(slots), 1)

    def likeness(self, template: Template) -> float:
        """Ids are no evidence here: many assignments have a cell called `q1`."""
        return self.share([slot for slot in template.slots if slot.names or not slot.is_answer])

    def fit(self, template: Template) -> tuple[float, float]:
        likeness = self.likeness(template)
        # Between notebooks that are about as likely, the file's name decides.
        bonus = PLAUSIBLE if _named_after(self.path, template) else 0
        return likeness + bonus, fuzz.ratio(PurePosixPath(self.path).stem, template.name)

    def objection(self, template: Template, others: Sequence[Template]) -> str | None:
        """Why this file is not the template's notebook, if it is not."""
        likeness = self.likeness(template)
        if likeness >= CERTAIN:
            return None
        closest = max(others, key=self.likeness, default=None)
        if closest and self.likeness(closest) > max(likeness, PLAUSIBLE):
            return f"is {closest.name}, which belongs to another assignment"
        answers = self.share([slot for slot in template.slots if slot.names])
        has_work = answers > 0 or any(self.has(slot) for slot in template.slots if slot.is_test)
        if likeness >= LIKELY or has_work and max(likeness, answers) >= PLAUSIBLE:
            return None
        if _named_after(self.path, template):
            ids = {slot.grade_id for slot in template.slots if slot.is_answer or slot.is_marked}
            has_ids = any(grade_id(cell) in ids for cell in self.notebook.cells)
            emptied = self.texts <= {text for slot in template.slots for text in slot.texts}
            if has_work or has_ids or emptied:
                return None
        return UNRELATED


def _named_after(path: str, template: Template) -> bool:
    return template.name.casefold() in PurePosixPath(path).name.casefold()


def _choose(copies: list[Copy], located: Located) -> Copy:
    """The one with the most answers; then the one with the right name; then the highest number.

    File dates do not tell which is the latest work, since opening a notebook can save it.
    """
    name = copies[0].template.name

    def rank(copy: Copy) -> tuple[int, bool, bool, list[int]]:
        numbers = [int(number) for number in re.findall(r"\d+", copy.path)]
        return copy.answered, bool(copy.work), copy.path == f"{name}.ipynb", numbers

    chosen = max(copies, key=rank) if len(copies) > 1 else copies[0]
    if passed_over := [copy for copy in copies if copy is not chosen]:
        paths = ", ".join(copy.path for copy in passed_over)
        located.notes.append(f"graded {chosen.path} as {name}, not {paths}")
    elif chosen.path != f"{name}.ipynb":
        located.notes.append(f"graded {chosen.path} as {name}")
    located.problems += [
        f"{copy.path} is not graded, but holds other work than {chosen.path}: "
        "keep only the one that should count"
        for copy in passed_over
        if chosen.template.has_marks and copy.work and copy.work != chosen.work
    ]
    return chosen
