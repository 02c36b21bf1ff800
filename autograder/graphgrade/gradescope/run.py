"""Grades the one submission in Gradescope's container: `python -m ... ROOT ASSIGNMENT`."""

import json
import sys
from pathlib import Path
from typing import Any

from graphgrade.assignment.generate import Assignment
from graphgrade.course import Course
from graphgrade.errors import GraphgradeError
from graphgrade.failures import failed_check
from graphgrade.gradebook.records import Record
from graphgrade.grading.batch import examiner_for, grade_folder


def run(root: Path, name: str) -> None:
    # Where the container allows nothing stronger, a submission is confined by being another user.
    for private in (root / "source" / "course", root / "results"):
        private.mkdir(exist_ok=True)
        private.chmod(0o700)
    course = Course.open(root / "source" / "course")
    # One notebook at a time fits the service's memory, whatever the course's settings say.
    examiner = examiner_for(course, name, jobs=1, scheduler="", isolated=True)
    record = grade_folder(examiner, root / "submission")
    if record.retry:  # Our failure must not become the student's 0.
        raise GraphgradeError("\n".join(record.problems))
    (root / "results" / "results.json").write_text(json.dumps(results(examiner.assignment, record)))


def results(assignment: Assignment, record: Record) -> dict[str, Any]:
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
        tests.append(_entry(question.label, lines, score=score, max_score=question.points))
    if record.notes:
        tests.append(_entry("About your files", record.notes))
    if record.problems:
        tests.append(_entry("Needs attention", record.problems, visibility="hidden"))
    missing = [
        f"NOT GRADED: {name} is missing, cannot be read, or is not this assignment's notebook. "
        "Check that it opens, and submit again."
        for name in record.ungraded
    ]
    return {
        "output": "\n".join(missing) or "Received. Your marks will appear when they are published.",
        "output_format": "text",
        "test_output_format": "text",
        "visibility": "visible",
        "stdout_visibility": "hidden",
        "tests": tests,
    }


def _entry(name: str, lines: list[str], **fields: object) -> dict[str, object]:
    return {"name": name, "output": "\n".join(lines), "visibility": "after_published", **fields}


if __name__ == "__main__":
    try:
        run(Path(sys.argv[1]), sys.argv[2])
    except GraphgradeError as error:
        sys.exit(f"Error: {error}")
