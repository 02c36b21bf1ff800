"""The closing table of a grading run."""

from rich.console import Console
from rich.table import Table
from rich.text import Text

from graphgrade.grading.batch import Summary

SMALL_CLASS = 20
"""Up to this many students are all listed; beyond it, only those with something to report."""


def print_summary(summary: Summary, assignment: str, console: Console) -> None:
    table = Table("Student", "Score", "Result", "Details", box=None, pad_edge=False)
    for column in table.columns:
        column.overflow = "fold"
    # Those who need attention come last, where they stay on the screen.
    for record in sorted(summary.records.values(), key=lambda record: bool(record.attention)):
        fresh = record.student in summary.graded
        if record.attention or fresh and (record.notes or len(summary.graded) <= SMALL_CLASS):
            unmarked = record.student not in summary.scores or record.problems and record.ungraded
            table.add_row(
                _plain(record.student),
                "-" if unmarked else f"{summary.scores[record.student]:g}/{summary.max_score:g}",
                Text(record.status, style="bold red" if record.attention else "green"),
                _plain("\n".join(record.attention + record.notes)),
            )
    if table.row_count:
        console.print(table)
    fine = [summary.records[s] for s in summary.graded if not summary.records[s].attention]
    attention = len(summary.needing_attention)
    console.print(
        _plain(
            f"{assignment}: {len(fine)} graded ({sum(bool(r.notes) for r in fine)} repaired or "
            f"noted), {len(summary.records) - len(fine) - attention} unchanged, "
            f"{attention} {'needs' if attention == 1 else 'need'} attention."
        ),
        soft_wrap=True,
    )
    if attention:
        console.print(
            _plain(
                "Put each right and grade again, or let it stand with "
                f"`graphgrade accept {assignment} STUDENT`."
            ),
            soft_wrap=True,
        )


def _plain(text: str) -> Text:
    """Names of students and files are neither markup nor terminal codes."""
    return Text("".join(c if c.isprintable() or c == "\n" else "?" for c in text))
