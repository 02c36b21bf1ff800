"""CSV files as spreadsheets and learning management systems save and open them."""

import csv
import io
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from pathlib import Path

from bs4 import UnicodeDammit

from graphgrade.errors import GraphgradeError

Value = str | float | None


class Verbatim(str):
    """A cell of someone else's file, which is written back exactly as it was."""


@dataclass(frozen=True)
class Table:
    """A header and the rows under it, each as long as the header, by line number."""

    header: list[str]
    rows: dict[int, list[str]]
    verbatim: dict[int, list[Verbatim]]
    """The same rows, with the spaces around each cell."""

    def column(self, *titles: str) -> int | None:
        """Find the first of `titles` that heads a column, however it is spelled."""
        keys = [squash(title) for title in self.header]
        return next((keys.index(key) for key in map(squash, titles) if key in keys), None)


def squash(text: str) -> str:
    """Keep only letters and digits, in one case: `Student_ID ` and `student id` are the same."""
    return re.sub(r"[\W_]", "", text.casefold())


def number_in(cell: str) -> float | None:
    """A cell's number. Its last point or comma is the decimal mark, and others group digits."""
    found = re.fullmatch(r"(\d[\d.,' ]*?)(?:[.,](\d+))?", cell)
    return float(re.sub(r"\D", "", found[1]) + f".{found[2] or 0}") if found else None


def read_table(path: Path, titles: Sequence[str]) -> Table:
    """Read the table whose header is the row that holds most of `titles`."""
    text = UnicodeDammit(path.read_bytes(), user_encodings=["utf-8", "cp1252"]).unicode_markup
    wanted = {squash(title) for title in titles}

    def known(row: list[str]) -> int:
        return len(wanted.intersection(map(squash, row)))

    try:
        readings = [_rows(text or "", separator) for separator in ",;\t|"]
    except csv.Error as error:
        raise GraphgradeError(f"{path} is not a CSV file: {error}.") from error
    saved = max(readings, key=lambda rows: max(map(known, rows.values()), default=0))
    rows = {line: [" ".join(cell.split()) for cell in row] for line, row in saved.items()}
    if not any(map(known, rows.values())):
        raise GraphgradeError(
            f"{path} has no header that names one of these columns: {', '.join(titles)}. "
            "Add one, and save the file as CSV. Download a Moodle worksheet in English."
        )
    top = max(rows, key=lambda line: known(rows[line]))
    header = rows[top]
    body = {line: row for line, row in rows.items() if line > top and row != header}
    for line, row in body.items():
        if any(row[len(header) :]):
            raise GraphgradeError(
                f"{path}, line {line}: {len(row)} cells under {len(header)} headings. "
                "Put quotation marks around a cell that holds the separator."
            )
    padding = [""] * len(header)
    return Table(
        header,
        {line: (row + padding)[: len(header)] for line, row in body.items()},
        {line: [*map(Verbatim, saved[line] + padding)][: len(header)] for line in body},
    )


def _rows(text: str, separator: str) -> dict[int, list[str]]:
    reader = csv.reader(io.StringIO(text, newline=""), delimiter=separator, skipinitialspace=True)
    rows = ((reader.line_num, row) for row in reader)
    return {line: row for line, row in rows if "".join(row).strip()}


def table_bytes(rows: Iterable[Sequence[Value]]) -> bytes:
    """A CSV file in which Excel reads the names rightly and runs nothing of ours."""
    text = io.StringIO()
    csv.writer(text).writerows([_escaped(cell) for cell in row] for row in rows)
    return text.getvalue().encode("utf-8-sig")


def _escaped(cell: Value) -> str:
    if cell is None:
        return ""
    if not isinstance(cell, str):
        return format_points(cell)
    # A lone dash is how Moodle writes "never", and is no formula.
    is_formula = re.match(r"\s*[=+\-@].", cell, re.DOTALL)
    return f"'{cell}" if is_formula and not isinstance(cell, Verbatim) else cell


def format_points(points: float) -> str:
    return f"{round(points, 4) + 0:.10g}"
