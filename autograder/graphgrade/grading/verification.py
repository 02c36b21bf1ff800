"""Tries an assignment's tests on its model solution and on a blank notebook."""

from collections.abc import Iterator
from fnmatch import fnmatchcase

from graphgrade.assignment.cells import grade_id, is_marked
from graphgrade.execution import Job, Outcome, Runner
from graphgrade.grading.grader import Grader


def model_faults(grader: Grader, runner: Runner, *, strict: bool = True) -> Iterator[str]:
    """The tests that the model solution fails. Partial credit is a fault only when `strict`."""
    for outcome in _run(grader, runner, "solved") if grader.has_model_solution else []:
        yield from faults_of_model(outcome, strict=strict)


def faults_of_model(outcome: Outcome, *, strict: bool) -> Iterator[str]:
    if outcome.error:
        yield f"{outcome.key}: the model solution could not be run: {outcome.error}"
    for flag in outcome.flags if strict else []:
        yield f"{outcome.key}: the model solution is flagged for review: {flag}"
    for name, test in outcome.tests.items():
        if test.score < test.max_score and (strict or not test.score):
            line = f", line {test.failed_line}" if test.failed_line else ""
            yield (
                f"{outcome.key}, cell {name}{line}: the model solution earns {test.score:g} of "
                f"{test.max_score:g} ({test.reason}){_first_error(outcome, name)}"
            )


def blank_faults(grader: Grader, runner: Runner) -> Iterator[str]:
    for outcome in _run(grader, runner, "released"):
        if outcome.error:
            yield f"{outcome.key}: the blank notebook could not be run: {outcome.error}"
        for name, test in outcome.tests.items():
            if test.score and not any(fnmatchcase(name, p) for p in grader.settings.free_points):
                yield (
                    f"{outcome.key}, cell {name}: a blank notebook earns {test.score:g} of "
                    f"{test.max_score:g}. If that is meant, list it in c.Graphgrade.free_points."
                )


def release_faults(grader: Grader) -> list[str]:
    with grader.open_runner() as runner:
        return [*model_faults(grader, runner), *blank_faults(grader, runner)]


def _run(grader: Grader, runner: Runner, form: str) -> list[Outcome]:
    outcomes = list(runner.run(Job.in_turn(grader.own_jobs(form))))
    runner.learn_from(outcomes)  # What these import on first use, the class will import too.
    return outcomes


def _first_error(outcome: Outcome, test: str) -> str:
    """A test often fails because of an earlier cell, such as an import."""
    errors = []
    for cell in outcome.notebook.cells:
        is_this_test = grade_id(cell) == test
        if is_this_test or not is_marked(cell):
            errors += [out for out in cell.get("outputs", []) if out.output_type == "error"]
        if is_this_test:
            break
    return f". First error: {errors[0].ename}: {errors[0].evalue[:200]}" if errors else ""
