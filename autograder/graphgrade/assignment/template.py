"""The instructor's notebook, as the pattern that a submission is held against."""

from dataclasses import dataclass

from nbformat import NotebookNode

from graphgrade.assignment import cells
from graphgrade.assignment.text import declared_names, defined_names, tidy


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
    is_test: bool

    @property
    def is_manual(self) -> bool:
        return self.is_marked and not self.is_test

    def untouched(self, cell: NotebookNode) -> bool:
        return tidy(cell.source) in self.texts

    def unanswered(self, cell: NotebookNode) -> bool:
        return not cell.source.strip() or self.untouched(cell)


class Template:
    """The three forms of one notebook, which have the same cells in the same order.

    `released` is what students get, `with_hidden_tests` adds those, and `solved` adds the model
    answers too. A student has only the first, which then stands for all three.
    """

    def __init__(
        self,
        name: str,
        released: NotebookNode,
        with_hidden_tests: NotebookNode | None = None,
        solved: NotebookNode | None = None,
    ) -> None:
        self.name = name
        self.released = released
        self.with_hidden_tests = with_hidden_tests or released
        self.solved = solved or self.with_hidden_tests
        forms = zip(released.cells, self.with_hidden_tests.cells, self.solved.cells, strict=True)
        self.slots = [_slot(*cells) for cells in forms]

    @property
    def answers(self) -> int:
        return sum(slot.is_answer for slot in self.slots)

    @property
    def has_tests(self) -> bool:
        return any(slot.is_test for slot in self.slots)

    @property
    def has_marks(self) -> bool:
        return any(slot.is_marked for slot in self.slots)


def _slot(released: NotebookNode, graded: NotebookNode, solved: NotebookNode) -> Slot:
    is_answer, is_locked = cells.is_answer(graded), cells.is_locked(graded)
    names: set[str] = set()
    if is_answer and graded.cell_type == "code":
        names = (
            declared_names(released.source)
            or defined_names(released.source)
            or defined_names(solved.source)
        )
    return Slot(
        cell=graded,
        texts=frozenset({tidy(released.source), tidy(graded.source)}),
        names=frozenset(names),
        grade_id=cells.grade_id(graded) if is_answer or is_locked else None,
        is_answer=is_answer,
        is_locked=is_locked,
        is_marked=cells.is_marked(graded),
        is_test=cells.is_test(graded),
    )
