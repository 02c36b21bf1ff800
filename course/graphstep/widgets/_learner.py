"""Calling a learner's function safely, and putting what goes wrong into one friendly line."""

import inspect
from collections.abc import Callable, Hashable, Mapping
from functools import partial
from typing import Any

import networkx as nx
import numpy as np

from graphstep.checks._brief import brief
from graphstep.checks._failure import last_line, not_written, raised
from graphstep.widgets._time_limit import TimeIsUp, within

CALL_SECONDS = 4.0
MAX_COPIED_NODES = 100  # a larger graph is not copied for each call, but is frozen


class Unusable(Exception):
    """The learner's function gave nothing to compare. The message is a line to show them."""

    kind = "error"


class Unwritten(Unusable):
    """The learner's function is still a stub."""

    kind = "unwritten"


class TooSlow(Unusable):
    """A call was stopped."""


class Mistaken(Unusable):
    """The values are right, but the call is wrong in another way, such as changing an argument."""

    kind = "differs"


class Learner:
    """The learner's function. It gets copies of its arguments, so it cannot spoil the reference."""

    def __init__(self, function: Callable[..., Any]) -> None:
        if not callable(function):
            raise TypeError(
                f"step= takes the function itself, without brackets; found {brief(function)}."
            )
        self.function, self.written = function, _written(function)
        self.name = self.__name__ = _name_of(function)
        self.last_call: tuple[Callable[..., Any], tuple[Any, ...]] = function, ()
        self.changed: str | None = None  # an argument that a call changed

    def __call__(self, *arguments: Any) -> Any:
        return self.through(self.function, *arguments)

    def through(self, function: Callable[..., Any], *arguments: Any) -> Any:
        """Call `function`, which runs the learner's code."""
        self.last_call = function, arguments
        copies = [_copy(argument) for argument in arguments]
        try:
            result = within(CALL_SECONDS, lambda: function(*copies))
        except TimeIsUp as error:
            place, advice = _place(error, self.function), "Look for a loop that never ends."
            if any(map(_is_large, arguments)):
                advice += " If there is none, try a smaller graph."
            stopped = f"{self.name} was stopped after {CALL_SECONDS:g} seconds{place}."
            raise TooSlow(f"{stopped} {advice}") from None
        except Unusable:
            raise
        except (Exception, SystemExit) as error:
            raise unusable(error, self.function) from None
        for position, same in enumerate(map(_unchanged, arguments, copies)):
            self.changed = self.changed or (None if same else _parameter(function, position))
        if result is None or result is ...:
            if self.changed:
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
            wanted = f"a vector of length {shape[0]}" if shape else "a number"
            raise Unusable(f"{self.name} should give {wanted}{where}, but gave {brief(plain)}.")
        return array

    def tensor(self, result: Any, shape: tuple[int, ...]) -> None:
        if getattr(result, "shape", None) != shape or not hasattr(result, "requires_grad"):
            found = (
                f"one of shape {list(result.shape)}" if hasattr(result, "grad") else brief(result)
            )
            raise Unusable(
                f"{self.name} should give a tensor of shape {[*shape]}, but gave {found}."
            )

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


def unusable(
    error: BaseException, function: Callable[..., Any], nameless: str = "step"
) -> Unusable:
    """The error in a line, with the last line of the learner's own code that it passed through."""
    if stub := not_written(error):
        return Unwritten(str(stub))
    name = _name_of(function, nameless)
    if isinstance(error, nx.NetworkXError) and "Frozen" in str(error):
        return Unusable(f"{name} tries to change the graph. Leave it as it is, or change G.copy().")
    return Unusable(f"{name} raised {raised(error, _place(error, function))}")


def _written(function: Any) -> Any:
    """The function or class behind a callable."""
    while isinstance(function, partial):
        function = function.func
    function = inspect.unwrap(function)
    return function if hasattr(function, "__name__") else type(function)


def _name_of(function: Callable[..., Any], nameless: str = "step") -> str:
    return _written(function).__name__.replace("<lambda>", nameless)


def _place(error: BaseException, function: Callable[..., Any]) -> str:
    module = _written(function).__module__
    if not (last := last_line(error, lambda names: names.get("__name__") == module)):
        return ""
    return f" at line {last.lineno}" + (f", `{last.line}`" if last.line else "")


def _parameter(function: Callable[..., Any], position: int) -> str:
    parameters = inspect.signature(function).parameters.values()
    names = [each.name for each in parameters if each.kind <= each.POSITIONAL_OR_KEYWORD]
    return f"`{names[position]}`" if position < len(names) else f"number {position + 1}"


def _is_large(value: Any) -> bool:
    return isinstance(value, nx.Graph) and len(value) > MAX_COPIED_NODES


def _copy(value: Any) -> Any:
    if isinstance(value, dict):
        nested = isinstance(next(iter(value.values()), None), list | dict | np.ndarray)
        return {key: _copy(item) for key, item in value.items()} if nested else dict(value)
    if isinstance(value, list):
        return [_copy(item) for item in value]
    if isinstance(value, np.ndarray | nx.Graph) and not _is_large(value):
        return value.copy()
    return value.clone() if hasattr(value, "clone") else value


def _unchanged(original: Any, copy: Any) -> bool:
    if original is copy:
        return True
    if isinstance(original, nx.Graph):
        try:
            return nx.utils.graphs_equal(original, copy)
        except (ValueError, RuntimeError):  # an attribute has been replaced by an array
            return False
    if hasattr(original, "shape"):
        return original.shape == copy.shape and bool((original == copy).all())
    if isinstance(original, list):
        same_size = isinstance(copy, list) and len(original) == len(copy)
        return same_size and all(map(_unchanged, original, copy))
    try:
        return bool(original == copy)
    except (ValueError, RuntimeError):  # a dict of arrays has no single truth value
        return _unchanged(list(original.values()), list(copy.values()))
