"""The commands around grading: collecting work, and handing back feedback and marks."""

from collections import defaultdict
from collections.abc import Iterable
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from graphgrade.cli._grading import NEEDS_ATTENTION, AssignmentName, open_course
from graphgrade.errors import GraphgradeError

if TYPE_CHECKING:
    from graphgrade.course import Course
    from graphgrade.gradebook.results import StudentResult

app = typer.Typer()


class Format(StrEnum):
    CSV = "csv"
    CANVAS = "canvas"
    MOODLE = "moodle"


@app.command()
def collect(
    assignment: AssignmentName,
    path: Annotated[
        Path, typer.Argument(exists=True, help="A Canvas or Moodle download, a zip or a folder.")
    ],
    roster: Annotated[
        Path | None,
        typer.Option(exists=True, dir_okay=False, help="A CSV class list, to see who is missing."),
    ] = None,
    student: Annotated[
        str | None, typer.Option(metavar="ID", help="All of PATH is this student's work.")
    ] = None,
) -> None:
    """Copy each student's latest attempt to submitted/, keeping earlier ones.

    Exit status: 0 all placed, 3 finished but some files were refused or not placed, 1 no run.
    """
    from graphgrade.collect import collector
    from graphgrade.gradebook import holds
    from graphgrade.gradebook.reading import load_results
    from graphgrade.gradebook.results import Status

    course = open_course()
    done = collector.collect(course, assignment, path, roster, student)
    _say(
        f"{assignment}: {len(done.new)} new, {len(done.replaced)} replaced, "
        f"{len(done.unchanged)} unchanged."
    )
    kept = (f"{who}: {course.relative(folder)}" for who, folder in done.replaced.items())
    _list("Earlier attempts, kept", kept)
    _list("Left alone, as a later attempt is already collected", done.older)
    _list("Left alone, as they are named for another assignment", done.for_other_work)
    _list("Passed over for a later upload", done.superseded)
    results = load_results(course, assignment)
    teams = defaultdict(list)
    for member in (s for s in results.students if s.group):
        teams[member.group].append(member.name)
    _list("Teams, each marked once", (f"{group}: {', '.join(ids)}" for group, ids in teams.items()))
    _list("Late", (s.name for s in results.students if s.late))
    missing = (s.person for s in results.having(Status.MISSING) if results.collection.roster.rows)
    _list("Not handed in", (f"{who.label} {who.email}".strip() for who in missing))
    _list("Not on the roster, or matching more than one row of it", results.strangers)
    _list("Not placed, as the name does not say whose it is (use --student)", done.unplaced)
    hand_ins = results.collection.hand_ins
    refused = [f"{who}: {hand_in.refused}" for who, hand_in in hand_ins.items() if hand_in.refused]
    doubts = [f"{who}: {why}" for who, hand_in in hand_ins.items() for why in holds.doubts(hand_in)]
    _list("Refused", refused)
    _list("Held, until you collect the right work or accept this", doubts)
    if done.anonymous:
        _say(
            "This download is anonymous, and Canvas imports marks only by student. Export with "
            "--format csv, and enter the marks in SpeedGrader by their anonymous ids."
        )
    if done.unplaced or refused or doubts:
        raise typer.Exit(NEEDS_ATTENTION)


@app.command()
def feedback(assignment: AssignmentName) -> None:
    """Write a self-contained page for each graded student, in feedback/."""
    from graphgrade.files.outputs import Outputs
    from graphgrade.gradebook.reading import load_results
    from graphgrade.gradebook.results import Status
    from graphgrade.reports.feedback import write_feedback

    course = open_course()
    results, outputs = load_results(course, assignment), Outputs(course)
    handed_in = [s for s in results.students if s.status is not Status.MISSING]
    written = [s for s in handed_in if s.record and write_feedback(course, results, s, outputs)]
    folder = course.relative(course.feedback(assignment, "<student>"))
    _say(f"Wrote feedback for {len(written)} of {len(handed_in)} students in {folder}/.")
    _list("Marks not final yet", _why(s for s in written if s.status is not Status.GRADED))
    _list("No new page", _why(s for s in handed_in if not s.record))
    _say(*outputs.notes)
    if len(written) < len(handed_in):
        raise typer.Exit(NEEDS_ATTENTION)


@app.command()
def report(
    assignment: AssignmentName,
    output: Annotated[Path | None, typer.Option(help="Default: reports/ASSIGNMENT.html.")] = None,
) -> None:
    """Write one page on the class: marks, pass rates, common failures and what is left to do."""
    from graphgrade.gradebook.reading import load_results
    from graphgrade.reports.report import render_report

    course = open_course()
    results = load_results(course, assignment)
    path = output or Path("reports", f"{assignment}.html")
    page = render_report(results).encode(errors="replace")
    _write(course, {path: page}, b": class report</title>")
    _list("Held back", _why(s for s in results.students if s.is_held))


