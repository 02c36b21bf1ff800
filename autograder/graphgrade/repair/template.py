"""The instructor's notebook, as the pattern that a submission is held against."""

from dataclasses import dataclass

from nbformat import NotebookNode

from graphgrade.repair.text import declared_names, defined_names, tidy


@dataclass(frozen=True)
class Slot:
    """One of the instructor's cells."""

    cell: NotebookNode
    """As it is graded: an answer is a stub, and a test has its hidden part."""
    texts: frozenset[str]
    """What the cell says in a notebook where it has not been touched."""
    names: frozenset[str]
    """What a code answer is expected to define."""
    grade_id: str | None
    is_answer: bool
    is_locked: bool
    is_marked: bool

    @property
    def is_test(self) -> bool:
        return self.is_marked and self.is_locked and self.cell.cell_type == "code"

    @property
    def is_manual(self) -> bool:
        return self.is_marked and not self.is_test

    def untouched(self, cell: NotebookNode) -> bool:
        return tidy(cell.source) in self.texts

    def unanswered(self, cell: NotebookNode) -> bool:
        return not cell.source.strip() or self.untouched(cell)


class Template:
    """The three forms of one notebook, which have the same cells in the same order.

    `released` is what students get, `master` adds the hidden tests, and `solved` the model
    answers too. A student has only the first, which then stands for all three.
    """

    def __init__(
        self,
        name: str,
        released: NotebookNode,
        master: NotebookNode | None = None,
        solved: NotebookNode | None = None,
    ) -> None:
        self.name = name
        self.released = released
        self.master = master or released
        self.solved = solved or self.master
        forms = zip(released.cells, self.master.cells, self.solved.cells, strict=True)
        self.slots = [_slot(*cells) for cells in forms]

    @property
    def has_tests(self) -> bool:
        return any(slot.is_test for slot in self.slots)

    @property
    def has_marks(self) -> bool:
        return any(slot.is_marked for slot in self.slots)


def grade_id(cell: NotebookNode) -> str | None:
    """The nbgrader id of a cell, whatever state its metadata is in."""
    metadata = cell.metadata.get("nbgrader")
    name = metadata.get("grade_id") if isinstance(metadata, dict) else None
    return name if isinstance(name, str) else None


def _slot(released: NotebookNode, master: NotebookNode, solved: NotebookNode) -> Slot:
    flags = master.metadata.get("nbgrader", {})
    is_answer = bool(flags.get("solution"))
    is_marked = bool(flags.get("grade") or flags.get("task"))
    is_locked = not is_answer and (is_marked or bool(flags.get("locked")))
    names: set[str] = set()
    if is_answer and master.cell_type == "code":
        names = (
            declared_names(released.source)
            or defined_names(released.source)
            or defined_names(solved.source)
        )
    return Slot(
        cell=master,
        texts=frozenset({tidy(released.source), tidy(master.source)}),
        names=frozenset(names),
        grade_id=grade_id(master) if is_answer or is_locked else None,
        is_answer=is_answer,
        is_locked=is_locked,
        is_marked=is_marked,
    )
