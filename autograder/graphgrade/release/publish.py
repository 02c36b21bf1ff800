"""The `release` command's work: every check first, and only then any change."""

from collections.abc import Iterable

from graphgrade.course import Course
from graphgrade.errors import GraphgradeError
from graphgrade.folders import read_files, replace_folder
from graphgrade.grading.preparing import Examiner
from graphgrade.grading.trials import blank_faults, model_faults
from graphgrade.release.generate import Assignment, converter, generate
from graphgrade.release.leaks import marker_faults, stray_attachments, stray_files
from graphgrade.release.register import register
from graphgrade.settings import Graphgrade


def release(course: Course, names: list[str], settings: Graphgrade) -> list[Assignment]:
    """Release all of the assignments named or, if any has a fault, none of them."""
    assignments = [generate_without_leaks(course, name, settings) for name in names]
    for assignment in assignments:
        if any(template.has_tests for template in assignment.notebooks):
            examiner = Examiner(course, assignment, settings)
            with examiner.open_runner() as runner:
                faults = [*model_faults(examiner, runner), *blank_faults(examiner, runner)]
            _refuse(assignment.name, faults)
    with course.lock(), course.gradebook() as gradebook:
        for assignment in assignments:
            register(gradebook, assignment)
        gradebook.db.commit()
        for assignment in assignments:
            write_release(course, assignment)
    return assignments


def generate_without_leaks(course: Course, name: str, settings: Graphgrade) -> Assignment:
    course.require(name)
    _refuse(name, marker_faults(course, name))
    assignment = generate(course, name)
    files = stray_files(course, assignment, settings.allowed_files)
    _refuse(name, [*files, *stray_attachments(assignment)])
    return assignment


def is_released(course: Course, assignment: Assignment) -> bool:
    """Whether release/ holds just what the source generates."""
    released = read_files(course.release(assignment.name), course.directory.ignore)
    return released == assignment.release_files()


def write_release(course: Course, assignment: Assignment) -> None:
    if not is_released(course, assignment):
        replace_folder(course.release(assignment.name), assignment.release_files())
        converter(course).set_permissions(assignment.name, ".")


def _refuse(name: str, faults: Iterable[str]) -> None:
    if listed := "".join(f"\n  - {fault}" for fault in faults):
        raise GraphgradeError(f"{name} is not released, and nothing was changed.{listed}")
