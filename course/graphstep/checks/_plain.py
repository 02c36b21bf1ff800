"""Reduce an answer to built-in data, so that no comparison runs the answer's own `==`."""

import numbers
from collections.abc import Iterable, Mapping, Set
from decimal import Decimal
from itertools import islice
from typing import Any

MAX_ITEMS = 5_000_000


class NotPlain(TypeError):
    """The value is no number, string, array or collection of them."""


def plain(value: Any) -> Any:
    """`value` as None, numbers, strings, lists, tuples, sets and dicts only.

    >>> import numpy as np
    >>> plain({np.int64(1): np.array([0.5, 1.0])})
    {1: [0.5, 1.0]}
    """
    if value is None or type(value) in (bool, int, float, str):
        return value
    if isinstance(value, numbers.Integral):
        return int(value)
    if isinstance(value, numbers.Real | Decimal):
        return float(value)
    if isinstance(value, str):
        return str.__str__(value)
    if hasattr(value, "to_dense"):
        value = value.to_dense()
    elif hasattr(value, "toarray"):
        value = value.toarray()
    if hasattr(value, "tolist"):
        return plain(value.tolist())
    # NetworkX's node and edge views are both sets and mappings, and are meant as sets.
    if isinstance(value, Set):
        return {hashable(plain(item)) for item in value}
    if isinstance(value, Mapping):
        return {hashable(plain(key)): plain(item) for key, item in value.items()}
    if not isinstance(value, Iterable):
        raise NotPlain(f"an object of type {type(value).__name__}")
    items = [plain(item) for item in islice(value, MAX_ITEMS + 1)]
    if len(items) > MAX_ITEMS:
        raise NotPlain(f"more than {MAX_ITEMS:,} items")
    return tuple(items) if isinstance(value, tuple) else items


def hashable(item: Any) -> Any:
    """Plain data in a form that can be a key or a member of a set."""
    if isinstance(item, list | tuple):
        return tuple(map(hashable, item))
    if isinstance(item, dict):
        return frozenset(map(hashable, item.items()))
    return frozenset(item) if isinstance(item, set) else item


def equals_anything(value: Any) -> bool:
    """Whether `value`, or something inside it, claims to equal an object it has never seen."""
    if type(value) in (bool, int, float, str):
        return False
    try:
        if (value == object()) is True:
            return True
    except (TypeError, AttributeError, ValueError):  # An `==` that wants its own kind is honest.
        return False
    if isinstance(value, dict):
        return any(map(equals_anything, value.items()))
    return isinstance(value, list | tuple | set | frozenset) and any(map(equals_anything, value))
