"""Numbers, counts and lists, written for reading."""

from collections.abc import Sequence
from typing import Any

import numpy as np
from numpy.typing import ArrayLike


def number(value: ArrayLike, digits: int = 4) -> str:
    """A number or a vector, rounded for reading.

    >>> number(1 / 3), number([0.25, 2.0]), number(12345.0)
    ('0.3333', '[0.25, 2]', '12345')
    """
    array = np.asarray(value, dtype=float)
    if array.ndim:
        return f"[{', '.join(number(item, digits) for item in array)}]"
    return f"{array:.0f}" if 10 ** max(digits - 1, 3) <= abs(array) < 1e9 else f"{array:.{digits}g}"


def counted(amount: Any, noun: str) -> str:
    """`counted(3, "node")` is "3 nodes"."""
    return f"{amount:,} {noun}{'s' * int(amount != 1)}"


def ending(converged: bool, steps: int, unit: str) -> str:
    return f"{'Converged after' if converged else 'Did not converge in'} {counted(steps, unit)}."


def listed(items: Sequence[Any], joint: str = ", ", limit: int = 6) -> str:
    """The first few of `items`, and an ellipsis if there are more."""
    return joint.join([*map(str, items[:limit]), *["…"] * (len(items) > limit)])


def class_name(label: Any) -> str:
    return label if isinstance(label, str) else f"class {label}"
