"""Works out which of the instructor's cells each submitted cell is.

The strongest evidence is used first: nbgrader's id, the cell's id, its exact text, the names
that it defines, nearly the same text, and last its place between cells that are already known.
"""

from collections import Counter
from collections.abc import Callable, Sequence
from itertools import pairwise

from nbformat import NotebookNode
from rapidfuzz import fuzz

from graphgrade.assignment.cells import grade_id
from graphgrade.assignment.template import Slot, Template
from graphgrade.assignment.text import declared_names, defined_names, tidy

Matches = dict[int, list[int]]
"""For the index of an instructor's cell, the indexes of the submitted cells that stand for it."""

SIMILAR = 85
"""The share of its text, in percent, that an edited cell keeps."""


def match_cells(cells: Sequence[NotebookNode], template: Template) -> Matches:
    """Cells that the student added appear nowhere in the result; copied cells appear together."""
    matcher = _Matcher(cells, template.slots)
    matcher.by_id()
    identified = set(matcher.matches)
    if len(identified) < len(template.slots):
        matcher.by_text()
        matcher.by_names(skip=identified)
        matcher.by_place(_similar)
        matcher.by_place(_could_answer)
    return {slot: sorted(found) for slot, found in sorted(matcher.matches.items())}


def in_order(matches: Matches, slots: Sequence[Slot]) -> dict[int, int]:
    """The most cells that stand in the instructor's order, as slot -> position. The rest moved.

    One answer outweighs all other cells, so that it is a test that counts as having moved past
    an answer, and the student's own cells keep their place beside that answer.
    """
    pairs = sorted((position, slot) for slot, found in matches.items() for position in found)
    if all(earlier[1] < later[1] for earlier, later in pairwise(pairs)):
        return {slot: position for position, slot in pairs}
    chains: dict[int, tuple[int, dict[int, int]]] = {-1: (0, {})}
    for position, slot in pairs:
        weight, chain = max((c for end, c in chains.items() if end < slot), key=lambda c: c[0])
        weight += len(slots) if slots[slot].is_answer else 1
        if slot not in chains or weight >= chains[slot][0]:
            chains[slot] = (weight, {**chain, slot: position})
    return max(chains.values(), key=lambda c: c[0])[1]


class _Matcher:
    def __init__(self, cells: Sequence[NotebookNode], slots: list[Slot]) -> None:
        self.cells = cells
        self.slots = slots
        self.matches: Matches = {}
        self.free = dict(enumerate(cells))

    def claim(self, slot: int, position: int) -> None:
        self.matches.setdefault(slot, []).append(position)
        del self.free[position]

    def by_id(self) -> None:
        by_grade_id = {s.grade_id: i for i, s in enumerate(self.slots) if s.grade_id}
        by_cell_id = {s.cell.id: i for i, s in enumerate(self.slots) if "id" in s.cell}
        for position, cell in list(self.free.items()):
            slot = by_grade_id.get(grade_id(cell) or "", by_cell_id.get(cell.get("id")))
            if slot is not None:
                self.claim(slot, position)

    def by_text(self) -> None:
        """A text that the template has twice, such as a bare stub, is left to `by_place`."""
        uses = Counter(text for slot in self.slots for text in slot.texts)
        owner = {
            t: i for i, slot in enumerate(self.slots) for t in slot.texts if t and uses[t] == 1
        }
        for position, cell in list(self.free.items()):
            slot = owner.get(tidy(cell.source))
            # A second copy of an unlocked cell is the student's own, to run where it stands.
            if slot is not None and (self.slots[slot].grade_id or slot not in self.matches):
                self.claim(slot, position)

    def by_names(self, skip: set[int]) -> None:
        defined = {
            position: (defined_names if cell.cell_type == "code" else declared_names)(cell.source)
            for position, cell in self.free.items()
        }
        for index, slot in enumerate(self.slots):
            found = self.matches.get(index, [])
            answered = not all(slot.untouched(self.cells[position]) for position in found)
            if index in skip or answered or not slot.names:
                continue
            gap = self.gap(index)
            # A variable's name is too common to identify a cell outside the answer's own place.
            anywhere = bool(declared_names(slot.cell.source))
            ranked = [
                (cell.cell_type == "code", position in gap, shared, position)
                for position, cell in self.free.items()
                if (shared := len(defined[position] & slot.names)) and (anywhere or position in gap)
            ]
            if ranked:
                self.claim(index, max(ranked, key=lambda rank: rank[:-1])[-1])

    def by_place(self, fits: Callable[[Slot, NotebookNode], bool]) -> None:
        for index, slot in enumerate(self.slots):
            if index not in self.matches and self.free:
                fitting = (
                    p for p in self.gap(index) if p in self.free and fits(slot, self.free[p])
                )
                if (position := next(fitting, None)) is not None:
                    self.claim(index, position)

    def gap(self, index: int) -> range:
        """The positions between the nearest known cells on either side of a slot."""
        anchors = in_order(self.matches, self.slots)
        start = max((p + 1 for slot, p in anchors.items() if slot < index), default=0)
        stop = min((p for slot, p in anchors.items() if slot > index), default=len(self.cells))
        return range(start, stop)


def _similar(slot: Slot, cell: NotebookNode) -> bool:
    """Answers are left out: one stub is like the next, whichever question it belongs to."""
    source = tidy(cell.source)
    return not slot.is_answer and any(
        fuzz.ratio(source, text, score_cutoff=SIMILAR) for text in slot.texts
    )


def _could_answer(slot: Slot, cell: NotebookNode) -> bool:
    return slot.is_answer and cell.cell_type == slot.cell.cell_type and bool(cell.source.strip())
