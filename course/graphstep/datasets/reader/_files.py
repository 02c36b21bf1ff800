"""Turn a file into text, within the limits on size."""

import gzip
import io
import zlib
from pathlib import Path
from zipfile import BadZipFile, ZipFile

import pandas as pd

MAX_MEGABYTES, MAX_LINES, MAX_COLUMNS = 200, 5_000_000, 100
UNREAD = (".xls", ".ods", ".numbers", ".parquet", ".zip", ".json", ".dot", ".gv")


def check_size(size: int = 0, lines: int = 0, columns: int = 0) -> None:
    if size > MAX_MEGABYTES * 1_000_000 or lines > MAX_LINES:
        raise ValueError(f"It may hold at most {MAX_MEGABYTES} MB and at most {MAX_LINES:,} lines.")
    # Only a square matrix may be wider.
    if columns > MAX_COLUMNS and not columns - 1 <= lines <= min(columns + 2, 5000):
        raise ValueError(f"It has {columns} columns; an edge list may have {MAX_COLUMNS}.")


def read_text(file: Path, suffix: str, encoding: str, notes: list[str]) -> str:
    """The file's text. A workbook gives its first sheet, with tabs between the cells."""
    if suffix in UNREAD:
        raise ValueError(f"{suffix} files cannot be read. Save it as CSV, .xlsx, GraphML or GML.")
    try:
        with gzip.open(file) if file.suffix.lower() == ".gz" else file.open("rb") as stream:
            data = stream.read(MAX_MEGABYTES * 1_000_000 + 1)
        check_size(len(data))
        if suffix != ".xlsx":
            return io.TextIOWrapper(io.BytesIO(data), encoding).read().removeprefix("\ufeff")
        check_size(sum(part.file_size for part in ZipFile(io.BytesIO(data)).infolist()))
        with pd.ExcelFile(io.BytesIO(data), engine="openpyxl") as excel:
            sheet, *others = excel.book.worksheets
            check_size(lines=sheet.max_row or 0, columns=sheet.max_column or 0)
            cells = pd.read_excel(excel, header=None, dtype=str, na_filter=False)
        if others:
            notes.append(f"Only the first sheet, {sheet.title!r}, was read.")
        return cells.to_csv(sep="\t", header=False, index=False, lineterminator="\n")
    except (gzip.BadGzipFile, BadZipFile, EOFError, KeyError, SyntaxError, zlib.error) as error:
        raise ValueError(f"It cannot be unzipped and read ({error}). Save it as CSV.") from None
    except UnicodeDecodeError as error:
        line = data.count(b"\n", 0, error.start) + 1
        remedy = 'Save it as "CSV UTF-8", or pass encoding="cp1252", "utf-16" or another.'
        raise ValueError(f"Line {line} is not {encoding} text. {remedy}") from None
