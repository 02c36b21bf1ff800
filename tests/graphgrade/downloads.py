"""What an LMS hands an instructor, and what the instructor hands back."""

import csv
import io
import zipfile

from nbformat import v4


def packed(files):
    """A zip of text, bytes and notebooks, by member name or ZipInfo."""
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w", zipfile.ZIP_DEFLATED) as archive:
        for name, content in files.items():
            archive.writestr(name, v4.writes(content) if isinstance(content, dict) else content)
    return buffer.getvalue()


def download(folder, files, name="download.zip"):
    (folder / name).write_bytes(packed(files))
    return folder / name


def csv_rows(path):
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.DictReader(file))
