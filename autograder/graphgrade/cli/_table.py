"""What a grading run and an audit print at their end."""

import json
from typing import TYPE_CHECKING

from rich.console import Console
from rich.table import Table
from rich.text import Text

from graphgrade.gradebook.results import Status
from graphgrade.grading.batch import Summary

if TYPE_CHECKING:
    from graphgrade.grading.audit import Findings

SMALL_CLASS = 20
"""Up to this many students are all listed; beyond it, only those with something to report."""
RESULTS = {
    Status.GRADED: Text("graded", style="green"),
    Status.UNMARKED: Text("to be marked", style="yellow"),
}


def print_summary(summary: Summary, assignment: str, console: Console) -> None:
    table = Table("Student", "Score", "Result", "Details", box=None, pad_edge=False)
    for column in table.columns:
        column.overflow = "fold"
    # Those who need attention come last, where they stay on the screen.
    for student, result in sorted(summary.results.items(), key=lambda item: item[1].is_held):
        notes = result.record.notes if result.record else []
        is_news = student in summary.graded and (notes or len(summary.graded) <= SMALL_CLASS)
        if result.is_held or is_news:
            table.add_row(
                _plain(student),
                f"{result.total:g}/{summary.points:g}" if result.marks else "-",
                RESULTS.get(result.status, Text("needs attention", style="bold red")),
                _plain("\n".join((result.reasons if result.is_held else []) + notes)),
            )
    if table.row_count:
        console.print(table)
    fine = [s for s in summary.results.values() if not s.is_held]
    fresh = [s.record for s in fine if s.record and s.submission in summary.graded]
    held = len(summary.results) - len(fine)
    lines = [
        f"{assignment}: {len(fresh)} graded ({sum(bool(r.notes) for r in fresh)} repaired or "
        f"noted), {len(fine) - len(fresh)} unchanged, "
        f"{held} {'needs' if held == 1 else 'need'} attention."
    ]
    if unmarked := sum(s.status is Status.UNMARKED for s in fine):
        lines.append(f"{unmarked} still to be marked by hand: `graphgrade lab` opens Formgrader.")
    if held:
        lines.append(
            "Put each right and grade again, or let it stand with "
            f"`graphgrade accept {assignment} STUDENT`."
        )
    console.print(_plain("\n".join(lines + summary.notes)), soft_wrap=True)


def print_findings(found: "Findings", notebook: str, records: str) -> None:
    """The survivors are printed as TOML, ready to be copied to the records."""
    caught = found.mutants - found.equivalent - len(found.survivors)
    print(
        f"{notebook}: of {found.mutants} mutants, {caught} lose marks, {found.equivalent} are "
        f"recorded as equivalent, and {len(found.survivors)} keep full marks."
    )
    if found.survivors:
        print(f"Add a test for each. If one is a right answer too, give the reason in {records}.")
    for answer in dict(found.survivors):
        changes = [change for name, change in found.survivors if name == answer]
        print(f"\n[{answer}]", *(f'{json.dumps(change)} = ""' for change in changes), sep="\n")
    for answer, change in found.outdated:
        print(f"Delete from {records}, as it is not a survivor: [{answer}] {change}")


def _plain(text: str) -> Text:
    """Names of students and files are neither markup nor terminal codes."""
    return Text("".join(c if c.isprintable() or c == "\n" else "?" for c in text))
