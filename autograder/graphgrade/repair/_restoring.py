"""Rebuilds a submission: the instructor's cells in their places, around the student's work."""

import ast
from collections import defaultdict
from dataclasses import dataclass
from functools import lru_cache

from nbformat import NotebookNode, from_dict

from graphgrade.assignment.cells import grade_id
from graphgrade.assignment.source import UNPARSABLE, parse
from graphgrade.assignment.template import Slot, Template
from graphgrade.assignment.text import (
    declared_names,
    defined_names,
    imported_names,
    listed,
    tidy,
    words,
)
from graphgrade.repair._matching import in_order, match_cells
from graphgrade.repair._reading import new_cell

MAX_PARSED = 100_000
"""Characters of an edited cell that are searched for the student's own definitions."""
KEPT = (ast.Import, ast.ImportFrom, ast.FunctionDef, ast.ClassDef)


@dataclass(frozen=True)
class Repaired:
    notebook: NotebookNode
    notes: list[str]
    """One line for each kind of repair; empty for an undamaged notebook."""
    unanswered: set[str]
    """The grade ids of the answers that were left blank."""
    no_response: set[str]
    """Those of them that the student cannot have written anywhere else, so no marker need look."""


def repair(submitted: NotebookNode, template: Template) -> Repaired:
    """Only cell text and attachments come from `submitted`; all metadata is the instructor's."""
    return _Restorer(submitted.cells, template).rebuild()


@dataclass
class _Placed:
    cell: NotebookNode
    place: float
    """The index of the instructor's cell that this one is, or that it follows."""
    position: int
    """Where it stood in the submission, or -1."""
    slot: Slot | None = None

    @property
    def is_own(self) -> bool:
        """Definitions saved from a read-only cell may be those of an earlier release."""
        return self.slot is None and self.position >= 0 and bool(self.cell.source.strip())

    @property
    def is_edited_question(self) -> bool:
        slot = self.slot
        return slot is not None and not slot.is_answer and not slot.unanswered(self.cell)


class _Restorer:
    def __init__(self, cells: list[NotebookNode], template: Template) -> None:
        self.cells = cells
        self.template = template
        self.repairs: dict[str, list[str]] = defaultdict(list)
        self.dropped: set[int] = set()
        self.missing: set[str | None] = set()

    def note(self, what: str, slot: Slot) -> None:
        if slot.grade_id:
            self.repairs[what].append(slot.grade_id)

    def rebuild(self) -> Repaired:
        slots = self.template.slots
        matches = {
            index: self.sift_copies(slots[index], found)
            for index, found in match_cells(self.cells, self.template).items()
        }
        anchors = in_order(matches, slots)
        placed = []
        for index, slot in enumerate(slots):
            if index in matches:
                if index not in anchors:
                    self.note("moved, put back", slot)
                position = anchors.get(index, matches[index][-1])
                if slot.is_locked:
                    self.dropped.update(matches[index])
                placed += self.restore(index, position)
            elif slot.grade_id:
                placed.append(_Placed(self.replace_missing(slot), index, -1, slot))
        placed += self.own_cells(anchors, taken={item.position for item in placed} | self.dropped)
        if len(anchors) < len(matches):
            _keep_dependencies_first(placed)
        placed.sort(key=lambda item: (item.place, item.position))
        unanswered = self.unanswered(placed)
        return Repaired(
            notebook=self.notebook(placed),
            notes=[f"{what}: {listed(names)}" for what, names in self.repairs.items()],
            unanswered=unanswered,
            no_response=unanswered - _maybe_elsewhere(placed),
        )

    def sift_copies(self, slot: Slot, found: list[int]) -> list[int]:
        """The copies that may be the real cell. Others are dropped, or become the student's own."""
        if len(found) == 1:
            return found
        self.note("copied", slot)
        if slot.is_answer:
            written = [p for p in found if not slot.unanswered(self.cells[p])]
            # A leftover stub would undo the answer that was written in its copy.
            self.dropped.update(set(found) - set(written))
            return written or found
        return [p for p in found if slot.untouched(self.cells[p])] or found[:1]

    def restore(self, index: int, position: int) -> list[_Placed]:
        slot, theirs = self.template.slots[index], self.cells[position]
        if grade_id(theirs) != slot.grade_id:
            self.note("metadata lost, recognised", slot)
        if theirs.cell_type != slot.cell.cell_type:
            self.note("cell type changed, put back", slot)
        if slot.is_answer:
            cell = _copy(theirs, slot.cell.cell_type, slot.cell.metadata)
        elif slot.is_locked:
            cell = _copy(slot.cell, slot.cell.cell_type, slot.cell.metadata)
        else:
            # A `skip-execution` tag of the instructor's holds only for the cell as they wrote it.
            metadata = slot.cell.metadata if slot.untouched(theirs) else {}
            cell = _copy(theirs, theirs.cell_type, metadata)
        placed = [_Placed(cell, index, position, slot)]
        if slot.is_locked and not slot.untouched(theirs):
            self.note("differs from the instructor's cell, restored", slot)
            if cell.cell_type == "code" and (added := _added_definitions(theirs.source, slot)):
                placed.append(_Placed(new_cell("code", added, {}), index - 0.5, -1))
            elif cell.cell_type != "code" and (added := _added_text(theirs.source, slot)):
                placed.append(_Placed(new_cell("markdown", added, {}), index, position))
        return placed

    def replace_missing(self, slot: Slot) -> NotebookNode:
        cell = _copy(slot.cell, slot.cell.cell_type, slot.cell.metadata)
        if slot.is_locked:
            self.note("missing, restored", slot)
        elif any(slot.names & defined_names(c.source) for c in self.cells if c.cell_type == "code"):
            self.note("answered in another cell", slot)
            cell.source = "# This answer is written in another cell."
        else:
            self.note("answer cell missing", slot)
            self.missing.add(slot.grade_id)
        return cell

    def own_cells(self, anchors: dict[int, int], taken: set[int]) -> list[_Placed]:
        """Each of the student's own cells stays behind the cell that it followed."""
        places = {position: index for index, position in anchors.items()}
        own, place = [], -1
        for position, cell in enumerate(self.cells):
            place = places.get(position, place)
            if position not in taken:
                own.append(_Placed(_copy(cell, cell.cell_type, {}), place, position))
        return own

    def unanswered(self, placed: list[_Placed]) -> set[str]:
        """A blank answer is not counted as one if the student may have written it beside it."""
        blank = set()
        added = (p.cell.source for p in placed if not p.slot and p.position < 0)
        saved = declared_names("\n".join(added))
        for index, item in enumerate(placed):
            slot = item.slot
            if slot and slot.grade_id and slot.is_answer and slot.unanswered(item.cell):
                if slot.grade_id in self.missing:
                    nearby = [p for p in placed if p.cell.cell_type == item.cell.cell_type]
                else:
                    nearby = placed[max(index - 1, 0) : index + 2]
                above = placed[max(index - 1, 0)]
                is_prose = item.cell.cell_type == "code" and above.cell.cell_type != "code"
                in_question = above.is_edited_question and not is_prose  # Prose is never run.
                if not (in_question or slot.names & saved or any(p.is_own for p in nearby)):
                    blank.add(slot.grade_id)
        return blank

    def notebook(self, placed: list[_Placed]) -> NotebookNode:
        for number, item in enumerate(placed):
            known = item.slot.cell.get("id") if item.slot else None
            item.cell.id = known or f"submitted-cell-{number}"
        return NotebookNode(
            nbformat=4,
            nbformat_minor=5,
            metadata=from_dict(self.template.with_hidden_tests.metadata),
            cells=[item.cell for item in placed],
        )


