"""Tell an edge list's header, title and comments from its edges."""

import re
from collections import Counter
from itertools import islice, zip_longest

from graphstep.datasets.delimited import ATTRIBUTE_DICT, Rows
from graphstep.datasets.edges import GraphFileError

MAX_TITLE_ROWS = 20
_NODE = "(?:node|vertex|id|name|user|person|character|protein|gene|author|paper|page|city)"
SOURCE = re.compile(
    rf"{_NODE}*(?:source|src|from|start|origin|head|citing|sender){_NODE}*|{_NODE}+[1a]|u"
)
TARGET = re.compile(
    rf"{_NODE}*(?:target|tgt|trg|dst|dest|destination|to|end|tail|cited|receiver|recipient){_NODE}*"
    rf"|{_NODE}+[2b]|v"
)
WEIGHT = re.compile("(?:edge)?weights?|w")
NUMBER = re.compile(r"[-+]?[.,]?\d[\d.,]*(?:[eE][-+]?\d+)?")


def titled(pattern: re.Pattern[str], titles: list[str]) -> int | None:
    """The first column whose title matches, whatever its case and punctuation."""
    words = (re.sub(r"[\W_]", "", title.lower()) for title in titles)
    return next((index for index, word in enumerate(words) if pattern.fullmatch(word)), None)


def _names_both_ends(cells: list[str]) -> bool:
    return titled(SOURCE, cells) is not None and titled(TARGET, cells) is not None


def take_header(rows: Rows, header: bool | None, notes: list[str]) -> list[str]:
    """Remove the header, its repeats and any title above it from `rows`, and return it."""
    if header is False:
        return []
    top = rows.cells[:MAX_TITLE_ROWS]
    filled = [sum(bool(cell.strip()) for cell in cells) for cells in top]
    first = next((index for index, count in enumerate(filled) if count > 1), 0)
    named = next((index for index, cells in enumerate(top) if _names_both_ends(cells)), None)
    if named is not None and named > first and not _looks_like_a_node(top[named][0]):
        at = named
    elif header or _is_header(rows, first):
        at = first
    else:
        if first and rows.lines[first] > rows.lines[first - 1] + 1:
            notes.append(f"What stands above line {rows.lines[first]} was taken for a title.")
            del rows.cells[:first], rows.lines[:first]
        above = [text for line, text in rows.comments.items() if line < rows.lines[0]]
        titles = rows.split(above[-1].lstrip("#% ")) if above else []
        return titles if _names_both_ends(titles) and len(titles) == len(top[first]) else []
    for index in range(at):
        if filled[index] == filled[at]:
            notes.append(
                f"Line {rows.lines[index]} is above the header, so it was not read as an edge. "
                "If there is no header, pass header=False."
            )
    titles = rows.cells[at]
    del rows.cells[: at + 1], rows.lines[: at + 1]
    if _names_both_ends(titles) and titles in rows.cells:
        rows.lines = [n for n, cells in zip(rows.lines, rows.cells, strict=True) if cells != titles]
        rows.cells = [cells for cells in rows.cells if cells != titles]
    return [title.strip() for title in titles]


def _looks_like_a_node(title: str) -> bool:
    """Whether a title such as `u` or `node1` is as likely to be the name of a node."""
    return len(title) == 1 or title[-1:].isdigit()


def _is_header(rows: Rows, at: int) -> bool:
    first = [cell.strip() for cell in rows.cells[at]]
    body = [cells for cells in rows.cells[at + 1 :] if cells != rows.cells[at]]
    named = _names_both_ends(first)
    if len(first) < 2 or (not named and any(map(NUMBER.fullmatch, first))):
        return False
    if named and not _looks_like_a_node(first[0]):
        return True
    if not body or any(cell.strip() in first[:2] for cells in body for cell in cells[:2]):
        return False
    for column in islice(zip_longest(*body[:1000], fillvalue=""), len(first)):
        if all(NUMBER.fullmatch(cell.strip()) for cell in column):
            return True
    if re.fullmatch(ATTRIBUTE_DICT, first[-1]):
        return False
    shapes = {re.sub(r"\d+", "0", cell.strip()) for cells in body[:1000] for cell in cells[:2]}
    if re.sub(r"\d+", "0", first[0]) in shapes:
        return False
    if named or titled(WEIGHT, first[2:]) is not None:
        return True
    raise GraphFileError(
        f"Line {rows.lines[at]} ({', '.join(first)[:60]}) could be an edge or the names of the "
        "columns. Pass header=False if it is an edge, or header=True."
    )


def refuse_doubtful_comments(rows: Rows) -> None:
    width = Counter(map(len, rows.cells[:1000])).most_common(1)[0][0] if rows.cells else 2
    for line, text in rows.comments.items():
        cells = rows.split(text)
        if re.match(r".\w", text) and len(cells) == width > 1 and not _names_both_ends(cells):
            raise GraphFileError(
                f"Line {line} ({text[:60]}) could be a comment or an edge. Pass "
                f'comments="{text[0]}" if it is a comment, or comments="" if it is an edge.'
            )
