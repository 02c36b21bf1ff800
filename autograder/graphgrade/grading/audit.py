"""Grades mutants of the model answers, to find mistakes that the tests let through."""

import copy
import time
import tomllib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field, replace
from fnmatch import fnmatchcase
from pathlib import Path

from nbformat import NotebookNode

from graphgrade.assignment.cells import grade_id, is_marked, is_test
from graphgrade.assignment.dependencies import exercises
from graphgrade.assignment.expectations import expectations
from graphgrade.assignment.mutants import mutants
from graphgrade.assignment.template import Template
from graphgrade.errors import GraphgradeError
from graphgrade.execution import Job, Outcome, Runner
from graphgrade.grading.grader import Grader
from graphgrade.grading.verification import faults_of_model

FOLDER = "audit"
LEAST_CELL_SECONDS = 3


@dataclass
class Findings:
    """One notebook's audit. Mutants go by (the answer's id, the changed line)."""

    records: Path
    """The file that lists the mutants which are right answers too."""
    mutants: int = 0
    equivalent: int = 0
    survivors: list[tuple[str, str]] = field(default_factory=list)
    outdated: list[tuple[str, str]] = field(default_factory=list)
    """Records of mutants that no longer exist, or that now lose marks."""


def audit(grader: Grader, patterns: Sequence[str] = ()) -> Iterator[tuple[str, Findings]]:
    """Audit the answers whose id, or `notebook/id`, matches a pattern; by default, all."""
    chosen = {
        template: answers
        for template in grader.assignment.notebooks
        if (answers := _answers(template, patterns or ["*"]))
    }
    if not chosen or not grader.has_model_solution:
        which = f" that matches {', '.join(patterns)}" if patterns else ""
        raise GraphgradeError(f"{grader.assignment.name} has no tested model answer{which}.")
    with grader.open_runner() as runner:
        runner.isolation()
        for template, answers in chosen.items():
            yield template.name, _audit(grader, runner, template, answers)


def _answers(template: Template, patterns: Sequence[str]) -> dict[str, list[str]]:
    """The tests of each chosen answer. An answer that is marked by hand needs none."""
    return {
        name: tests
        for cell, tests in exercises(template.solved)
        if template.has_tests and not is_marked(cell) and (name := grade_id(cell))
        if any(fnmatchcase(n, p) for p in patterns for n in (name, f"{template.name}/{name}"))
    }


def _audit(
    grader: Grader, runner: Runner, template: Template, answers: dict[str, list[str]]
) -> Findings:
    model, started = grader.own_job(template, template.solved), time.monotonic()
    (baseline,) = runner.run([model])
    if fault := next(faults_of_model(baseline, strict=False), None):
        raise GraphgradeError(f"Nothing can be audited until the model solution passes: {fault}")
    runner.learn_from([baseline])
    # Many mutants loop for ever, and need not be given the time that a student would be.
    seconds = max(LEAST_CELL_SECONDS, 3 * (time.monotonic() - started))
    model = replace(model, limits=replace(model.limits, cell_seconds=seconds))
    texts = zip(template.solved.cells, template.released.cells, strict=True)
    sources = {grade_id(solved): (solved.source, stub.source) for solved, stub in texts}
    tried = [(name, mutant) for name in answers for mutant in mutants(*sources[name])]
    is_scoped = expectations(template.solved).scoped
    jobs = (
        _mutated(model, str(number), name, mutant.source, answers[name] if is_scoped else [])
        for number, (name, mutant) in enumerate(tried)
    )
    kept = sorted(int(each.key) for each in runner.run(jobs) if _keeps_marks(each, baseline))
    survivors = [(tried[number][0], tried[number][1].change) for number in kept]
    path = grader.course.root / FOLDER / grader.assignment.name / f"{template.name}.toml"
    recorded = [each for each in _recorded(path) if each[0] in answers]
    return Findings(
        path,
        mutants=len(tried),
        equivalent=sum(each in recorded for each in survivors),
        survivors=[each for each in survivors if each not in recorded],
        outdated=[each for each in recorded if each not in survivors],
    )


def _mutated(model: Job, key: str, answer: str, source: str, only_tests: list[str]) -> Job:
    notebook = copy.copy(model.notebook)
    cells = [NotebookNode(cell) for cell in notebook.cells]
    next(cell for cell in cells if grade_id(cell) == answer).source = source
    if only_tests:
        last = max(index for index, cell in enumerate(cells) if grade_id(cell) in only_tests)
        cells = [c for c in cells[: last + 1] if not is_test(c) or grade_id(c) in only_tests]
    notebook.cells = [cell for cell in cells if cell.cell_type == "code"]
    return replace(model, key=key, notebook=notebook)


def _keeps_marks(mutant: Outcome, model: Outcome) -> bool:
    if mutant.error:
        raise GraphgradeError(mutant.error)
    return all(test.score >= model.tests[name].score for name, test in mutant.tests.items())


def _recorded(path: Path) -> list[tuple[str, str]]:
    try:
        tables = tomllib.loads(path.read_text(encoding="utf-8-sig")) if path.exists() else {}
    except ValueError as error:
        raise GraphgradeError(f"{path} cannot be read: {error}") from error
    if stray := [name for name, table in tables.items() if not isinstance(table, dict)]:
        raise GraphgradeError(f"{path}: {stray[0]!r} needs its answer's id above it, as `[id]`.")
    return [(answer, change) for answer, table in tables.items() for change in table]
