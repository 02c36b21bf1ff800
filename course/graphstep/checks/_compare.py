"""Find the first difference between two pieces of plain data, and put it in words."""

from collections import Counter
from collections.abc import Iterable
from typing import Any

from graphstep.checks._brief import brief
from graphstep.checks._plain import hashable

# Large numbers cannot be held to an absolute tolerance in single precision.
FLOAT32_ROUNDING = 1e-6


def difference(found: Any, expected: Any, tol: float, at: str = "") -> str | None:
    """How `found` first departs from `expected`, or None if they agree within `tol`.

    >>> difference({"a": [1, 2]}, {"a": [1, 3]}, tol=0)
    "at ['a'][1]: 2 where 3 belongs"
    """
    place = f"at {at}: " if at else ""
    if isinstance(expected, dict) and isinstance(found, dict):
        if keys := _membership(found, expected, "key"):
            return place + keys
        parts = [(found[key], item, f"{at}[{key!r}]") for key, item in expected.items()]
    elif isinstance(expected, list | tuple) and isinstance(found, list | tuple):
        if len(found) != len(expected):
            return f"{place}length {len(found)} where {len(expected)} belongs"
        parts = [(found[i], item, f"{at}[{i}]") for i, item in enumerate(expected)]
    elif isinstance(expected, set) and isinstance(found, set | list | tuple):
        members = _membership(map(hashable, found), expected, "item")
        return members and place + members
    elif _same(found, expected, tol):
        return None
    else:
        return f"{place}{brief(found)} where {brief(expected)} belongs"
    return next(filter(None, (difference(a, b, tol, path) for a, b, path in parts)), None)


def edge_difference(found: Any, expected: Any, directed: bool) -> str | None:
    """How two collections of edges differ, in any order, or None if they hold the same edges."""
    if not isinstance(found, list | tuple | set):
        return "this is not a collection of edges"
    for edge in found:
        if not isinstance(edge, list | tuple | frozenset) or len(edge) != 2:
            return f"{brief(edge)} is not a pair of nodes"

    def canonical(edge: Any) -> tuple[Any, ...]:
        ends = tuple(map(hashable, edge))
        return (
            ends if directed else tuple(sorted(ends, key=lambda end: (len(repr(end)), repr(end))))
        )

    return _membership(map(canonical, found), set(map(canonical, expected)), "edge")


def _membership(found: Iterable[Any], expected: Any, noun: str) -> str | None:
    counts = Counter(iter(found))  # Given a dict itself, Counter would take its values as counts.
    faults = {
        "missing": [item for item in expected if item not in counts],
        "unexpected": [item for item in counts if item not in expected],
        "repeated": [item for item, count in counts.items() if count > 1],
    }
    phrases = [
        f"{fault} {noun} {brief(items[0])}" + (f" and {len(items) - 1} more" * (len(items) > 1))
        for fault, items in faults.items()
        if items
    ]
    return "; ".join(phrases) or None


def _same(found: Any, expected: Any, tol: float) -> bool:
    if found == expected:
        return True
    if not (isinstance(found, int | float) and isinstance(expected, int | float)):
        return False
    rounding = FLOAT32_ROUNDING * abs(expected) if tol and isinstance(expected, float) else 0
    gap = abs(found - expected)
    return gap < float("inf") and gap <= max(tol, rounding)
