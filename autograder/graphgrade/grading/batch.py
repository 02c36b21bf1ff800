"""The `grade` command's work: decide who needs grading, run them, and store each as it ends."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from fnmatch import fnmatchcase
from pathlib import Path

from nbgrader.api import Gradebook, SubmittedAssignment
from nbgrader.utils import temp_attrs

from graphgrade.course import Course
from graphgrade.errors import GraphgradeError
from graphgrade.execution import Job, Runner
from graphgrade.grading.lateness import LatePenalties
from graphgrade.grading.preparing import Examiner, Work
from graphgrade.grading.storing import Store
from graphgrade.grading.trials import model_faults
from graphgrade.records import Record, load_records, submissions_of
from graphgrade.release.generate import generate
from graphgrade.settings import read_settings


@dataclass(frozen=True)
class Summary:
    records: dict[str, Record]
    """Every student asked for, whether graded in this run or an earlier one."""
    graded: set[str]
    scores: dict[str, float]
    """Totals so far, less late penalties."""
    max_score: float

    @property
    def needing_attention(self) -> list[Record]:
        return [record for record in self.records.values() if record.attention]


def examiner_for(course: Course, assignment: str, **overrides: object) -> Examiner:
    """Loads an assignment for grading. `overrides` go over the course's `Graphgrade` settings."""
    return Examiner(course, generate(course, assignment), read_settings(course, **overrides))


def grade(
    examiner: Examiner,
    patterns: Iterable[str] = (),
    *,
    force: bool = False,
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> Summary:
    """Grade the students whose ids match `patterns`, unless nothing has changed for them."""
    course, name = examiner.course, examiner.assignment.name
    students = _select(course, name, patterns)
    with course.lock(), course.gradebook() as gradebook:
        records = load_records(gradebook, name)
        strangers = _strangers(gradebook, examiner, students)
        waiting = [
            student
            for student in students
            if student not in strangers
            and (force or _needs_grading(examiner, records.get(student)))
        ]
        if waiting:
            progress(0, len(waiting))
            with examiner.open_runner() as runner:
                _check_the_tests(examiner, runner)
                store = Store(gradebook, examiner)
                for done, work in enumerate(_graded(examiner, runner, waiting), 1):
                    store.save(work, records.get(work.record.student))
                    _call_hook(
                        examiner, work.record.student, examiner.converter.run_post_convert_hook
                    )
                    progress(done, len(waiting))
        LatePenalties(course).refresh(gradebook, name, set(students) - set(waiting))
        records = load_records(gradebook, name) | strangers
        return Summary(
            records={student: records[student] for student in students},
            graded=set(waiting),
            scores=_scores(gradebook, name),
            max_score=examiner.assignment.points,
        )


def grade_folder(examiner: Examiner, folder: Path) -> Record:
    """Repair, run and score one folder. This stores nothing and does not read the source."""
    work = examiner.prepare(folder.name, folder)
    if work.jobs:
        with examiner.open_runner() as runner:
            for outcome in runner.run(list(work.jobs.values())):
                work.receive(outcome)
    return work.record


def _select(course: Course, assignment: str, patterns: Iterable[str]) -> list[str]:
    everyone = course.students(assignment)
    if not everyone:
        folder = course.relative(course.submitted(assignment, "<student>"))
        raise GraphgradeError(f"There is nothing to grade: no folder {folder} exists.")
    chosen = set()
    for pattern in list(patterns) or [course.directory.student_id]:
        matching = {s for s in everyone if s == pattern or fnmatchcase(s, pattern)}
        if not matching:
            raise GraphgradeError(f"No student called {pattern!r} has submitted {assignment}.")
        chosen |= matching
    return sorted(chosen - set(course.directory.student_id_exclude.split(",")))


def _strangers(gradebook: Gradebook, examiner: Examiner, students: list[str]) -> dict[str, Record]:
    if examiner.converter.create_student:
        return {}
    problem = "not graded: not in the gradebook, and Autograde.create_student is off"
    unknown = set(students) - {student.id for student in gradebook.students}
    return {student: Record(student, problems=[problem]) for student in unknown}


def _needs_grading(examiner: Examiner, record: Record | None) -> bool:
    if record is None or record.retry:
        return True
    folder = examiner.course.autograded(examiner.assignment.name, record.student)
    intact = all((folder / f"{name}.ipynb").is_file() for name in record.tests)
    return not (intact and examiner.is_current(record))


def _check_the_tests(examiner: Examiner, runner: Runner) -> None:
    """A missing package or a broken test would otherwise give the whole class a quiet 0."""
    if examiner.settings.verify and (faults := list(model_faults(examiner, runner, strict=False))):
        raise GraphgradeError(
            "Nobody was graded, because the model solution itself fails here."
            + "".join(f"\n  - {fault}" for fault in faults)
            + "\nFix that, or grade regardless with --no-verify (c.Graphgrade.verify = False)."
        )


def _graded(examiner: Examiner, runner: Runner, students: list[str]) -> Iterator[Work]:
    """Each submission once all of its notebooks are back. Only a few are in memory at a time."""
    running: dict[str, Work] = {}
    unusable: list[str] = []

    def prepare(student: str) -> Work:
        return examiner.prepare(
            student, examiner.course.submitted(examiner.assignment.name, student)
        )

    def jobs() -> Iterator[Job]:
        for student in students:
            _call_hook(examiner, student, examiner.converter.run_pre_convert_hook)
            work = prepare(student)
            if not work.jobs:
                unusable.append(student)
            for job in list(work.jobs.values()):
                running[job.key] = work
                yield job

    for outcome in runner.run(jobs()):
        work = running.pop(outcome.key)
        work.receive(outcome)
        if not work.jobs:
            yield work
    for student in unusable:
        work = prepare(student)
        for outcome in runner.run(list(work.jobs.values())):  # None, unless it was just replaced.
            work.receive(outcome)
        yield work


def _call_hook(examiner: Examiner, student: str, run_hook: Callable[[], None]) -> None:
    """nbgrader's hooks learn whom they are called for from the converter's own state."""
    converter, name = examiner.converter, examiner.assignment.name
    if converter.pre_convert_hook or converter.post_convert_hook:
        folder = examiner.course.submitted(name, student)
        converter.notebooks = sorted(map(str, folder.glob("*.ipynb")))
        with temp_attrs(converter.coursedir, assignment_id=name, student_id=student):
            run_hook()


def _scores(gradebook: Gradebook, assignment: str) -> dict[str, float]:
    rows = gradebook.db.execute(
        submissions_of(assignment).with_only_columns(
            SubmittedAssignment.student_id,
            SubmittedAssignment.score,
            SubmittedAssignment.late_submission_penalty,
        )
    )
    return {student: max(0, score - penalty) for student, score, penalty in rows}
