"""The steps of a run, in bounded memory. Nodes are named by their row in the graph's node order."""

from collections.abc import Callable, Hashable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import ArrayLike

from graphstep.widgets._learner import Unusable

MAX_BYTES = 48_000_000
MAX_FRAMES = 1200

# A sentence, or a line of working: (what, arithmetic, result).
Row: TypeAlias = str | tuple[str, str, str]


@dataclass(frozen=True, eq=False)
class Frame:
    """One step. Only `values` is needed: a number, or a vector, for each node."""

    values: np.ndarray
    caption: str = ""
    shade: ArrayLike | None = None  # what the colour scale reads, when that is not `values`
    notes: Mapping[int, str] | None = None  # shown for these rows, and then no value is
    ringed: ArrayLike = ()  # rows with an outline, such as labelled nodes
    focus: ArrayLike = ()  # rows with a halo, such as the node being updated
    lit: ArrayLike = ()  # (row, row) edges to highlight
    dashed: ArrayLike = ()  # (row, row) pairs to join by a dashed line
    arrows: ArrayLike = ()  # (from, to, amount from 0 to 1) arrowheads that travel along edges
    arrow_notes: Sequence[str] = ()  # text beside each of `arrows`
    positions: np.ndarray | None = None  # replaces the layout; coordinates from -1 to 1
    metrics: Mapping[str, float] = field(default_factory=dict)  # plotted against the step
    table: Sequence[Row] = ()  # shown while no node is selected
    data: Any = None  # whatever the stepper needs to explain or check this step

    @property
    def nbytes(self) -> int:
        """Roughly what this frame adds to a trace."""
        return sum(_nbytes(part) for part in vars(self).values())


def _nbytes(part: object) -> int:
    if isinstance(part, np.ndarray):
        return part.nbytes
    if isinstance(part, dict):
        part = list(part.values())
    if isinstance(part, list | tuple):
        return sum(map(_nbytes, part)) if len(part) < 10 else len(part) * _nbytes(part[0])
    return 32


@dataclass(eq=False)
class Entry:
    """A step's frame, the frame that led to it, and what the learner's function made of it."""

    step: int
    frame: Frame
    before: Frame | None = None
    yours: Frame | None = None
    asked: bool = False  # whether `yours` came from their function
    wrong: ArrayLike = ()  # the rows at which `yours` differs
    pinned: bool = False


@dataclass(frozen=True)
class Divergence:
    """Where the learner's function first leaves the reference."""

    step: int
    node: Hashable
    yours: Any
    expected: Any


@dataclass(frozen=True)
class Fault:
    """The first thing that the learner's function does wrong: a value, or else a `problem`."""

    entry: Entry
    text: str
    call: tuple[Callable[..., Any], tuple[Any, ...]]
    problem: Unusable | None = None


class Verdict(NamedTuple):
    """What came of the learner's code: "same", "differs", "error", "unwritten" or "unchecked"."""

    kind: str = ""
    text: str = ""


class Trace:
    """Keeps every step until it is full, then every second one, every fourth, and so on.

    The first steps, the last and any pinned ones are always kept.
    """

    def __init__(self) -> None:
        self.entries: list[Entry] = []
        self.closing = ""  # how the run ended
        self.checked = 0  # how many steps the learner's function worked out
        self.cut_short = False  # whether it was too slow to be asked about the rest
        self.fault: Fault | None = None
        self.divergence: Divergence | None = None
        self.stride = 1
        self._opening = 12
        self._nbytes = 0

    def __len__(self) -> int:
        """How many steps there were, kept or not."""
        return self.entries[-1].step + 1 if self.entries else 0

    def add(self, entry: Entry) -> None:
        if self.entries and not self._keeps(self.entries[-1]):
            self._nbytes -= self._cost(self.entries.pop())
        self.entries.append(entry)
        self._nbytes += self._cost(entry)
        while (self._nbytes > MAX_BYTES or len(self.entries) > MAX_FRAMES) and self._can_thin():
            self._thin()

    def note(self, fault: Fault) -> None:
        if not self.fault:
            self.fault, fault.entry.pinned = fault, True

    def find(self, step: int) -> Entry | None:
        """The entry for a step, counted from the end if negative, or None if it was not kept."""
        if not -len(self) <= step < len(self):
            raise IndexError(f"There is no step {step}: the steps are 0 to {len(self) - 1}.")
        return next((entry for entry in self.entries if entry.step == step % len(self)), None)

    def position(self, step: int) -> int:
        """Where in `entries` the kept step nearest to `step` is."""
        step += len(self) if step < 0 else 0
        return min(range(len(self.entries)), key=lambda at: abs(self.entries[at].step - step))

    def _keeps(self, entry: Entry) -> bool:
        return entry.pinned or entry.step < self._opening or entry.step % self.stride == 0

    def _cost(self, entry: Entry) -> int:
        # Once steps are skipped, the frame before is no longer shared with a neighbouring entry.
        frames = entry.frame, entry.yours, entry.before if self.stride > 1 else None
        return sum(frame.nbytes for frame in frames if frame)

    def _can_thin(self) -> bool:
        return self.stride < len(self) or self._opening > 1

    def _thin(self) -> None:
        if self.stride < len(self):
            self.stride *= 2
        else:
            self._opening //= 2
        self.entries = [*filter(self._keeps, self.entries[:-1]), self.entries[-1]]
        self._nbytes = sum(map(self._cost, self.entries))
