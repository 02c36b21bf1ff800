"""Which of the files that are not graded could be the student's work."""

import io
import re
import tarfile
import zipfile
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from functools import cached_property
from pathlib import PurePosixPath

from nbformat import NotebookNode

from graphgrade.assignment.template import Template
from graphgrade.assignment.text import declared_names, tidy
from graphgrade.repair._restoring import Repaired, repair

ARCHIVE = re.compile(r"\.(zip|7z|rar|tar|tgz|tar\.\w+)$", re.IGNORECASE)
WORK = re.compile(r"\.ipynb|\.py$", re.IGNORECASE)
MAX_LISTED_BYTES = 200_000_000


@dataclass
class Copy:
    """One of the student's notebooks, and the instructor's notebook that it began as."""

    path: str
    notebook: NotebookNode
    template: Template

    @cached_property
    def repaired(self) -> Repaired:
        return repair(self.notebook, self.template)

    @cached_property
    def work(self) -> list[tuple[str, object]]:
        """Each cell that the student wrote or edited."""
        given = {"", *(text for slot in self.template.slots for text in slot.texts)}
        cells = self.repaired.notebook.cells
        return [
            (text, c.get("attachments")) for c in cells if (text := tidy(c.source)) not in given
        ]

    @property
    def answered(self) -> int:
        return self.template.answers - len(self.repaired.unanswered)

    @property
    def is_blank(self) -> bool:
        return bool(self.repaired.unanswered) and not self.answered


def unread_work(
    graded: list[Copy], files: Mapping[str, bytes], code: Mapping[str, str]
) -> Iterator[str]:
    """Why each of `files` may be work. `code` is the text of those that are notebooks."""
    for path, data in files.items():
        is_script = path.lower().endswith(".py")
        text = code.get(path) or (data.decode(errors="replace") if is_script else "")
        if names := [name for copy in graded for name in _other_answers(copy, path, text)]:
            yield f"{path} is not graded, but holds another answer for {names[0]}"
        elif ARCHIVE.search(path) and _may_hold_work(data):
            yield f"{path} was not opened, and may hold work"
        elif graded and all(copy.is_blank for copy in graded) and data.strip():
            yield f"{graded[0].path} has no answers, and {path} may hold the work"
        elif blank := [c for c in graded if _is_export(path, c) and c.is_blank]:
            yield f"{blank[0].path} has no answers, and {path} may hold the work"


def _is_export(path: str, copy: Copy) -> bool:
    return PurePosixPath(path).name.casefold().startswith(copy.template.name.casefold() + ".")


def _other_answers(copy: Copy, path: str, text: str) -> Iterator[str]:
    """The answers that `text` defines with lines that the graded notebook does not have."""
    wanted = {name for slot in copy.template.slots for name in slot.names} & declared_names(text)
    if not wanted:
        return
    theirs = "\n".join(cell.source for cell in copy.notebook.cells)
    module = re.escape(PurePosixPath(path).stem)
    if re.search(rf"(?m)^\s*(from|import|%run) .*\b{module}\b", theirs):
        return  # The notebook runs it, so it is graded.
    given = "\n".join(text for slot in copy.template.slots for text in slot.texts)
    known = _statements(f"{theirs}\n{given}")
    name = None
    for line in text.splitlines():
        if line[:1] not in ("", " ", "\t", "#", ")"):
            name = min(declared_names(line) & wanted, default=None)
        if name and _statements(line) - known:
            yield name
            return


def _statements(code: str) -> set[str]:
    """An export to a script keeps the lines of code, but rewrites magics and comments."""
    lines = ("".join(line.split()) for line in code.splitlines())
    return {line for line in lines if line and not line.startswith(("#", "get_ipython()"))}


def _may_hold_work(archive: bytes) -> bool:
    """An archive that cannot be listed may hold anything."""
    try:
        return any(WORK.search(name) or ARCHIVE.search(name) for name in _names_in(archive))
    except Exception:  # Each format and each compression has errors of its own.
        return True


def _names_in(archive: bytes) -> Iterator[str]:
    if zipfile.is_zipfile(file := io.BytesIO(archive)):
        yield from zipfile.ZipFile(file).namelist()
        return
    with tarfile.open(fileobj=io.BytesIO(archive)) as members:
        for member in members:
            if member.offset + member.size > MAX_LISTED_BYTES:  # Listing has to unpack it.
                raise ValueError("too large to list")
            yield member.name
