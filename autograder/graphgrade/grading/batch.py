"""The `grade` command's work: decide who needs grading, run them, and store each as it ends."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

from nbgrader.utils import temp_attrs

from graphgrade.assignment.generate import generate
from graphgrade.course import Course
from graphgrade.errors import GraphgradeError
from graphgrade.execution import Job, Runner
from graphgrade.gradebook.database import open_gradebook
from graphgrade.gradebook.marks import save_penalties
from graphgrade.gradebook.records import load_records
from graphgrade.gradebook.standings import Standing, read_standings
from graphgrade.grading.preparing import Examiner, Work
from graphgrade.grading.storing import Store
from graphgrade.grading.trials import model_faults
from graphgrade.outputs import Outputs
from graphgrade.settings import read_settings


@dataclass(frozen=True)
class Summary:
    standings: dict[str, Standing]
    """Every submission asked for, whether graded in this run or an earlier one."""
    graded: set[str]
    points: float
    notes: list[str]

    @property
    def held(self) -> list[str]:
        return [student for student, standing in self.standings.items() if standing.is_held]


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
    outputs = Outputs(course)
    with course.lock(), open_gradebook(course) as gradebook:
        standings = read_standings(course, gradebook, examiner.assignment)
        if not standings.submissions:
            folder = course.relative(course.submitted(name, "<student>"))
            raise GraphgradeError(f"There is nothing to grade: no folder {folder} exists.")
        filed_as = {s.name: s.submission for s in standings.students if s.submission}
        filed_as |= {student: student for student in standings.submissions}
        students = sorted({filed_as[s] for s in course.select(filed_as, name, *patterns)})
        enrolled = {student.id for student in gradebook.students}
        strangers = set() if examiner.converter.create_student else set(students) - enrolled
        present = set(course.students(name)) - strangers
        waiting = [
            student
            for student in students
            if student in present
            and (force or _needs_grading(examiner, standings.submissions[student]))
        ]
        if waiting:
            outputs.refuse_inputs(course.autograded(name, waiting[0]))
            records = load_records(gradebook, name)
            progress(0, len(waiting))
            with examiner.open_runner() as runner:
                _check_the_tests(examiner, runner)
                store = Store(gradebook, examiner, outputs)
                for done, work in enumerate(_graded(examiner, runner, waiting), 1):
                    store.save(work, records.get(work.record.student))
                    _call_hook(
                        examiner, work.record.student, examiner.converter.run_post_convert_hook
                    )
                    progress(done, len(waiting))
            standings = read_standings(course, gradebook, examiner.assignment)
        current = {s: each.penalties for s, each in standings.submissions.items() if each.record}
        save_penalties(gradebook, name, current)
    for student in strangers:
        reason = "not graded: not in the gradebook, and Autograde.create_student is off"
        standings.submissions[student].reasons = [reason]
    asked = {student: standings.submissions[student] for student in students}
    return Summary(asked, set(waiting), standings.points, outputs.notes)


def _needs_grading(examiner: Examiner, standing: Standing) -> bool:
    if standing.record is None:
        return standing.is_waiting
    folder = examiner.course.autograded(examiner.assignment.name, standing.submission)
    intact = all((folder / f"{name}.ipynb").is_file() for name in standing.record.tests)
    return standing.record.retry or not intact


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
