"""Reduce an answer to built-in data, so that no comparison runs the answer's own `==`."""

import numbers
from collections.abc import Iterator, Mapping, Sequence, Set, ValuesView
from decimal import Decimal
from itertools import islice
from typing import Any

MAX_ITEMS = 5_000_000
SCALARS = frozenset({type(None), bool, int, float, str})


class NotPlain(TypeError):
    """The value is no number, string, array or collection of them."""


def plain(value: Any) -> Any:
    """`value` as None, numbers, strings, lists, tuples, sets and dicts only.

    >>> import numpy as np
    >>> plain({np.int64(1): np.array([0.5, 1.0])})
    {1: [0.5, 1.0]}
    """
    if type(value) in SCALARS:
        return value
    value = unwrapped(value)
    if isinstance(value, dict):
        return {hashable(plain(key)): plain(item) for key, item in value.items()}
    if isinstance(value, set):
        return {hashable(plain(item)) for item in value}
    return type(value)(map(plain, value)) if isinstance(value, list | tuple) else value


def unwrapped(value: Any) -> Any:
    """`value` as a built-in type, with its items as they are.

    An unknown container is refused, since a loop over it may not show all that it holds.
    """
    if type(value) in SCALARS or type(value) in (list, tuple, dict, set):
        return value
    if is_graph(value):
        return {"directed": value.is_directed(), "nodes": dict(value.nodes), "edges": value.adj}
    if isinstance(value, numbers.Integral):
        return int(value)
    if isinstance(value, numbers.Real | Decimal):
        return float(value)
    if isinstance(value, str):
        return str.__str__(value)
    # NetworkX's node and edge views are both sets and mappings, and are meant as sets.
    if isinstance(value, Set):
        return set(value)
    if isinstance(value, Mapping) or _is_labelled_table(value):
        return dict(value.items())
    for to_array in ("to_dense", "toarray"):
        value = getattr(value, to_array)() if hasattr(value, to_array) else value
    if hasattr(value, "tolist"):
        return unwrapped(value.tolist())
    is_view = isinstance(value, ValuesView) or type(value).__module__.endswith(".reportviews")
    if not (is_view or isinstance(value, Sequence | Iterator)):
        raise NotPlain(f"an object of type {type(value).__name__}")
    items = list(islice(value, MAX_ITEMS + 1))
    if len(items) > MAX_ITEMS:
        raise NotPlain(f"more than {MAX_ITEMS:,} items")
    return tuple(items) if isinstance(value, tuple) else items


def is_graph(value: Any) -> bool:
    return hasattr(value, "is_multigraph") and not isinstance(value, type)


def _is_labelled_table(value: Any) -> bool:
    """A pandas table, or a series whose labels say more than its order does."""
    if not type(value).__module__.startswith("pandas") or not hasattr(value, "keys"):
        return False
    return value.ndim > 1 or list(value.keys()) != list(range(len(value)))


def hashable(item: Any) -> Any:
    """Plain data in a form that can be a key or a member of a set."""
    if isinstance(item, list | tuple):
        return tuple(map(hashable, item))
    if isinstance(item, dict):
        return frozenset(map(hashable, item.items()))
    return frozenset(item) if isinstance(item, set) else item


def equals_anything(value: Any) -> bool:
    """Whether `value`, or something inside it, claims to equal an object it has never seen."""
    if type(value) in SCALARS:
        return False
    try:
        if (value == object()) is True:
            return True
    except (TypeError, AttributeError, ValueError):  # An `==` that wants its own kind is honest.
        return False
    if isinstance(value, dict):
        return any(map(equals_anything, value.items()))
    return isinstance(value, list | tuple | set | frozenset) and any(map(equals_anything, value))
