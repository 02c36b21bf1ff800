"""Work out what the rows and columns of an edge list mean."""

import ast
import re
from collections import Counter
from contextlib import suppress
from itertools import islice, zip_longest
from typing import Any
from unicodedata import normalize

import numpy as np
import pandas as pd

from graphstep.datasets.delimited import ATTRIBUTE_DICT, Rows, read_rows
from graphstep.datasets.edges import Edges, GraphFileError

Column = str | int

MAX_COLUMNS = 100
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
# A data frame that once held a gap saves its whole numbers as 1.0, 2.0 and so on.
WHOLE_NUMBER = re.compile(r"(?:0|-?[1-9][0-9]{0,18})(?:\.0+)?")
NUMBER = re.compile(r"[-+]?[.,]?\d[\d.,]*(?:[eE][-+]?\d+)?")


def read_edge_list(
    text: str,
    header: bool | None,
    separator: str | None,
    columns: tuple[Column, Column] | None,
    weight: Column | bool,
    decimal: str | None,
    comments: str | None,
) -> Edges:
    rows = read_rows(text, separator, comments)
    if header is None and any(isinstance(column, str) for column in (*(columns or ()), weight)):
        header = True
    notes: list[str] = []
    titles = _take_header(rows, header, notes) if rows.cells else []
    if comments is None:
        _refuse_doubtful_comments(rows)
    if not rows.cells:
        raise GraphFileError("It holds no edges.")
    table, lines = _table(rows, len(titles)), np.array(rows.lines)
    used = [index for index, cells in enumerate(table) if any(cells)]
    titles += [""] * (len(table) - len(titles))

    source, target = _end_columns(titles, used, columns, weight, lines[0])
    edges = Edges(*_names(table[source], table[target], lines), lines=lines, notes=notes)
    notes += _near_duplicates(edges.names)
    others = [index for index in used if index not in (source, target)]
    if len(others) == 1 and re.fullmatch(ATTRIBUTE_DICT, table[others[0]][0]):
        edges.attributes = list(map(_attribute_dict, table[others[0]], lines))
        edges.take_weights(weight)
        return edges

    weighted: int | None
    if not isinstance(weight, bool):
        weighted = _position(weight, titles)
    elif any(titles):
        weighted = _titled(WEIGHT, titles)
    else:
        weighted = others[0] if others and not columns else None
    if weight is not False and weighted is not None and (weighted in used or weight is not True):
        edges.weights = _weights(table[weighted], lines, decimal)
    named = {titles[index]: table[index] for index in others if titles[index] and index != weighted}
    if named:
        edges.attributes = [
            dict(zip(named, map(str.strip, cells), strict=True))
            for cells in zip(*named.values(), strict=True)
        ]
        edges.directed = set(map(str.lower, set(named.get("Type", ())))) == {"directed"}
    return edges


def _titled(pattern: re.Pattern[str], titles: list[str]) -> int | None:
    words = (re.sub(r"[\W_]", "", title.lower()) for title in titles)
    return next((index for index, word in enumerate(words) if pattern.fullmatch(word)), None)


def _names_both_ends(cells: list[str]) -> bool:
    return _titled(SOURCE, cells) is not None and _titled(TARGET, cells) is not None


def _take_header(rows: Rows, header: bool | None, notes: list[str]) -> list[str]:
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
    if named or _titled(WEIGHT, first[2:]) is not None:
        return True
    raise GraphFileError(
        f"Line {rows.lines[at]} ({', '.join(first)[:60]}) could be an edge or the names of the "
        "columns. Pass header=False if it is an edge, or header=True."
    )


def _refuse_doubtful_comments(rows: Rows) -> None:
    width = Counter(map(len, rows.cells[:1000])).most_common(1)[0][0] if rows.cells else 2
    for line, text in rows.comments.items():
        cells = rows.split(text)
        if re.match(r".\w", text) and len(cells) == width > 1 and not _names_both_ends(cells):
            raise GraphFileError(
                f"Line {line} ({text[:60]}) could be a comment or an edge. Pass "
                f'comments="{text[0]}" if it is a comment, or comments="" if it is an edge.'
            )


def _table(rows: Rows, titled: int) -> list[tuple[str, ...]]:
    """The cells by column."""
    widths = np.fromiter(map(len, rows.cells), int)
    width = max(titled or int(np.bincount(widths).argmax()), 2)
    if width > MAX_COLUMNS:
        raise GraphFileError(f"It has {width} columns; an edge list may have {MAX_COLUMNS}.")
    for row in np.flatnonzero(widths > width)[:1]:
        raise GraphFileError(
            f"Line {rows.lines[row]} has {widths[row]} columns where "
            f"{'the header has' if titled else 'most lines have'} {width}. If a name contains "
            f"{rows.separator!r}, put it in double quotes."
        )
    table = list(zip_longest(*rows.cells, fillvalue=""))
    return table + [("",) * len(widths)] * (width - len(table))


