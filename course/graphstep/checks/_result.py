"""A value that came from the learner, and the claims that a test can make about it."""

from collections.abc import Callable, Iterable, Iterator, Mapping
from typing import Any, NoReturn, Self

from graphstep.checks._brief import brief
from graphstep.checks._compare import difference, edge_difference
from graphstep.checks._failure import CheckFailed, explain
from graphstep.checks._plain import NotPlain, equals_anything, plain

Slips = Mapping[Any, str] | Iterable[tuple[Any, str]]


def call(function: Callable[..., Any], /, *args: Any, **kwargs: Any) -> "Result":
    """Call the learner's function, and remember the call for the failure message."""
    called = described(function, args, **kwargs)
    try:
        return Result(function(*args, **kwargs), called=called)
    except CheckFailed:
        raise
    except (Exception, SystemExit) as error:
        raise explain(error, called) from error


def described(function: Callable[..., Any], args: Iterable[Any], /, **kwargs: Any) -> str:
    arguments = [*map(brief, args), *(f"{key}={brief(item)}" for key, item in kwargs.items())]
    return f"{getattr(function, '__name__', type(function).__name__)}({', '.join(arguments)})"


def that(description: str, value: Any) -> "Result":
    """Check a value that is already at hand; `description` says what it is."""
    return Result(value, checked=description)


class Result:
    """Each method makes one claim about `value`, and returns the result so that claims chain.

    `hint` is shown when the claim fails. Keep it a string literal: feedback pages read it from
    the source notebook.
    """

    def __init__(self, value: Any, **origin: str | Callable[[], str]) -> None:
        self.value = value
        self._origin = origin
        if isinstance(value, Iterator):  # Several claims may need to read it.
            self.value = self.plain()
        if equals_anything(self.value):
            self._fail("a real value", None, found="an object that says it equals anything")

    def plain(self, *, hint: str | None = None) -> Any:
        """The value as built-in Python data, whatever array or scalar types it came in."""
        try:
            return plain(self.value)
        except NotPlain as error:
            self._fail("numbers, strings, arrays or collections of them", hint, found=str(error))

    def equals(
        self, expected: Any, tol: float = 1e-6, *, slips: Slips = (), hint: str | None = None
    ) -> Self:
        """The value is `expected`, each number in it to within `tol`.

        Parameters
        ----------
        slips
            Wrong values, each paired with what to tell the learner who returns it.
        """
        found, wanted = self.plain(hint=hint), plain(expected)
        if (differs := difference(found, wanted, tol)) is None:
            return self
        for wrong, advice in slips.items() if isinstance(slips, Mapping) else slips:
            if difference(found, plain(wrong), tol) is None:
                hint = advice
                break
        is_obvious = differs == f"{brief(found)} where {brief(wanted)} belongs"
        self._fail(brief(expected), hint, differs=None if is_obvious else differs)

    def has_edges(self, expected: Any, directed: bool = False, *, hint: str | None = None) -> Self:
        """The value holds each of these edges once, in any order; if undirected, either way."""
        wanted = plain(expected)
        if differs := edge_difference(self.plain(hint=hint), wanted, directed):
            self._fail(f"the edges {brief(wanted)}", hint, differs=differs)
        return self

    def is_a(self, kind: type | tuple[type, ...], *, hint: str | None = None) -> Self:
        """The value is an instance of `kind`."""
        if not isinstance(self.value, kind):
            names = [each.__name__ for each in (kind if isinstance(kind, tuple) else [kind])]
            found = f"{brief(self.value)}, of type {type(self.value).__name__}"
            self._fail(f"a value of type {' or '.join(names)}", hint, found=found)
        return self

    def is_tensor(
        self, shape: Iterable[int] | None = None, dtype: Any = None, *, hint: str | None = None
    ) -> Self:
        """The value is a torch tensor, of this shape and dtype if they are given."""
        import torch

        tensor = self.is_a(torch.Tensor, hint=hint).value
        if shape is not None and list(tensor.shape) != list(shape):
            self._fail(f"shape {list(shape)}", hint, found=f"shape {list(tensor.shape)}")
        if dtype is not None and tensor.dtype != dtype:
            self._fail(f"dtype {dtype}", hint, found=f"dtype {tensor.dtype}")
        return self

    def between(self, low: float, high: float, *, hint: str | None = None) -> Self:
        """The value is a number from `low` to `high`, both included."""
        found = self.plain(hint=hint)
        if not (isinstance(found, int | float) and low <= found <= high):
            self._fail(f"a number from {brief(low)} to {brief(high)}", hint)
        return self

    def rounded_from(self, exact: float, decimals: int, *, hint: str | None = None) -> Self:
        """The value is `exact`, rounded to so many decimals. A tie may go either way."""
        nearest = [round(float(exact) + nudge, decimals) for nudge in (0, -1e-7, 1e-7)]
        if all(difference(self.plain(hint=hint), each, tol=1e-6) for each in nearest):
            self._fail(brief(nearest[0]), hint)
        return self

    def satisfies(
        self, claim: str, predicate: Callable[[Any], Any], *, hint: str | None = None
    ) -> Self:
        """`predicate(value)` is true; `claim` says so in words, as in "no self-loops"."""
        try:
            holds = bool(predicate(self.value))
        except (TypeError, ValueError, LookupError, AttributeError, RuntimeError) as error:
            if isinstance(error, NotImplementedError):
                raise
            self._fail(claim, hint, differs=f"testing this raised {type(error).__name__}: {error}")
        if not holds:
            self._fail(claim, hint)
        return self

    def _fail(
        self, expected: str, hint: str | None, found: str | None = None, differs: str | None = None
    ) -> NoReturn:
        if self.value is None and "called" in self._origin:
            hint = "The function returned None. Is a `return` missing?"
        raise CheckFailed(
            "Not right yet.",
            **{row: text() if callable(text) else text for row, text in self._origin.items()},
            expected=expected,
            found=found or brief(self.value),
            differs=differs,
            hint=hint,
        )
