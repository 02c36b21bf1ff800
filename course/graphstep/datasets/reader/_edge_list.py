"""Find the columns of an edge list that hold the ends, the weight and other attributes."""

import ast
import re

import networkx as nx
import numpy as np
import pandas as pd

from graphstep.datasets.reader._header import ENDS, WEIGHT, find

DIRECTED = r"(?!.*(undirected|no[nt].directed)).*\b(asym|directed(?![ :=]*(false|no|0|by)\b))\b"


def read(table: pd.DataFrame, remarks: dict, columns: tuple | None, weight: str | int) -> tuple:
    """An empty graph with the direction that the file declares, and a table of the edges."""
    if table.empty:
        raise ValueError("It holds no edges.")
    titles, cells, lines = list(table), table.to_numpy(), table.index
    widths = (cells.astype(bool) * np.arange(1, len(titles) + 1)).max(axis=1)
    width = max(np.flatnonzero(titles) + 1, default=max(np.bincount(widths).argmax(), 2))
    for row in np.flatnonzero(widths > width) if not columns else ():
        remedy = "Put a name that holds the separator in quotes, or pass columns=(0, 1)."
        raise ValueError(f"Line {lines[row]} has {widths[row]} columns, not {width}. {remedy}")

    used = np.flatnonzero(titles if any(titles) else cells.astype(bool).any(axis=0)).tolist()
    weighted = find(titles, WEIGHT) if isinstance(weight, bool) else [_position(weight, titles)]
    if len(used) == 3 and not (any(titles) or columns or weighted):
        weighted = used[2:]
    ends = [_position(column, titles) for column in columns or find(titles, *ENDS)]
    ends = ends or [index for index in used if index not in weighted]
    if len(ends) < 2:
        raise ValueError(f"Line {lines[0]} has one name where an edge needs two.")
    if len(ends) > 2:
        first, second, third, *_ = (titles[index] or index for index in ends)
        remedy = f"Name the ends and any weight, as in columns={first, second}, weight={third!r}."
        raise ValueError(f"Line {lines[0]} has {len(used)} columns. {remedy}")
    edges = pd.DataFrame(cells[:, ends], lines, ["source", "target"], dtype=object)
    names = cells[:, ends].ravel().tolist()
    is_sound = all(names) and "\n" not in "".join(names)  # Far quicker than looking at each row.
    for line, source, target in () if is_sound else edges.itertuples(name=None):
        if not source or not target or "\n" in source or "\n" in target:
            fault = "an unclosed quote or a line break" if source and target else "a name missing"
            raise ValueError(f"Line {line} has {fault}. An edge needs two names.")
    others = [index for index in used if index not in ends and any(cells[:, index])]
    if len(others) == 1 and re.fullmatch(r"\{('.*)?\}", cells[0, others[0]]):
        edges["data"] = list(map(_attributes, cells[:, others[0]], lines))
    elif weighted and weight is not False and (weight is not True or weighted[0] in others):
        edges["weight"] = cells[:, weighted[0]]
    if named := [index for index in others if titles[index] and index not in weighted]:
        edges["data"] = table.iloc[:, named].to_dict("records")
    types = {cell.lower() for cell in cells[:, find(titles, "type")].flat}
    heading = " ".join(" ".join(remark) for line, remark in remarks.items() if line < lines[0])
    directed = types == {"directed"} or re.match(DIRECTED, heading.lower())
    return nx.DiGraph() if directed else nx.Graph(), edges


def _position(column: str | int, titles: list[str]) -> int:
    for index, title in enumerate(titles):
        if column == index or (isinstance(column, str) and column.lower() == title.lower()):
            return index
    known = [title or index for index, title in enumerate(titles)]
    raise ValueError(f"There is no column {column!r}. The columns are {known}.")


def _attributes(cell: str, line: int) -> dict:
    try:
        return {} if cell == "{}" else dict(ast.literal_eval(cell))
    except (ValueError, SyntaxError, TypeError):
        raise ValueError(f"Line {line} has {cell!r} where its attributes belong.") from None
