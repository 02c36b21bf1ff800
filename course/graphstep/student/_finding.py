"""From what a student typed to the notebooks meant, each beside its released original."""

from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path

from nbformat import NotebookNode

from graphgrade.assignment.template import Template
from graphgrade.errors import GraphgradeError
from graphgrade.repair import locate, read_notebook
from graphstep.student import _release
from graphstep.student._copies import Copies
from graphstep.student._folder import CourseFolder, StudentError, shown


@dataclass(frozen=True)
class Work:
    path: Path
    notebook: NotebookNode
    template: Template
    assignment: str | None
    """None for a notebook that is not part of this course, and so is its own template."""


@dataclass
class Found:
    work: list[Work] = field(default_factory=list)
    problems: list[str] = field(default_factory=list)
    notes: list[str] = field(default_factory=list)

    def __add__(self, other: "Found") -> "Found":
        work = {work.path: work for work in self.work + other.work}
        return Found([*work.values()], self.problems + other.problems, self.notes + other.notes)


def templates(assignment: str) -> list[Template]:
    paths = _release.notebooks(assignment)
    return [Template(path.stem, read_notebook(path.read_bytes())) for path in paths]


def resolve(target: str | Path) -> Path:
    """A file or folder, from here or from the course folder, with or without `.ipynb`."""
    typed, course = Path(target).expanduser(), CourseFolder.default()
    if typed == Path(Path.cwd().name) and not typed.is_dir():
        return Path.cwd()
    copies = Copies(course)
    folders = {name: copies.folder_of(name) for name in _release.assignments()}
    for base in (Path.cwd(), course.root, *folders.values()):
        named = folders.get(str(typed)) if base == course.root else None
        for path in (named or base / typed, base / f"{typed}.ipynb"):
            if path.exists():
                return path.resolve()
    if str(typed).lower() in _release.assignments():
        if str(typed) != str(typed).lower():
            return resolve(str(typed).lower())
        raise StudentError(
            f"There is no folder {typed} here. Go to your course folder, or run `graphstep init`."
        )
    raise StudentError(
        f"There is no notebook, folder or assignment called {target}. "
        f"The installed assignments are {', '.join(_release.assignments())}."
    )


def find(path: Path) -> Found:
    """The work in a notebook, an assignment's folder or a whole course folder."""
    if path.is_file():
        return Found([_identify(path)])
    course = CourseFolder.around(path)
    if course is None and path == Path.cwd() and CourseFolder.default().root.is_dir():
        course = CourseFolder.default()
        path = course.root
    if course is None or course.root != path:
        return find_in(path, assignment_of(path))
    copies = Copies(course)
    return sum((find_in(copies.folder_of(name), name) for name in _release.assignments()), Found())


def find_in(folder: Path, assignment: str) -> Found:
    """The same files that the grader would choose from this folder."""
    files = _release.files_in(folder)
    wanted = templates(assignment)
    if not wanted:
        return Found()
    located = locate({n: p.read_bytes() for n, p in files.items() if ".ipynb" in n.lower()}, wanted)
    work = [
        Work(files[located.found[t.name][0]], located.found[t.name][1], t, assignment)
        for t in wanted
        if t.name in located.found
    ]
    return Found(
        work,
        [f"{shown(folder)}: {problem}" for problem in located.problems],
        [f"{shown(folder)}: {note}" for note in located.notes if any(t.has_marks for t in wanted)],
    )


def assignment_of(folder: Path) -> str:
    """By the folder's name or, if it was renamed, by the notebooks in it."""
    if folder.name in _release.assignments():
        return folder.name
    names = set()
    for path in folder.glob("*.ipynb"):
        with suppress(StudentError):
            names.add(_identify(path).assignment)
    if len(known := [name for name in names if name]) != 1:
        raise StudentError(
            f"{shown(folder)} is not the folder of one installed assignment. "
            f"Name one of {', '.join(_release.assignments())}, or update Graphstep."
        )
    return known[0]


def _identify(path: Path) -> Work:
    data = path.read_bytes()
    try:
        notebook = read_notebook(data)
    except GraphgradeError as error:
        raise StudentError(f"{shown(path)} cannot be read: {error}.") from None
    course = {name: templates(name) for name in _release.assignments()}
    for assignment in sorted(course, key=lambda name: name != path.parent.name):
        wanted = course[assignment]
        others = [t for name in course if name != assignment for t in course[name]]
        found = locate({f"{path.stem}.ipynb": data}, wanted, others).found if wanted else {}
        for template in wanted:
            if template.name in found:
                return Work(path, notebook, template, assignment)
    template = Template(path.stem, notebook)
    if not template.has_tests:
        raise StudentError(f"{shown(path)} is not a notebook of this course, and has no tests.")
    return Work(path, notebook, template, None)
