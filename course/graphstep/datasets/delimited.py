"""Split an edge list's text into rows of cells, setting its comments aside."""

import csv
import re
from dataclasses import dataclass
from itertools import islice

from graphstep.datasets.edges import GraphFileError

SAMPLE_LINES = 200
# The attributes that networkx.write_edgelist puts after an edge's ends.
ATTRIBUTE_DICT = r"\{(?:'.*)?\}"


@dataclass
class Rows:
    """The rows that hold something, without their trailing empty cells."""

    cells: list[list[str]]
    lines: list[int]
    comments: dict[int, str]
    separator: str

    def split(self, line: str) -> list[str]:
        return _split(line, self.separator)


def read_rows(text: str, separator: str | None, comments: str | None) -> Rows:
    if separator is not None and len(separator) != 1:
        raise ValueError(f"separator must be one character, not {separator!r}.")
    if "\0" in text:
        raise GraphFileError('It is not plain text. If it is UTF-16, pass encoding="utf-16".')
    if declared := re.match(r"sep=(.)$", text, re.MULTILINE):
        separator, text = separator or declared[1], text[declared.end() :]
    marks = tuple("#%" if comments is None else comments)
    if "#" in marks and "# " in text:
        # "Room # 4" is a name, and so is anything in quotes.
        text = re.sub(r'(?m)^([^\n"#]*[^\s"#,;|])[ \t]+# +[^\d\s"][^\n"]*$', r"\1", text)
    if "{" in text:
        text = re.sub(rf"(?m)(?<=[ \t,;|]){ATTRIBUTE_DICT}$", _quoted, text)

    lines = text.split("\n")
    found = {}
    if any(mark in text for mark in marks):
        for index, line in enumerate(lines):
            if line.lstrip().startswith(marks):
                found[index + 1], lines[index] = line.strip(), ""
    separator = separator or _find_separator(list(islice(filter(str.strip, lines), SAMPLE_LINES)))

    rows = Rows([], [], found, separator)
    if separator == " " and "\t" in text:
        lines = [line.replace("\t", " ") for line in lines]
    if '"' in text:
        lines = [line.rstrip(" ") + "\n" for line in lines]
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    start = 1
    try:
        for cells in reader:
            while cells and not cells[-1].strip():
                cells.pop()
            if cells:
                rows.cells.append(cells)
                rows.lines.append(start)
            start = reader.line_num + 1
    except csv.Error as error:
        raise GraphFileError(f"Line {start} has a stray or unclosed quote ({error}).") from None
    return rows


def _quoted(match: re.Match[str]) -> str:
    return '"' + match[0].replace('"', '""') + '"'


def _split(line: str, separator: str) -> list[str]:
    """The filled cells of one line; quoted text counts as a single word."""
    line = re.sub(r'"[^"]*"', lambda quoted: re.sub(r"[\s,;|]", "_", quoted[0][1:-1]), line)
    return [cell.strip() for cell in line.split(separator.strip(" ") or None) if cell.strip()]


def _find_separator(sample: list[str]) -> str:
    """The character that splits the most lines."""
    splits = {mark: sum(len(_split(line, mark)) > 1 for line in sample) for mark in "\t;|, "}
    most = max(splits[mark] for mark in "\t;|,")
    best = [mark for mark in "\t;|," if splits[mark] == most]
    widths = {len(line.split()) for line in sample}
    # Blanks also occur inside names, so they win only where nothing else is likely.
    if splits[" "] > most and (2 * most < splits[" "] or (best == ["\t"] and len(widths) == 1)):
        return " "
    if most == 0:
        return ","
    if "\t" in best and len(best) > 1:
        return best[1] if all(best[1] + "\t" in line for line in sample) else "\t"
    if best[1:] == [","] and all(len(_split(line, best[0])) > 2 for line in sample):
        return best[0]  # The commas are decimal marks.
    if best == [","] and all(re.fullmatch(r"\S+ +\S+ +-?\d+,\d+", line) for line in sample):
        best.append(" ")
    if len(best) > 1:
        raise GraphFileError(
            f"The columns of {sample[0][:60]!r} could be separated by {best[0]!r} or by "
            f"{best[1]!r}. Say which, as in separator={best[0]!r}."
        )
    return best[0]
