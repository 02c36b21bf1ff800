"""Grades the one submission in Gradescope's container: `python -m ... ROOT ASSIGNMENT`."""

import json
import sys
from pathlib import Path
from typing import Any

from graphgrade.assignment.generate import Assignment
from graphgrade.course import Course
from graphgrade.errors import GraphgradeError
from graphgrade.execution import Job, Outcome
from graphgrade.gradebook.records import Record
from graphgrade.grading.grader import Grader, Work, load_grader
from graphgrade.integrations.gradescope._budget import MORE_ROOM, Budget
from graphgrade.reports.failures import failed_check

FOR_THE_STAFF = "A marker should look at this submission. The autograder's output says why."


def run(root: Path, name: str) -> None:
    # Where the container allows nothing stronger, a submission is confined by being another user.
    for private in (root / "source" / "course", root / "results"):
        private.mkdir(exist_ok=True)
        private.chmod(0o700)
    course = Course.open(root / "source" / "course")
    budget = Budget(course.config)
    # One notebook at a time fits the service's memory, whatever the course's settings say.
    grader = load_grader(course, name, jobs=1, scheduler="", isolated=True)
    work = grader.prepare("submission", root / "submission")
    about_files = list(work.record.problems)  # Found before any test has run, so safe to show.
    record = _grade(grader, work, budget)
    for problem in record.problems:  # Gradescope shows this output only to the staff.
        print(f"Needs attention: {problem}")
    (root / "results" / "results.json").write_text(
        json.dumps(results(grader.assignment, record, about_files))
    )


def _grade(grader: Grader, work: Work, budget: Budget) -> Record:
    if not work.jobs:
        return work.record
    keys = {job.key for job in work.jobs.values()}
    # The model solution runs last, so that it takes none of the student's time.
    verify = grader.settings.verify and grader.has_model_solution
    folders = [list(work.jobs.values()), grader.own_jobs("solved") if verify else []]
    with grader.open_runner() as runner:
        runner.isolation()
        jobs = [job for folder in folders for job in Job.in_turn(budget.fit(folder))]
        for outcome in runner.run(jobs):
            if outcome.error:  # Our failure must not become the student's 0.
                raise GraphgradeError(f"{outcome.key}: {outcome.error}")
            if outcome.key in keys:
                work.receive(outcome)
            else:
                work.record.problems += _check_model(outcome)
    return work.record


def _check_model(outcome: Outcome) -> list[str]:
    """Refuse to give marks where the model earns none. Returns what is left in doubt."""
    failed = [name for name, test in outcome.tests.items() if test.max_score and not test.score]
    if not failed:
        return []
    if outcome.cut_short:  # The student's slow answers may be why, and the rest of theirs count.
        return [f"{outcome.key}: too little time was left to check the model solution."]
    outputs = [output for cell in outcome.notebook.cells for output in cell.get("outputs", [])]
    errors = [f"{out.ename}: {out.evalue[:200]}" for out in outputs if out.output_type == "error"]
    remedy = "Fix that, and upload a new zip. A missing package is added once a cell imports it."
    raise GraphgradeError(
        "\n".join(
            [
                f"No marks were given, because the model solution of {outcome.key} fails in this "
                f"container, at {', '.join(failed)}.",
                *errors[:1],
                *outcome.notes,
                f"{remedy} If time or memory ran out: {MORE_ROOM}" if outcome.notes else remedy,
            ]
        )
    )


def results(assignment: Assignment, record: Record, about_files: list[str]) -> dict[str, Any]:
    """Marks wait until they are published, or each resubmission would probe the hidden tests."""
    templates = {template.name: template for template in assignment.notebooks}
    tests = []
    for question in assignment.questions:
        if question.by_hand:
            continue
        if mark := record.tests.get(question.notebook, {}).get(question.name):
            check = failed_check(templates[question.notebook], question.name, mark)
            hints = [f"Hint: {hint}" for hint in check.hints] if check else []
            score, lines = mark.score, [f"{(mark.reason or 'scored').capitalize()}.", *hints]
        else:
            score, lines = 0, [f"Not graded: {question.notebook} was missing or unreadable."]
        tests.append(_entry(question.label, lines, score, question.points))
    if record.notes:
        tests.append(_entry("About your files", record.notes))
    if record.problems:
        tests.append(_entry("Needs attention", [FOR_THE_STAFF]))
    missing = [
        f"NOT GRADED: {name} is missing, cannot be read, or is not this assignment's notebook. "
        "Check that it opens, and submit again."
        for name in record.ungraded
    ]
    missing += [f"Check your files, and submit again: {problem}" for problem in about_files]
    return {
        "output": "\n".join(missing) or "Received. Your marks will appear when they are published.",
        "output_format": "text",
        "test_output_format": "text",
        "visibility": "visible",
        "stdout_visibility": "hidden",
        "tests": tests,
    }


def _entry(name: str, lines: list[str], score: float = 0, points: float = 0) -> dict[str, object]:
    """Gradescope needs a score on every entry, and shows no total while any entry is hidden."""
    marks = {"score": score, "max_score": points}
    return {"name": name, "output": "\n".join(lines), "visibility": "after_published", **marks}


if __name__ == "__main__":
    try:
        run(Path(sys.argv[1]), sys.argv[2])
    except GraphgradeError as error:
        sys.exit(f"Error: {error}")
