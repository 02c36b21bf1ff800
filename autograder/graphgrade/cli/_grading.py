"""The commands that release and grade an assignment."""

from typing import TYPE_CHECKING, Annotated

import typer

if TYPE_CHECKING:
    from graphgrade.course import Course

NEEDS_ATTENTION = 3

app = typer.Typer()

AssignmentName = Annotated[str, typer.Argument(help="The name of a folder in source/.")]
Jobs = Annotated[
    int | None,
    typer.Option("--jobs", "-j", min=1, help="Notebooks to run at once. Default: one a core."),
]
NoIsolation = Annotated[
    bool, typer.Option("--no-isolation", help="Let notebooks reach your files and the network.")
]


def open_course() -> "Course":
    from graphgrade.course import Course

    return Course.open()


@app.command()
def release(
    assignment: Annotated[str | None, typer.Argument(help="Default: every assignment.")] = None,
    jobs: Jobs = None,
    no_isolation: NoIsolation = False,
) -> None:
    """Check the source, then write release/ and the gradebook.

    A refused release changes nothing.
    """
    from graphgrade.grading.grader import Grader
    from graphgrade.grading.verification import release_faults
    from graphgrade.release import publish
    from graphgrade.settings import read_settings

    course = open_course()
    settings = read_settings(course, jobs=jobs, isolated=False if no_isolation else None)
    names = [assignment] if assignment else course.assignments() or [""]
    for line in publish.release(
        course, names, settings, lambda each: release_faults(Grader(course, each, settings))
    ):
        typer.echo(line)


@app.command()
def grade(
    assignment: AssignmentName,
    student: Annotated[
        list[str] | None, typer.Option(help="Only this student id or pattern. May be repeated.")
    ] = None,
    jobs: Jobs = None,
    scheduler: Annotated[
        str | None, typer.Option(metavar="ADDRESS", help="Run on this Dask scheduler's workers.")
    ] = None,
    force: Annotated[bool, typer.Option("--force", help="Grade unchanged work again.")] = False,
    no_verify: Annotated[
        bool, typer.Option("--no-verify", help="Grade even if the model solution fails.")
    ] = False,
    no_isolation: NoIsolation = False,
) -> None:
    """Repair, run and score the submissions that are new or have changed.

    Exit status: 0 all graded, 3 finished but some need attention, 1 could not run.
    """
    from rich.console import Console
    from rich.progress import MofNCompleteColumn, Progress

    from graphgrade.cli._table import print_summary
    from graphgrade.grading import batch
    from graphgrade.grading.grader import load_grader
    from graphgrade.release.publish import is_released

    course = open_course()
    grader = load_grader(
        course,
        assignment,
        jobs=jobs,
        scheduler=scheduler,
        verify=False if no_verify else None,
        isolated=False if no_isolation else None,
    )
    if not any(template.has_marks for template in grader.assignment.notebooks):
        typer.echo(f"{assignment} has no graded cells, so there is nothing to grade.")
        return
    if not is_released(course, grader.assignment):
        typer.echo(
            f"Note: release/ is not what the source of {assignment} now generates. "
            "Grading follows the source.",
            err=True,
        )
    console = Console(stderr=True)
    with Progress(
        *Progress.get_default_columns(),
        MofNCompleteColumn(),
        console=console,
        transient=True,
        refresh_per_second=4,
        disable=not console.is_terminal,
    ) as bar:
        task = bar.add_task("Grading", total=None)
        summary = batch.grade(
            grader,
            student or (),
            force=force,
            progress=lambda done, total: bar.update(task, completed=done, total=total),
        )
    print_summary(summary, assignment, Console())
    if summary.held:
        raise typer.Exit(NEEDS_ATTENTION)


@app.command()
def audit(
    assignment: AssignmentName,
    exercise: Annotated[
        list[str] | None,
        typer.Option(help="Only this answer: its id, NOTEBOOK/ID or a pattern. May be repeated."),
    ] = None,
    jobs: Jobs = None,
    no_isolation: NoIsolation = False,
) -> None:
    """Put small mistakes into the model answers, and list those that keep full marks.

    Exit status: 0 none does, 3 some do, 1 could not run.
    """
    from graphgrade.cli._table import print_findings
    from graphgrade.grading.audit import audit
    from graphgrade.grading.grader import load_grader

    course, is_clean = open_course(), True
    grader = load_grader(course, assignment, jobs=jobs, isolated=False if no_isolation else None)
    for notebook, findings in audit(grader, exercise or ()):
        print_findings(findings, f"{assignment}/{notebook}", course.relative(findings.records))
        is_clean &= not findings.survivors and not findings.outdated
    if not is_clean:
        raise typer.Exit(NEEDS_ATTENTION)


@app.command()
def accept(
    assignment: AssignmentName,
    students: Annotated[list[str], typer.Argument(help="The ids of the students.")],
) -> None:
    """Let submissions that need attention stand as they are.

    A missing notebook then counts 0, and a manual mark on a changed answer counts in full.
    """
    from graphgrade.gradebook import accepting

    for student, reasons in accepting.accept(open_course(), assignment, students).items():
        typer.echo(f"{student}: " + (f"accepted: {'; '.join(reasons)}" if reasons else "was fine"))
