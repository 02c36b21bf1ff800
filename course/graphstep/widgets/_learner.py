"""Calling a learner's function safely, and putting what goes wrong into one friendly line."""

import inspect
from collections.abc import Callable, Hashable, Mapping
from typing import Any

import networkx as nx
import numpy as np

from graphstep.checks._brief import brief
from graphstep.checks._failure import last_line, not_written, raised


class Unusable(Exception):
    """The learner's function gave nothing to compare. The message is a line to show them."""

    kind = "error"


class Unwritten(Unusable):
    """The learner's function is still a stub."""

    kind = "unwritten"


class Learner:
    """The learner's function. It gets copies of its arguments, so it cannot spoil the reference."""

    def __init__(self, function: Callable[..., Any]) -> None:
        if not callable(function):
            raise TypeError(
                f"step= takes the function itself, without brackets; found {brief(function)}."
            )
        self.function = function
        self.name = getattr(function, "__name__", "step").replace("<lambda>", "step")
        self.changed_its_input = False

    def __call__(self, *arguments: Any) -> Any:
        copies = [_copy(argument) for argument in arguments]
        try:
            result = self.function(*copies)
        except (Exception, SystemExit) as error:
            raise unusable(error, self.function) from None
        self.changed_its_input = not all(map(_unchanged, arguments, copies))
        if result is None or result is ...:
            if self.changed_its_input:
                raise Unusable(f"{self.name} changed its argument but did not return the result.")
            raise Unwritten(f"{self.name} returns nothing yet.")
        return result

    def numbers(self, result: Any, shape: tuple[int, ...] = (), where: str = "") -> np.ndarray:
        """`result` as an array of `shape`, from any numbers, lists, arrays or tensors."""
        plain = result.tolist() if hasattr(result, "tolist") else result
        try:
            array = np.asarray(plain).astype(float, casting="unsafe")
        except (TypeError, ValueError, OverflowError, RuntimeError):
            array = None
        if array is None or array.shape != shape or isinstance(plain, str | None):
            wanted = f"{' × '.join(map(str, shape))} numbers" if shape else "a number"
            raise Unusable(f"{self.name} should give {wanted}{where}, but gave {brief(plain)}.")
        return array

    def by_key(self, result: Any, keys: list[Hashable]) -> list[Any]:
        """The values of a dict that must have exactly these nodes as its keys, in their order."""
        if not isinstance(result, Mapping):
            raise Unusable(
                f"{self.name} should return a dict by node, but returned "
                f"{type(result).__name__}: {brief(result)}."
            )
        missing = [key for key in keys if key not in result]
        if missing:
            more = f" and {len(missing) - 1:,} more" if missing[1:] else ""
            raise Unusable(f"{self.name} left out node {brief(missing[0])}{more}.")
        if len(result) > len(keys):
            extra = (result.keys() - set(keys)).pop()
            raise Unusable(f"{self.name} gave a value for {brief(extra)}, which should have none.")
        return [result[key] for key in keys]

    def by_node(
        self, result: Any, nodes: list[Hashable], shape: tuple[int, ...] = ()
    ) -> np.ndarray:
        """A dict with a number, or numbers of `shape`, for each of `nodes`, as an array."""
        values = self.by_key(result, nodes)
        if not shape and set(map(type, values)) <= {int, float, np.float64}:
            return self.numbers(values, (len(values),))
        pairs = zip(nodes, values, strict=True)
        return np.array([self.numbers(x, shape, f" for node {brief(node)}") for node, x in pairs])


def unusable(error: BaseException, function: Callable[..., Any]) -> Unusable:
    """The error in a line, with the last line of the learner's own code that it passed through."""
    if stub := not_written(error):
        return Unwritten(str(stub))
    name = getattr(function, "__name__", "your function")
    if isinstance(error, nx.NetworkXError) and "Frozen" in str(error):
        return Unusable(f"{name} tries to change the graph. Leave it as it is, or change G.copy().")
    namespace = getattr(inspect.unwrap(function), "__globals__", None)
    place = ""
    if last := last_line(error, lambda names: names is namespace):
        place = f" at line {last.lineno}" + (f", `{last.line}`" if last.line else "")
    return Unusable(f"{name} raised {raised(error, place)}")


def _copy(value: Any) -> Any:
    if isinstance(value, dict):
        nested = isinstance(next(iter(value.values()), None), list | dict | np.ndarray)
        return {key: _copy(item) for key, item in value.items()} if nested else dict(value)
    if isinstance(value, list):
        return [_copy(item) for item in value]
    return value.copy() if isinstance(value, np.ndarray) else value


def _unchanged(original: Any, copy: Any) -> bool:
    if isinstance(original, np.ndarray):
        return np.array_equal(original, copy)
    if isinstance(original, list):
        same_size = isinstance(copy, list) and len(original) == len(copy)
        return same_size and all(map(_unchanged, original, copy))
    try:
        return original is copy or bool(original == copy)
    except (ValueError, RuntimeError):  # a dict of arrays has no single truth value
        return _unchanged(list(original.values()), list(copy.values()))