@app.command()
def export(
    assignment: AssignmentName,
    format: Annotated[Format, typer.Option(case_sensitive=False)] = Format.CSV,
    output: Annotated[
        Path | None, typer.Option(help="Default: reports/ASSIGNMENT-FORMAT.csv.")
    ] = None,
    column: Annotated[
        str | None, typer.Option(help="The grade column's heading in the LMS: 'Colab 1 (4321)'.")
    ] = None,
    worksheet: Annotated[
        Path | None,
        typer.Option(exists=True, dir_okay=False, help="Moodle's grading worksheet, to fill in."),
    ] = None,
    out_of: Annotated[
        float | None, typer.Option(min=0.01, help="Scale the marks to this maximum.")
    ] = None,
    unfinished: Annotated[
        bool, typer.Option("--unfinished", help="Count what is not yet marked by hand as 0.")
    ] = False,
) -> None:
    """Write the final marks as a CSV file. A student without one gets no number, never 0.

    Exit status: 0 everyone who handed in has a mark, 3 some were held back, 1 no run.
    """
    from graphgrade.collect.collector import remember_worksheet
    from graphgrade.files.spreadsheet import table_bytes
    from graphgrade.gradebook.reading import load_results
    from graphgrade.gradebook.results import Status
    from graphgrade.reports.export import Export

    if worksheet and format is not Format.MOODLE:
        raise GraphgradeError("--worksheet goes with --format moodle.")
    output = output or Path("reports", f"{assignment}-{format}.csv")
    if worksheet and output.resolve() == worksheet.resolve():
        raise GraphgradeError("The output would overwrite the worksheet. Give another --output.")
    course = open_course()
    if worksheet:
        remember_worksheet(course, assignment, worksheet)
    results = load_results(course, assignment)
    marks = Export(results, out_of, unfinished)
    if format is Format.CSV:
        rows = marks.plain()
    elif format is Format.CANVAS:
        rows = marks.canvas(column)
    else:
        rows = marks.moodle_worksheet(worksheet, column) if worksheet else marks.moodle(column)
    # A filled-in worksheet has the headings of one that a marker may have typed in.
    signature = None if worksheet else table_bytes([rows[0][:8]]).rstrip()
    summary = f": {len(marks.exported)} marks, out of {marks.out_of:g}"
    _write(course, {output: table_bytes(rows)}, signature, summary)
    unmarked, missing = results.having(Status.UNMARKED), results.having(Status.MISSING)
    held = results.having(Status.ATTENTION, Status.NOT_GRADED)
    fate = "counted as 0" if unfinished else "held back (--unfinished counts it as 0)"
    _list(f"Manual marking unfinished, {fate}", _why(unmarked))
    _list("Held back", _why(held))
    _list(f"Left out, as {format.title()} would not know them", (s.name for s in marks.unknown))
    _list("Not handed in, so no mark", (": ".join([s.name, *s.reasons]) for s in missing))
    if held or marks.unknown or unmarked and not unfinished:
        raise typer.Exit(NEEDS_ATTENTION)


@app.command()
def solutions(assignment: AssignmentName) -> None:
    """Write worked notebooks without the hidden tests, in solutions/ASSIGNMENT/."""
    from graphgrade.release.publish import generate_without_leaks
    from graphgrade.reports.solutions import solution_files
    from graphgrade.settings import read_settings

    course = open_course()
    checked = generate_without_leaks(course, assignment, read_settings(course))
    files = solution_files(course, checked)
    _write(course, {Path("solutions", assignment, name): data for name, data in files.items()})


@app.command()
def gradescope(
    assignment: AssignmentName,
    output: Annotated[Path | None, typer.Option(help="Default: gradescope/ASSIGNMENT.zip.")] = None,
) -> None:
    """Write an autograder zip for Gradescope. It holds the solutions: keep it from students."""
    from graphgrade.integrations.gradescope.bundle import bundle

    course, path = open_course(), output or Path("gradescope", f"{assignment}.zip")
    _write(course, {path: bundle(course, assignment)}, b"lib/graphgrade/")


@app.command(context_settings={"allow_extra_args": True, "ignore_unknown_options": True})
def lab(
    context: typer.Context,
    exchange: Annotated[
        Path | None,
        typer.Option(help="The folder shared with students. Default: exchange/ in the course."),
    ] = None,
) -> None:
    """Open JupyterLab with nbgrader's exchange, Assignment List and Formgrader ready.

    Other options, such as --port, go to JupyterLab.
    """
    from graphgrade.integrations.lab import open_lab

    raise typer.Exit(open_lab(open_course(), exchange, context.args))


def _write(
    course: "Course", files: dict[Path, bytes], signature: bytes | None = None, summary: str = ""
) -> None:
    """Write all of the files or, if one is refused, none."""
    from graphgrade.files.outputs import Outputs

    outputs = Outputs(course)
    outputs.write(files, signature)
    _say(*(f"Wrote {path}{summary}." for path in files), *outputs.notes)


def _why(students: Iterable["StudentResult"]) -> list[str]:
    return [f"{s.name}: {s.status}: {'; '.join(s.reasons)}" for s in students]


def _list(title: str, lines: Iterable[str]) -> None:
    if lines := list(lines):
        _say(f"{title} ({len(lines)}):")
        for line in lines:
            _say(f"  {line}")


def _say(*lines: str) -> None:
    """Names of students and files must not be terminal codes."""
    for line in lines:
        typer.echo("".join(character if character.isprintable() else "?" for character in line))
