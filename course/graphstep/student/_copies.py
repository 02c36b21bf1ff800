"""Which handout a student's notebook is a copy of, and which version of it.

A notebook says so itself, in a stamp in its metadata. So the answer holds when the file is renamed,
and when an editor saves an old version over a corrected one.
"""

import hashlib
import json
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

from nbformat import NotebookNode

from graphgrade.assignment.template import Template
from graphgrade.assignment.text import tidy
from graphgrade.errors import GraphgradeError
from graphgrade.repair import locate, read_notebook
from graphstep.student import _release
from graphstep.student._folder import EARLIER_VERSIONS, CourseFolder

STAMP = "graphstep"


def version_of(released: bytes) -> str:
    return hashlib.sha256(released).hexdigest()[:12]


def stamped(name: str, released: bytes) -> bytes:
    """A released file as a student gets it. Only a notebook has a place for a stamp."""
    if not name.endswith(".ipynb"):
        return released
    notebook = json.loads(released)
    notebook["metadata"][STAMP] = {"notebook": name, "version": version_of(released)}
    return (json.dumps(notebook, indent=1, sort_keys=True, ensure_ascii=False) + "\n").encode()


@dataclass(frozen=True)
class Copy:
    path: Path
    data: bytes
    name: str
    """The handout's path in a course folder."""
    original: bytes | None
    """The released version that it began as, or None if the course folder has no record of it."""


class Copies:
    """Recognises the notebooks of one course folder."""

    def __init__(self, course: CourseFolder) -> None:
        self.course = course
        self.handouts = _release.handouts()

    def folder_of(self, assignment: str) -> Path:
        """The assignment's folder, which the student may have renamed."""
        usual = self.course.root / assignment
        if not usual.exists():
            taken = {EARLIER_VERSIONS, *_release.assignments()}
            for path in sorted(self.course.root.glob("[!.]*/[!.]*.ipynb")):
                copy = None if path.parent.name in taken else self.identify(path)
                if copy and copy.name.startswith(f"{assignment}/"):
                    return path.parent
        return usual

    def in_folder(self, folder: Path) -> list[Copy]:
        files = _release.files_in(folder).values()
        found = (self.identify(path) for path in files if ".ipynb" in path.name.lower())
        return [copy for copy in found if copy]

    def is_outdated(self, copy: Copy) -> bool:
        return copy.name in self.handouts and copy.original != self.handouts[copy.name]

    def identify(self, path: Path) -> Copy | None:
        """None for a file that is unreadable, or is a notebook of the student's own."""
        try:
            data = path.read_bytes()
            notebook = read_notebook(data)
        except (GraphgradeError, OSError):
            return None
        match notebook.metadata.get(STAMP):
            case {"notebook": str(name), "version": str(version)}:
                original = self._originals.get((name, version))
                if path == self.course.root / name:
                    return Copy(path, data, name, original)
            case _ if b"### BEGIN HIDDEN TESTS" in data:  # The source, which is never handed out.
                return None
            case _:
                name, original = self._closest(path, notebook)
        # A duplicate that was emptied to make a scratch notebook still has its stamp.
        pattern = original or self.handouts.get(name)
        template = pattern and Template(Path(name).stem, read_notebook(pattern))
        if template and locate({f"{path.stem}.ipynb": data}, [template]).found:
            return Copy(path, data, name, original)
        return None

    def _closest(self, path: Path, notebook: NotebookNode) -> tuple[str, bytes]:
        """Graphstep 0.1.0 wrote no stamp, and some editors drop it. Then the cells must tell."""
        theirs = _texts(notebook)

        def fit(key: tuple[str, str]) -> tuple[int, bool, bool]:
            name = key[0]
            # In doubt it is the older: a needless correction loses nothing, and a missed one does.
            is_older = self._originals[key] != self.handouts.get(name)
            return len(theirs & self._cells[key]), path == self.course.root / name, is_older

        best = max(self._originals, key=fit)
        return best[0], self._originals[best]

    @cached_property
    def _originals(self) -> dict[tuple[str, str], bytes]:
        """Every version of a notebook that is released or was ever handed out here."""
        known = [*self.handouts.items()]
        for folder in self.course.records():
            files = _release.files_in(folder).items()
            known += [(name, path.read_bytes()) for name, path in files if name.endswith(".ipynb")]
        return {(name, version_of(data)): data for name, data in known if name.endswith(".ipynb")}

    @cached_property
    def _cells(self) -> dict[tuple[str, str], set[str]]:
        return {key: _texts(read_notebook(data)) for key, data in self._originals.items()}


def _texts(notebook: NotebookNode) -> set[str]:
    return {tidy(cell.source) for cell in notebook.cells}
