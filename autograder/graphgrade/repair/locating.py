"""Finds an assignment's notebooks among a student's files, whatever they are called."""

import re
from collections import defaultdict
from collections.abc import Mapping, Sequence
from dataclasses import dataclass, field
from pathlib import PurePosixPath

from nbformat import NotebookNode
from rapidfuzz import fuzz

from graphgrade.errors import GraphgradeError
from graphgrade.repair.matching import match_cells
from graphgrade.repair.reading import read_notebook
from graphgrade.repair.template import Slot, Template, grade_id
from graphgrade.repair.text import defined_names, tidy

# Shares of the instructor's cells found in a notebook.
CERTAIN = 0.8  # It is this notebook, even if the course has one that is closer still.
LIKELY = 0.6  # It is this notebook, under any name.
PLAUSIBLE = 0.25  # It is, provided that an answer or a test is among the cells found.


@dataclass
class Located:
    found: dict[str, tuple[str, NotebookNode]] = field(default_factory=dict)
    """By notebook name: the path of the file chosen, and its contents."""
    notes: list[str] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)


def is_notebook(path: str) -> bool:
    """Browsers save `hw1.ipynb.txt`; macOS puts a `._hw1.ipynb` beside each file in a zip."""
    name = PurePosixPath(path).name.lower()
    return ".ipynb" in name and not name.startswith("._")


def locate(
    files: Mapping[str, bytes], templates: Sequence[Template], others: Sequence[Template] = ()
) -> Located:
    """Choose a file for each template. `others` are the course's other notebooks."""
    located = Located()
    candidates: dict[str, list[_Candidate]] = defaultdict(list)
    unreadable, foreign = {}, {}
    for path in sorted(filter(is_notebook, files)):
        try:
            candidate = _Candidate(path, read_notebook(files[path]))
        except GraphgradeError as error:
            unreadable[path] = f"{path} cannot be read: {error}"
            continue
        template = max(templates, key=candidate.fit)
        if objection := candidate.objection(template, others):
            foreign[path] = f"{path} {objection}"
        else:
            candidates[template.name].append(candidate)

    for template in templates:
        if rivals := candidates[template.name]:
            chosen = _choose(rivals, template, located.notes)
            located.found[template.name] = (chosen.path, chosen.notebook)
        elif template.has_marks:
            located.problems.append(f"{template.name} is not graded: no usable notebook was found")

    incomplete = bool(located.problems)
    for path, message in (unreadable | foreign).items():
        # A broken file with the right name may be a later attempt than the one that was graded.
        broken = path in unreadable and path.lower().endswith((".ipynb", ".txt", ".json"))
        doubtful = broken and any(_named_after(path, template) for template in templates)
        (located.problems if incomplete or doubtful else located.notes).append(message)
    return located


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
        return "is not a notebook of this assignment"

    def answers(self, template: Template) -> int:
        return sum(
            any(not template.slots[index].unanswered(self.notebook.cells[p]) for p in found)
            for index, found in match_cells(self.notebook.cells, template).items()
            if template.slots[index].is_answer
        )


def _named_after(path: str, template: Template) -> bool:
    return template.name.casefold() in PurePosixPath(path).name.casefold()


def _choose(candidates: list[_Candidate], template: Template, notes: list[str]) -> _Candidate:
    """The one with the most answers; then the one with the right name; then the highest number."""
    expected = f"{template.name}.ipynb"

    def rank(candidate: _Candidate) -> tuple[int, bool, list[int]]:
        numbers = [int(number) for number in re.findall(r"\d+", candidate.path)]
        return candidate.answers(template), candidate.path == expected, numbers

    chosen = max(candidates, key=rank) if len(candidates) > 1 else candidates[0]
    if passed_over := [c.path for c in candidates if c is not chosen]:
        notes.append(f"graded {chosen.path} as {template.name}, not {', '.join(passed_over)}")
    elif chosen.path != expected:
        notes.append(f"graded {chosen.path} as {template.name}")
    return chosen
