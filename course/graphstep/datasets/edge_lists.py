"""Work out which columns of an edge list hold the ends, the weight and other attributes."""

import ast
import re
from itertools import zip_longest
from typing import Any
from unicodedata import normalize

import numpy as np
import pandas as pd

from graphstep.datasets.delimited import ATTRIBUTE_DICT, Rows, read_rows
from graphstep.datasets.edges import Edges, GraphFileError
from graphstep.datasets.headers import (
    SOURCE,
    TARGET,
    WEIGHT,
    refuse_doubtful_comments,
    take_header,
    titled,
)
from graphstep.datasets.weights import read_weights

Column = str | int

MAX_COLUMNS = 100
# A data frame that once held a gap saves its whole numbers as 1.0, 2.0 and so on.
WHOLE_NUMBER = re.compile(r"(?:0|-?[1-9][0-9]{0,18})(?:\.0+)?")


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
    titles = take_header(rows, header, notes) if rows.cells else []
    if comments is None:
        refuse_doubtful_comments(rows)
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
        weighted = titled(WEIGHT, titles)
    else:
        weighted = others[0] if others and not columns else None
    if weight is not False and weighted is not None and (weighted in used or weight is not True):
        edges.weights = read_weights(table[weighted], lines, decimal)
    named = {titles[index]: table[index] for index in others if titles[index] and index != weighted}
    if named:
        edges.attributes = [
            dict(zip(named, map(str.strip, cells), strict=True))
            for cells in zip(*named.values(), strict=True)
        ]
        edges.directed = set(map(str.lower, set(named.get("Type", ())))) == {"directed"}
    return edges


def _table(rows: Rows, header_width: int) -> list[tuple[str, ...]]:
    """The cells by column."""
    widths = np.fromiter(map(len, rows.cells), int)
    width = max(header_width or int(np.bincount(widths).argmax()), 2)
    if width > MAX_COLUMNS:
        raise GraphFileError(f"It has {width} columns; an edge list may have {MAX_COLUMNS}.")
    for row in np.flatnonzero(widths > width)[:1]:
        raise GraphFileError(
            f"Line {rows.lines[row]} has {widths[row]} columns where "
            f"{'the header has' if header_width else 'most lines have'} {width}. "
            f"If a name contains {rows.separator!r}, put it in double quotes."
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
    source, target = titled(SOURCE, titles), titled(TARGET, titles)
    if source is not None and target is not None:
        return source, target
    if any(titles):
        weighted = titled(WEIGHT, titles) if isinstance(weight, bool) else _position(weight, titles)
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