def _position(column: Column, titles: list[str]) -> int:
    if isinstance(column, int) and 0 <= column < len(titles):
        return column
    for index, title in enumerate(titles):
        if title.lower() == str(column).lower():
            return index
    known = ", ".join(repr(title or index) for index, title in enumerate(titles))
    raise GraphFileError(f"There is no column {column!r}. The columns are {known}.")


def _end_columns(
    titles: list[str],
    used: list[int],
    columns: tuple[Column, Column] | None,
    weight: Column | bool,
    line: int,
) -> tuple[int, int]:
    if columns:
        return _position(columns[0], titles), _position(columns[1], titles)
    source, target = _titled(SOURCE, titles), _titled(TARGET, titles)
    if source is not None and target is not None:
        return source, target
    if any(titles):
        weighted = (
            _titled(WEIGHT, titles) if isinstance(weight, bool) else _position(weight, titles)
        )
        used = [index for index, title in enumerate(titles) if title and index != weighted]
    if len(used) < 2:
        raise GraphFileError(f"Line {line} has one name where an edge needs two.")
    if len(used) > (2 if any(titles) else 3):
        example = [titles[index] or index for index in used]
        raise GraphFileError(
            f"From line {line} on there are {len(used)} columns. Say which hold the two ends of an "
            f"edge, and which its weight if it has one, as in columns={tuple(example[:2])}, "
            f"weight={example[2]!r}."
        )
    return used[0], used[1]


def _names(
    sources: tuple[str, ...], targets: tuple[str, ...], lines: np.ndarray
) -> tuple[list[str], np.ndarray]:
    """The distinct names in order of appearance, and each edge's ends as positions among them."""
    codes, written = pd.factorize(np.array([sources, targets], dtype=object).T.ravel())
    stripped = [name.strip() for name in written]
    if all(map(WHOLE_NUMBER.fullmatch, stripped)):
        stripped = [name.partition(".")[0] for name in stripped]
    merged, names = pd.factorize(np.array(stripped, dtype=object))
    ends = merged[codes].reshape(-1, 2)
    for index, name in enumerate(names):
        if not name or "\n" in name:
            line = lines[(ends == index).any(axis=1).argmax()]
            problem = "an unclosed quote or a line break in a name" if name else "a name missing"
            raise GraphFileError(f"Line {line} has {problem}. An edge needs two names.")
    return names.tolist(), ends


def _near_duplicates(names: list[str]) -> list[str]:
    spellings: dict[str, str] = {}
    for name in names:
        other = spellings.setdefault(normalize("NFKC", name).casefold(), name)
        if other != name and len(name) > 1:
            return [f"{other!r} and {name!r} are spelled differently, so they are two nodes."]
    return []


def _attribute_dict(cell: str, line: int) -> dict[str, Any]:
    try:
        return {} if cell == "{}" else dict(ast.literal_eval(cell))
    except (ValueError, SyntaxError, TypeError):
        raise GraphFileError(f"Line {line} has {cell!r} where its attributes belong.") from None


def _weights(cells: tuple[str, ...], lines: np.ndarray, decimal: str | None) -> np.ndarray:
    if decimal != ",":
        with suppress(ValueError):
            if np.isfinite(weights := np.array(cells, dtype=float)).all():
                return weights
    readings = [_numbers(cells, mark) for mark in decimal or ".,"]
    whole = [weights for weights in readings if np.isfinite(weights).all()]
    if not whole:
        row = max(np.isfinite(weights).argmin() for weights in readings)
        found = f"{cells[row]!r} where a number belongs" if cells[row] else "no weight"
        raise GraphFileError(
            f"Line {lines[row]} has {found}. Correct it, or pass weight=False to ignore weights."
        )
    for row in np.flatnonzero(whole[0] != whole[-1])[:1]:
        raise GraphFileError(
            f"The weight {cells[row]} on line {lines[row]} could be {whole[0][row]:g} or "
            f'{whole[-1][row]:g}. Name the decimal mark: decimal="." or decimal=",".'
        )
    return whole[0]


def _numbers(cells: tuple[str, ...], decimal: str) -> np.ndarray:
    """Each cell's value given the decimal mark, or NaN. Thousands may be grouped."""
    group = "[,'’\\s]" if decimal == "." else "[.'’\\s]"
    number = re.compile(
        rf"[-+−]?(?=[{decimal}]?\d)(?:[1-9]\d{{0,2}}(?:{group}\d{{3}})+|\d*)(?:[{decimal}]\d*)?"
        r"(?:[eE][-+]?\d+)?"
    )
    values = {
        cell: float(re.sub(group, "", cell).replace(",", ".").replace("−", "-"))
        for cell in set(cells)
        if number.fullmatch(cell.strip())
    }
    return np.array([values.get(cell, np.nan) for cell in cells])
