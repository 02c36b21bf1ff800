"""Grades mutants of the model answers, to find mistakes that the tests let through."""

import copy
import time
import tomllib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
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
    mutants: int
    equivalent: int
    survivors: list[tuple[str, str]]
    outdated: list[tuple[str, str]]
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
    # A scoped test depends on no other. A plain one may, even on another notebook's files.
    is_scoped = expectations(template.solved).scoped
    audited = grader.own_job(template, template.solved)
    models = [audited] if is_scoped else grader.own_jobs("solved")
    started = time.monotonic()
    baseline = {outcome.key: outcome for outcome in runner.run(Job.in_turn(models))}
    for fault in (f for each in baseline.values() for f in faults_of_model(each, strict=False)):
        raise GraphgradeError(f"Nothing can be audited until the model solution passes: {fault}")
    runner.learn_from(baseline.values())
    # Many mutants loop for ever, and need not be given the time that a student would be.
    seconds = max(LEAST_CELL_SECONDS, 3 * (time.monotonic() - started))
    limits = replace(audited.limits, cell_seconds=seconds)
    texts = zip(template.solved.cells, template.released.cells, strict=True)
    sources = {grade_id(solved): (solved.source, stub.source) for solved, stub in texts}
    tried = [(name, mutant) for name in answers for mutant in mutants(*sources[name])]

    def jobs() -> Iterator[Job]:
        for number, (name, mutant) in enumerate(tried):
            mutated = _mutated(audited, name, mutant.source, answers[name] if is_scoped else [])
            folder = (mutated if job.key == audited.key else job for job in models)
            yield from Job.in_turn(
                [replace(j, key=f"{number} {j.key}", limits=limits) for j in folder]
            )

    caught = set()
    for outcome in runner.run(jobs()):
        number, _, key = outcome.key.partition(" ")
        if not _keeps_marks(outcome, baseline[key]):
            caught.add(int(number))
    survivors = [(name, m.change) for n, (name, m) in enumerate(tried) if n not in caught]
    path = grader.course.root / FOLDER / grader.assignment.name / f"{template.name}.toml"
    recorded = [each for each in _recorded(path) if each[0] in answers]
    return Findings(
        path,
        mutants=len(tried),
        equivalent=sum(each in recorded for each in survivors),
        survivors=[each for each in survivors if each not in recorded],
        outdated=[each for each in recorded if each not in survivors],
    )


def _mutated(model: Job, answer: str, source: str, only_tests: list[str]) -> Job:
    notebook = copy.copy(model.notebook)
    cells = [NotebookNode(cell) for cell in notebook.cells]
    next(cell for cell in cells if grade_id(cell) == answer).source = source
    if only_tests:
        last = max(index for index, cell in enumerate(cells) if grade_id(cell) in only_tests)
        cells = [c for c in cells[: last + 1] if not is_test(c) or grade_id(c) in only_tests]
    notebook.cells = [cell for cell in cells if cell.cell_type == "code"]
    return replace(model, notebook=notebook)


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
    with_reasons = ((answer, filter(table.get, table)) for answer, table in tables.items())
    return [(answer, change) for answer, changes in with_reasons for change in changes]
