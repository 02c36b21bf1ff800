"""Tell a table's header and title from its edges."""

import re

import pandas as pd

_NODE = "(?:node|vertex|id|name|user|person|character|protein|gene|author|paper|page|city)"
_FROM = "source|src|from|start|origin|head|citing|sender"
_TO = "target|tgt|trg|dst|dest|destination|to|end|tail|cited|receiver|recipient"
ENDS = rf"{_NODE}*({_FROM}){_NODE}*|{_NODE}+[1a]|u", rf"{_NODE}*({_TO}){_NODE}*|{_NODE}+[2b]|v"
WEIGHT = "(edge)?weights?|w"
TAG = re.compile(r"\d+|#.+")
NUMBER = re.compile(r"[-+]?[.,]?\d[\d.,]*([eE][-+]?\d+)?")


def find(titles: list[str], *kinds: str) -> list[int]:
    """The first column of each kind, whatever its case and punctuation; [] if one is missing."""
    words = [re.sub(r"[\W_]", "", title.lower()) for title in titles]
    found = [[n for n, word in enumerate(words) if re.fullmatch(kind, word)] for kind in kinds]
    return [columns[0] for columns in found] if all(found) else []


def take(table: pd.DataFrame, header: bool | None, remarks: dict, notes: list[str]) -> pd.DataFrame:
    """The rows of edges, under their titles."""
    if header is False or table.empty:
        return table
    top, lines = table.head(20).to_numpy().tolist(), table.index
    filled = [sum(map(bool, row)) for row in top]
    # Titles such as u and node1 may as well be nodes.
    sure = [n for n, row in enumerate(top) if find(row, *ENDS) and re.match(r".+\D$|$", row[0])]
    at = sure[0] if sure else next((n for n, count in enumerate(filled) if count > 1), 0)
    titled = sure or header or _is_header(top[at], table.iloc[at + 1 :], lines[at])
    has_title = at and not titled and lines[at] > lines[at - 1] + 1
    if has_title or (titled and filled[at] in filled[:at]):
        note = f"Line {lines[0]} is above the header or a gap, so all above line {lines[at]}"
        notes.append(f"{note} was taken for a title. To read it, pass header=False.")
    body = table.iloc[at + 1 :] if titled else table.iloc[at if has_title else 0 :]
    if titled and not all(map(NUMBER.fullmatch, top[at][:2])):
        body = body[(body != top[at]).any(axis=1)] if find(top[at], *ENDS) else body
        return body.set_axis(top[at], axis=1)
    above = [cells for line, cells in remarks.items() if line < lines[0]]
    titles = [title for cell in above[-1] if (title := cell.strip('#% "'))] if above else []
    if find(titles, *ENDS) and len(titles) == filled[at]:
        return body.set_axis(titles + list(body)[len(titles) :], axis=1)
    return body


def _is_header(row: list[str], body: pd.DataFrame, line: int) -> bool:
    names = set(body.iloc[:, :2].to_numpy().flat)
    numeric = body.head(200).map(NUMBER.fullmatch).notna().mean().to_numpy()
    if any(map(NUMBER.fullmatch, row)) and not find(row, *ENDS):
        # It may count the nodes and the edges, or hold the headings that pandas writes.
        counts = str(len(body)) in row[1:] and row[0].isdecimal() and int(row[0]) >= len(names) > 1
        headings = row[:3] == ["", "0", "1"] or (row[:2] == ["0", "1"] and numeric[:2].min() < 1)
        above_names = row[0].isdecimal() and row[1].isdecimal() and numeric[:2].max() == 0
        if not (counts or headings or above_names):
            return False
    elif not row[1] or not names or names & set(row[:2]) or row[-1].startswith("{"):
        return False
    elif (numeric == 1).any():
        return True
    elif {TAG.sub("0", name) for name in row[:2]} & {TAG.sub("0", name) for name in names}:
        return False  # It differs from a node only as node1 does from node2.
    elif find(row, *ENDS) or find(row[2:], WEIGHT):
        return True
    remedy = "Pass header=False if it is an edge, or header=True if it holds titles or counts."
    raise ValueError(f"Line {line} ({', '.join(row)[:60]}) may not be an edge. {remedy}")
