"""Split text into a table of cells."""

import io
import re
from itertools import islice, repeat

import numpy as np
import pandas as pd

from graphstep.datasets.reader._files import check_size
from graphstep.datasets.reader._header import ENDS, find


def read(text: str, separator: str | None, comments: str | None) -> tuple[pd.DataFrame, dict]:
    """The filled rows and the comments, both by line number and split into cells."""
    if separator is not None and len(separator) != 1:
        raise ValueError(f"separator must be one character, not {separator!r}.")
    check_size(lines=text.count("\n"))
    if "\0" in text:
        raise ValueError('It is not plain text. Save it as CSV, or pass encoding="utf-16".')
    if declared := re.match(r"sep=(.)$", text, re.MULTILINE):
        separator, text = separator or declared[1], text[declared.end() :]
    # networkx.write_edgelist ends each line with a dict. Quotes make it one cell.
    text = re.sub(
        r"(?m)\{(?<=[\s,;|].)('.*)?\}$", lambda m: '"' + m[0].replace('"', '""') + '"', text
    )
    lines = list(map(str.strip, text.split("\n"), repeat(" ")))
    marks = tuple(mark for mark in ("#%" if comments is None else comments) if mark in text)
    numbered = enumerate(lines if marks else (), 1)
    remarks = {n: line for n, line in numbered if line.lstrip().startswith(marks)}
    for n in remarks:
        lines[n - 1] = ""
    separator = separator or _find_separator(list(islice(filter(str.strip, lines), 200)))
    text = "\n".join(lines).replace("\t", " " if separator == " " else "\t")
    if "#" in marks and "# " in text:
        # "Team # red" may be a name. After a number or a wide gap, # can only start a comment.
        end = r"[^\s,;|]" + ("" if comments or separator == " " else r"(?=  |\t)|[,;|\t] ?[-\d.]+")
        text = re.sub(rf'(?m)^([^\n"#]*(?:{end}))[ \t]+# +[^\d\s"][^\n"]*$', r"\1", text)
    split = {n: line.strip().split(separator.strip(" ") or None) for n, line in remarks.items()}
    table = _cells(text, separator)
    widths = set(table.head(200).to_numpy(bool).sum(axis=1)) - {1} or {2}
    for line, cells in split.items() if comments is None else ():
        if len(cells) in widths and re.match(r".\w", cells[0]) and not find(cells, *ENDS):
            remedy = f'Pass comments="{cells[0][0]}" if it is, or comments="" if it is an edge.'
            raise ValueError(f"Line {line} ({remarks[line][:60]}) may be a comment. {remedy}")
    names = set(table.to_numpy().flat) if comments is None and " # " in text else set()
    for name in sorted(name for name in names if " # " in name and name.split(" # ")[0] in names):
        line = table.index[(table == name).any(axis=1)][0]
        remedy = 'Pass comments="#" if it does, or comments="" if it is a name.'
        raise ValueError(f"On line {line}, {name!r} may end in a comment. {remedy}")
    return table, split


def _find_separator(sample: list[str]) -> str:
    """The character that splits the most lines. Quoted text and padding do not count."""
    lines = [re.sub(r'"[^"]*"|(?<=[,;|])\t', "_", line) for line in sample]
    votes = {mark: sum(mark in line.strip(mark) for line in lines) for mark in "\t;|,"}
    best = [mark for mark in votes if votes[mark] == max(votes.values())]
    words = [len(line.split()) for line in lines]
    blanks, most = sum(count > 1 for count in words), votes[best[0]]
    if blanks > 2 * most or (blanks > most and best == ["\t"] and len(set(words)) == 1):
        return " "  # Blanks also occur inside names, so they win only by a wide margin.
    if best == [","] and all(re.match(r"([^\s,]+ +){2}(-?\d+,\d+$|# )", line) for line in lines):
        best.append(" ")
    decimal_commas = best[1:] == [","] and all(line.count(best[0]) > 1 for line in lines)
    if len(best) > 1 and best[0] != "\t" and not decimal_commas:
        choices = " or ".join(f"separator={mark!r}" for mark in best)
        raise ValueError(f"The line {sample[0][:60]!r} can be split in two ways. Pass {choices}.")
    return best[0] if most else ","


def _cells(text: str, separator: str) -> pd.DataFrame:
    # pandas gives no line numbers and must be told the width, so count with quoted cells masked.
    inside = rf"[^{re.escape(separator)}\n]"
    masked, quoted = text, rf'(?<!{inside}) *"[^"]*(?:""[^"]*)*"(?!{inside})'
    if '"' in text:
        masked = re.sub(quoted, lambda cell: "_" + "\r" * cell[0].count("\n"), text)
        if stray := re.search(rf'(?<!{inside}) *"', masked):
            line = len(re.findall("[\r\n]", masked[: stray.start()])) + 1
            raise ValueError(f"Line {line} has a stray or unclosed quote.")
    rows, mark = masked.split("\n"), separator.strip(" ") or None
    # With millions of rows, `map` is several times quicker than a comprehension.
    width = max(
        2, *set(map(len, map(str.split, map(str.rstrip, rows, repeat(mark)), repeat(mark))))
    )
    check_size(lines=sum(map(bool, rows)), columns=width)
    stream = io.StringIO(separator.join(map(str, range(width))) + f"\n{text}")
    layout = {"sep": separator, "usecols": range(width), "index_col": False}
    exact = {"dtype": object, "na_filter": False, "skip_blank_lines": False}
    table = pd.read_csv(stream, skipinitialspace=True, **layout, **exact)
    lines = np.cumsum([0, *map(str.count, rows, repeat("\r"))]) + np.arange(1, len(rows) + 2)
    table.index, table.columns = pd.Index(lines[: len(table)], name="line"), [""] * width
    # A name is in many rows, so each is stripped once, and its rows then share one string.
    codes, cells = pd.factorize(table.to_numpy().ravel())
    stripped = np.array([*map(str.strip, cells), ""], object)  # A missing cell has the code -1.
    table = pd.DataFrame(stripped[codes].reshape(table.shape), table.index, table.columns, object)
    return table[table.to_numpy(bool).any(axis=1)]
