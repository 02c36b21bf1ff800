"""Call the learner's code on generated inputs, and judge the results where it cannot reach."""

import dataclasses
import inspect
import json
from collections.abc import Callable, Collection, Iterable
from contextlib import nullcontext
from functools import partial
from random import Random
from typing import Any

from graphgrade.assignment.verdicts import Channel
from graphstep.checks import _shortcuts
from graphstep.checks._failure import ArgumentChanged, CheckFailed, explain
from graphstep.checks._plain import NotPlain, plain
from graphstep.checks._portable import decode, encode
from graphstep.checks._result import Result, described

Arguments = tuple[Any, ...]


def judged_outside(
    function: Callable[..., Any],
    inputs: Callable[[Random], Iterable[Arguments]],
    *,
    seed: int,
    without: Collection[Any] = (),
    may_change: Collection[str] = (),
    hint: str | None = None,
) -> Callable[[Callable[..., None]], None]:
    """Call `function` on each input, and the decorated verdict on its result and arguments.

    Under `graphgrade`, the verdict runs in a clean process, and never reaches the student's.

    Parameters
    ----------
    inputs
        Yields tuples of arguments. It is run once for the calls, and afresh for the verdict.
    without
        Functions, classes and modules that the calls must not use.
    may_change
        The arguments that a call may change, by their names in the verdict.
    hint
        Shown if a call raises an error.
    """

    def judge(verdict: Callable[..., None]) -> None:
        names = list(inspect.signature(verdict).parameters)[1:]

        def call_on(arguments: Arguments) -> Any:
            named = zip(names, arguments, strict=True)
            watched = [(name, each, _state(each)) for name, each in named if name not in may_change]
            try:
                with _shortcuts.without(*without) if without else nullcontext():
                    result = encode(function(*arguments))
            except NotPlain as error:
                raise CheckFailed("The result cannot be checked.", found=str(error)) from None
            except (Exception, SystemExit) as error:
                raise explain(error, described(function, arguments), hint) from error
            for name, argument, before in watched:
                if _state(argument) != before:
                    raise ArgumentChanged(name)
            return result

        def call_on_all() -> str:
            return json.dumps([call_on(arguments) for arguments in inputs(Random(seed))])

        def judge_all(text: str) -> None:
            for data, arguments in zip(json.loads(text), inputs(Random(seed)), strict=True):
                result = Result(decode(data), called=partial(described, function, arguments))
                verdict(result, *arguments)

        Channel.exchange(call_on_all, judge_all)

    return judge


def _state(argument: Any) -> Any:
    """What a call could change in an argument, as plain data."""
    if hasattr(argument, "state_dict"):  # A model or an optimiser.
        argument = argument.state_dict()
    elif hasattr(argument, "to_namedtuple"):  # PyG's Data.
        argument = argument.to_dict()
    elif dataclasses.is_dataclass(argument):
        return [_state(getattr(argument, field.name)) for field in dataclasses.fields(argument)]
    try:
        return plain(argument)
    except NotPlain:  # A function or a source of randomness, for example.
        return None
