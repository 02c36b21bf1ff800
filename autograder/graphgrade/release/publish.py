"""The `release` command's work: every check first, and only then any change."""

import shutil
from collections.abc import Callable, Iterable

from graphgrade.assignment.generate import Assignment, converter, generate
from graphgrade.course import Course
from graphgrade.errors import GraphgradeError
from graphgrade.files import read_files
from graphgrade.files.outputs import Outputs
from graphgrade.gradebook.database import open_gradebook
from graphgrade.gradebook.register import register
from graphgrade.release._leaks import marker_faults, stray_attachments, stray_files
from graphgrade.settings import Graphgrade


def release(
    course: Course,
    names: list[str],
    settings: Graphgrade,
    test_faults: Callable[[Assignment], list[str]],
) -> list[str]:
    """Release all of the assignments named or, if any has a fault, none. Says what it did."""
    outputs = Outputs(course, releasing=True)
    assignments = [generate_without_leaks(course, name, settings) for name in names]
    for assignment in assignments:
        refuse_strays(course, assignment, outputs)
        if any(template.has_tests for template in assignment.notebooks):
            _refuse(assignment.name, test_faults(assignment))
    said = []
    with course.lock(), open_gradebook(course) as gradebook:
        register(gradebook, *assignments)
        for assignment in assignments:
            write_release(course, assignment, outputs)
            tests = sum(not question.by_hand for question in assignment.questions)
            folder = course.relative(course.release(assignment.name))
            said.append(f"Released {folder} (tests: {tests}, points: {assignment.points:g}).")
        said += [_withdraw(course, n, outputs) for n in course.released() if _is_gone(course, n)]
    return said + outputs.notes


def refuse_strays(course: Course, assignment: Assignment, outputs: Outputs) -> None:
    """A file put into the release by hand can neither be deleted nor go out unchecked."""
    folder = course.release(assignment.name)
    outputs.refuse_inputs(folder)
    _refuse(
        assignment.name,
        (
            f"{course.relative(folder / name)} is not in the source, and graphgrade did not write "
            "it. Move it to the source folder, or delete it."
            for name in sorted(set(outputs.strangers(folder)) - set(assignment.release_files()))
        ),
    )


def _is_gone(course: Course, name: str) -> bool:
    return any(course.release(name).glob("*.ipynb")) and name not in course.assignments()


def _withdraw(course: Course, name: str, outputs: Outputs) -> str:
    folder = course.release(name)
    if folder.is_symlink() or outputs.strangers(folder):
        return f"{course.relative(folder)} has no source. Delete it if students should not get it."
    shutil.rmtree(folder)
    return f"Removed {course.relative(folder)}, whose source is gone."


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


def write_release(course: Course, assignment: Assignment, outputs: Outputs) -> None:
    folder, files = course.release(assignment.name), assignment.release_files()
    if is_released(course, assignment):
        outputs.remember({folder / name: data for name, data in files.items()})
    else:
        outputs.write_folder(folder, files)
        converter(course).set_permissions(assignment.name, ".")


def _refuse(name: str, faults: Iterable[str]) -> None:
    if listed := "".join(f"\n  - {fault}" for fault in faults):
        raise GraphgradeError(f"{name} is not released, and nothing was changed.{listed}")
