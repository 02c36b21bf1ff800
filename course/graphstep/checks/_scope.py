"""Run a test apart from the notebook's names, so that neither can replace the other's."""

import contextlib
import inspect
import io
import linecache
import random
import sys
from collections.abc import Callable, Iterator
from types import CodeType, FunctionType
from typing import Any

from graphgrade.assignment.source import parse
from graphstep.checks._blocks import exercise
from graphstep.checks._failure import LEARNER_MODULE, CheckFailed, NotDefined, NotWritten

_given: dict[str, Any] = {"__name__": LEARNER_MODULE}
"""The only global names that a test sees."""
_failing: dict[str, dict[str, Any]] = {}
"""The answers under each test that failed when it last ran."""


def copy_this_cell() -> None:
    """Give the tests their own copy of what this read-only cell defines, by running it again."""
    cell = sys._getframe(1)
    if cell.f_globals is not _given:
        filename = cell.f_code.co_filename
        tree = parse("".join(linecache.getlines(filename)))
        with contextlib.redirect_stdout(io.StringIO()):
            exec(compile(tree, filename, "exec"), _given)


def test(name: str) -> Callable[[FunctionType], Any]:
    """Run the decorated function at once, as the checks of the exercise called `name`.

    Its parameters name the learner's answers. Its other global names come from the cells that
    called `copy_this_cell`.
    """

    def run(checks: FunctionType) -> Any:
        notebook, wanted = checks.__globals__, set(inspect.signature(checks).parameters)
        _failing[name] = answers = {each: notebook.get(each) for each in wanted}
        if missing := wanted - notebook.keys():
            raise NotDefined(min(missing))
        with _minding_earlier_slips(answers, notebook), exercise(name), _with_gradients():
            _seed()
            FunctionType(checks.__code__, _given)(**answers)
        del _failing[name]
        return notebook.get(checks.__name__)  # Even the test's own name keeps its meaning.

    return run


def fails_its_checks(function: Any) -> bool:
    """Whether a test of this function, or of ones that it calls, failed when it last ran."""
    notebook = getattr(function, "__globals__", {})
    used = [function, *(notebook[name] for name in _names_used({"": function}, notebook))]
    return any(
        answers and {*map(id, answers.values())} <= {*map(id, filter(callable, used))}
        for answers in _failing.values()
    )


def _with_gradients() -> contextlib.AbstractContextManager[Any]:
    """An answer that switches gradients off must not spoil the tests below it."""
    torch = sys.modules.get("torch")
    return torch.enable_grad() if torch else contextlib.nullcontext()


def _seed() -> None:
    random.seed(0)
    if numpy_random := sys.modules.get("numpy.random"):
        numpy_random.seed(0)
    if torch := sys.modules.get("torch"):
        torch.default_generator.manual_seed(0)


@contextlib.contextmanager
def _minding_earlier_slips(answers: dict[str, Any], notebook: dict[str, Any]) -> Iterator[None]:
    """A hint about this answer would mislead, if the fault may lie in one that it calls."""
    try:
        yield
    except CheckFailed as failure:
        earlier = set().union(*_failing.values()) - answers.keys()
        used = earlier and earlier & _names_used(answers, notebook)
        if not used or isinstance(failure, NotWritten):
            raise
        hint = f"Your answer uses `{min(used)}`, which fails its own checks. Put that right first."
        raise CheckFailed(failure.headline, **failure.rows | {"hint": hint}) from (
            failure.__cause__ or failure
        )


def _names_used(answers: dict[str, Any], notebook: dict[str, Any]) -> set[str]:
    """The notebook's names that these functions and classes mention, directly or not."""
    used: set[str] = set()
    waiting = list(answers.values())
    while waiting:
        item = waiting.pop()
        if isinstance(item, CodeType):
            new = (set(item.co_names) & notebook.keys()) - used
            used |= new
            waiting += [*item.co_consts, *(notebook[name] for name in new)]
        elif isinstance(item, FunctionType) and item.__globals__ is notebook:
            waiting.append(item.__code__)
        elif isinstance(item, type) and item.__module__ == LEARNER_MODULE:
            waiting += [member for member in vars(item).values() if inspect.isfunction(member)]
    return used
