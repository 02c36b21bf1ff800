"""What the grader and a kernel say to each other.

Requests are pickled. Replies are JSON, one to a line, since they come from a process that
has run a submission.
"""

from collections.abc import Set
from dataclasses import dataclass, field
from typing import Any

from graphgrade.assignment.expectations import Expectations
from graphgrade.execution.jobs import Limits, Reason

# The most that the fork server reads as one request, in bytes.
LARGEST_REQUEST = 65536


@dataclass
class Setup:
    """The first request: the working folder's files, and what to expect of names."""

    files: dict[str, bytes]
    given_modules: set[str]
    local_modules: set[str]
    expected: Expectations
    limits: Limits
    words: Set[str] = frozenset()  # all those in the student's code, if the tests are plain
    attributes_set: Set[str] | None = frozenset()  # by that code; None if they could be any
    holds_answers: bool = False  # it will run model answers, so nothing it writes may outlive it


@dataclass
class CellRequest:
    """A request to run one cell. A kernel learns of a test only when its turn comes."""

    source: str
    instructors: bool
    characters: int
    rich_characters: int
    sends_results: bool = False  # the cell is a test's calling half
    results: list[str] | None = None  # the cell is the judging half, and must use these up


class FilesRequest:
    """A request for the files that the notebook has written. They come as `Reply.results`."""


@dataclass
class Reply:
    """What happened in a cell. `claim` is set only if an instructor's cell ran to its end."""

    outputs: list[dict[str, Any]] = field(default_factory=list)
    claim: bool | float | None = None
    reason: Reason | None = None
    failed_line: int | None = None
    output_cut: bool = False
    tried_to_install: bool = False
    went_on: bool = False
    needs_restart: bool = False
    changed: list[str] = field(default_factory=list)
    imported: list[str] = field(default_factory=list)
    results: list[str] = field(default_factory=list)

    def __post_init__(self) -> None:
        self.reason = None if self.reason is None else Reason(self.reason)
        well_formed = (
            all(type(x) is list for x in (self.outputs, self.changed, self.imported, self.results))
            and isinstance(self.claim, bool | float | None)
            and isinstance(self.failed_line, int | None)
        )
        if not well_formed:
            raise ValueError("not a kernel's reply")
