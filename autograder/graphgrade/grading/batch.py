"""The `grade` command's work: decide who needs grading, run them, and store each as it ends."""

from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass

from nbgrader.utils import temp_attrs

from graphgrade.errors import GraphgradeError
from graphgrade.execution import Job, Runner
from graphgrade.files.outputs import Outputs
from graphgrade.gradebook.database import open_gradebook
from graphgrade.gradebook.marks import save_penalties
from graphgrade.gradebook.reading import read_results
from graphgrade.gradebook.results import StudentResult
from graphgrade.gradebook.storing import Store
from graphgrade.grading.grader import Grader, Work
from graphgrade.grading.verification import model_faults


@dataclass(frozen=True)
class Summary:
    results: dict[str, StudentResult]
    """Every submission asked for, whether graded in this run or an earlier one."""
    graded: set[str]
    points: float
    notes: list[str]

    @property
    def held(self) -> list[str]:
        return [student for student, result in self.results.items() if result.is_held]


def grade(
    grader: Grader,
    patterns: Iterable[str] = (),
    *,
    force: bool = False,
    progress: Callable[[int, int], None] = lambda done, total: None,
) -> Summary:
    """Grade the students whose ids match `patterns`, unless nothing has changed for them."""
    course, name = grader.course, grader.assignment.name
    outputs = Outputs(course)
    with course.lock(), open_gradebook(course) as gradebook:
        results = read_results(course, gradebook, grader.assignment)
        if not results.submissions:
            folder = course.relative(course.submitted(name, "<student>"))
            raise GraphgradeError(f"There is nothing to grade: no folder {folder} exists.")
        filed_as = {s.name: s.submission for s in results.students if s.submission}
        filed_as |= {student: student for student in results.submissions}
        students = sorted({filed_as[s] for s in course.select(filed_as, name, *patterns)})
        enrolled = {student.id for student in gradebook.students}
        strangers = set() if grader.converter.create_student else set(students) - enrolled
        present = set(course.students(name)) - strangers
        waiting = [
            student
            for student in students
            if student in present
            and (force or _needs_grading(grader, results.submissions[student]))
        ]
        if waiting:
            outputs.refuse_inputs(course.autograded(name, waiting[0]))
            progress(0, len(waiting))
            with grader.open_runner() as runner:
                _check_the_tests(grader, runner)
                store = Store(gradebook, grader.assignment)
                for done, work in enumerate(_graded(grader, runner, waiting), 1):
                    _save(grader, work, store, outputs)
                    progress(done, len(waiting))
            results = read_results(course, gradebook, grader.assignment)
        current = {s: each.penalties for s, each in results.submissions.items() if each.record}
        save_penalties(gradebook, name, current)
    for student in strangers:
        reason = "not graded: not in the gradebook, and Autograde.create_student is off"
        results.submissions[student].reasons = [reason]
    asked = {student: results.submissions[student] for student in students}
    return Summary(asked, set(waiting), results.points, outputs.notes)


def _save(grader: Grader, work: Work, store: Store, outputs: Outputs) -> None:
    name, student = grader.assignment.name, work.record.student
    previous = store.records.get(student)
    earlier = previous.answers if previous else grader.answers_graded_before(student)
    with store.saving(work.record, work.submission.timestamp, work.no_response, earlier):
        outputs.write_folder(grader.course.autograded(name, student), work.files)
        grader.converter.set_permissions(name, student)
    _call_hook(grader, student, grader.converter.run_post_convert_hook)


def _needs_grading(grader: Grader, result: StudentResult) -> bool:
    if result.record is None:
        return result.is_waiting
    folder = grader.course.autograded(grader.assignment.name, result.submission)
    intact = all((folder / f"{name}.ipynb").is_file() for name in result.record.tests)
    return result.record.retry or not intact


def _check_the_tests(grader: Grader, runner: Runner) -> None:
    """A missing package or a broken test would otherwise give the whole class a quiet 0."""
    if grader.settings.verify and (faults := list(model_faults(grader, runner, strict=False))):
        raise GraphgradeError(
            "Nobody was graded, because the model solution itself fails here."
            + "".join(f"\n  - {fault}" for fault in faults)
            + "\nFix that, or grade regardless with --no-verify (c.Graphgrade.verify = False)."
        )


def _graded(grader: Grader, runner: Runner, students: list[str]) -> Iterator[Work]:
    """Each submission once all of its notebooks are back. Only a few are in memory at a time."""
    running: dict[str, Work] = {}
    unusable: list[str] = []

    def prepare(student: str) -> Work:
        return grader.prepare(student, grader.course.submitted(grader.assignment.name, student))

    def jobs() -> Iterator[Job]:
        for student in students:
            _call_hook(grader, student, grader.converter.run_pre_convert_hook)
            work = prepare(student)
            if not work.jobs:
                unusable.append(student)
                continue
            running.update((job.key, work) for job in work.jobs.values())
            yield from work.in_turn()

    for outcome in runner.run(jobs()):
        work = running.pop(outcome.key)
        work.receive(outcome)
        if not work.jobs:
            yield work
    for student in unusable:
        work = prepare(student)
        for outcome in runner.run(work.in_turn()):  # None, unless it was just replaced.
            work.receive(outcome)
        yield work


def _call_hook(grader: Grader, student: str, run_hook: Callable[[], None]) -> None:
    """nbgrader's hooks learn whom they are called for from the converter's own state."""
    converter, name = grader.converter, grader.assignment.name
    if converter.pre_convert_hook or converter.post_convert_hook:
        folder = grader.course.submitted(name, student)
        converter.notebooks = sorted(map(str, folder.glob("*.ipynb")))
        with temp_attrs(converter.coursedir, assignment_id=name, student_id=student):
            run_hook()