def _copy(cell: NotebookNode, kind: str, metadata: dict) -> NotebookNode:
    copy = new_cell(kind, cell.source, metadata)
    if kind != "code" and "attachments" in cell:
        copy.attachments = from_dict(cell.attachments)
    return copy


def _maybe_elsewhere(placed: list[_Placed]) -> set[str]:
    """The written answers that may stand in some other cell.

    Text of the student's own counts anywhere. Code and edited cells count between the questions on
    either side, as students try things out, and instructors reword, all over a notebook.
    """
    anywhere = any(item.is_own and item.cell.cell_type != "code" for item in placed)
    asked = (i for i, p in enumerate(placed) if p.slot and (p.slot.is_answer or p.slot.is_manual))
    bounds = [-1, *asked, len(placed)]
    found = set()
    for before, index, after in zip(bounds, bounds[1:], bounds[2:], strict=False):
        slot, between = placed[index].slot, placed[before + 1 : after]
        nearby = any(item.is_own or item.is_edited_question for item in between)
        pictured = bool(placed[index].cell.get("attachments"))
        in_text = anywhere and placed[index].cell.cell_type != "code"
        if slot and slot.grade_id and slot.is_manual and (in_text or nearby or pictured):
            found.add(slot.grade_id)
    return found


def _added_text(source: str, slot: Slot) -> str:
    """The lines that a student typed into a read-only question, as some editors allow."""
    original = tidy(slot.cell.source)
    if len(tidy(source)) <= min(map(len, slot.texts)):
        return ""
    return "\n".join(line for line in tidy(source).split("\n") if line not in original)


def _keep_dependencies_first(placed: list[_Placed]) -> None:
    """Putting an answer back must not carry it above the student's code that it uses."""
    theirs = [
        item
        for item in sorted(placed, key=lambda item: item.position, reverse=True)
        if item.position >= 0
        and item.cell.cell_type == "code"
        and (item.slot is None or item.slot.is_answer)
    ]
    needed_by: dict[str, float] = {}
    for item in theirs:
        source = item.cell.source
        provided = defined_names(source) | imported_names(source)
        item.place = min([item.place, *(needed_by.pop(n) for n in provided if n in needed_by)])
        for name in words(source) - provided:
            needed_by[name] = min(item.place, needed_by.get(name, item.place))


def _added_definitions(source: str, slot: Slot) -> str:
    """The imports, functions and classes that a student typed into a read-only cell."""
    return "\n\n".join(d for d in _definitions(source) if d not in _definitions(slot.cell.source))


@lru_cache(maxsize=256)
def _definitions(source: str) -> list[str]:
    try:
        statements = parse(source[:MAX_PARSED]).body
        return [ast.unparse(node) for node in statements if isinstance(node, KEPT)]
    except UNPARSABLE:
        return []
