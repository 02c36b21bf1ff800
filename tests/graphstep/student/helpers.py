"""A tiny release, and ways to act on it as a student would."""

from contextlib import contextmanager

from nbformat import v4
from typer.testing import CliRunner

from graphstep.cli import app
from graphstep.student import _release
from tests.graphgrade.helpers import (
    answer_cell,
    cell_named,
    graded_cell,
    notebook,
    read,
    setup_cell,
    text_cell,
    write,
    written_cell,
)

FIXED = {"text-1": "# Problem set 1\n\nWrite `add`, which adds two numbers."}


def stub(name, signature):
    return answer_cell(
        name, f"def {signature}:\n    # YOUR CODE HERE\n    raise NotImplementedError()"
    )


def lesson():
    return notebook(
        text_cell("text-1", "# Problem set 1\n\nWrite `add`, which adds two numbres."),
        setup_cell("setup", "import math"),
        stub("add", "add(a, b)"),
        graded_cell("add-test", 2, "assert add(1, 2) == 3, 'One and two make [three].'"),
        graded_cell("add-test-2", 1, "assert add(0, 0) == 0"),
        v4.new_code_cell("print('Try other numbers here:', 1 + 1)", id="demo-6"),
        text_cell("text-7", "Write `mean`, the arithmetic mean of a list."),
        stub("mean", "mean(values)"),
        graded_cell("mean-test", 3, "assert math.isclose(mean([1, 2]), 1.5)"),
        written_cell("why", 4, "YOUR ANSWER HERE"),
    )


def second_part():
    return notebook(
        text_cell("text-1", "# Doubling"),
        stub("double", "double(x)"),
        graded_cell("double-test", 1, "assert double(2) == 4"),
    )


def reading():
    return notebook(text_cell("text-1", "# A tour"), v4.new_code_cell("1 + 1", id="code-2"))


def publish(name, nb):
    write(_release.RELEASE / name, nb)


def sources(nb):
    return [cell.source for cell in nb.cells]


def retype(nb, **sources):
    for name, source in sources.items():
        cell_named(nb, name).source = source
    return nb


@contextmanager
def editing(path):
    nb = read(path)
    yield nb
    write(path, nb)


def answer(path, **sources):
    write(path, retype(read(path), **sources))


def graphstep(*arguments, status=0):
    """Run a command in this process, check its exit status and return what it printed."""
    result = CliRunner().invoke(
        app, list(map(str, arguments)), catch_exceptions=False, env={"COLUMNS": "300"}
    )
    assert result.exit_code == status, result.output
    return result.output
