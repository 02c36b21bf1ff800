"""The one guard on writing: no command destroys a file that graphgrade did not make."""

import itertools
import shutil
from collections.abc import Mapping
from functools import cached_property
from pathlib import Path

from graphgrade.course import Course
from graphgrade.errors import GraphgradeError
from graphgrade.files import digest, entries, replace_folder, write_whole

ANYTHING = b""
"""The signature for nbgrader's output folders, which nbgrader and git fill too."""


class Outputs:
    """Writes a command's files, and keeps a digest of each to know it again.

    Any other file in the way is refused, unless it holds the `signature` of the output. It is
    then a version that someone edited or another program wrote, and a copy of it is kept.
    """

    def __init__(self, course: Course, *, releasing: bool = False) -> None:
        self._course = course
        self._releasing = releasing
        self._list = course.state / "written"
        self._written = set(self._list.read_text().split()) if self._list.exists() else set()
        self._kept: list[str] = []

    @property
    def notes(self) -> list[str]:
        """What to tell the user about the copies that were kept."""
        if not self._kept:
            return []
        more = f" and {len(self._kept) - 1} more" if len(self._kept) > 1 else ""
        return [
            f"Kept in {self._course.relative(self._copies)}/, as it may hold someone's work: "
            f"the earlier {self._kept[0]}{more}."
        ]

    def write(self, files: Mapping[Path, bytes], signature: bytes | None = None) -> None:
        """Write all of the files or, if one is refused, none."""
        for path, data in files.items():
            self.make_room(path, data, signature)
        self.remember(files)
        for path, data in files.items():
            write_whole(path, data)

    def write_folder(self, folder: Path, files: Mapping[str, bytes]) -> None:
        """Make one of nbgrader's output folders hold just these files."""
        self.make_room_in(folder, files)
        replace_folder(folder.resolve(), files)

    def make_room_in(self, folder: Path, files: Mapping[str, bytes]) -> None:
        self.refuse_inputs(folder)
        for name in self.strangers(folder):
            self.make_room(folder / name, files.get(name), ANYTHING)
        self.remember({folder / name: data for name, data in files.items()})

    def make_room(self, path: Path, data: bytes | None, signature: bytes | None = None) -> None:
        """Raise unless `path` may be replaced by `data`."""
        self.refuse_inputs(path)
        if not path.exists() or self.is_ours(path) or (old := path.read_bytes()) == data:
            return
        name = self._course.relative(path)
        if signature is None or signature not in old:
            raise GraphgradeError(
                f"{name} is in the way: graphgrade did not write it, or it was edited since. "
                "Move or delete it, and try again."
            )
        copy = self._copies / name.replace("../", "").replace(":", "").lstrip("/")
        copy.parent.mkdir(parents=True, exist_ok=True)
        shutil.copyfile(path, copy)
        self._kept.append(name)

    def refuse_inputs(self, path: Path) -> None:
        """Raise if `path` is in, or holds, a folder that commands read from."""
        real = path.resolve()
        within = (step for step in (real, *real.parents) if step in self._inputs)
        if clash := next(within, None) or self._around_inputs.get(real):
            raise GraphgradeError(
                f"{self._course.relative(path)} is not written, because "
                f"{self._course.relative(clash)} holds {self._inputs[clash]}. "
                "Give each of them a folder of its own."
            )

    def strangers(self, folder: Path) -> list[str]:
        """The files below `folder` that graphgrade did not write as they are now."""
        found = entries(folder, self._course.directory.ignore) if folder.is_dir() else ()
        return [name for name, file in found if file.is_file() and not self.is_ours(Path(file))]

    def is_ours(self, path: Path) -> bool:
        return path.is_file() and self._key(path, path.read_bytes()) in self._written

    def remember(self, files: Mapping[Path, bytes]) -> None:
        if new := {self._key(path, data) for path, data in files.items()} - self._written:
            self._course.make_state()
            with self._list.open("a") as file:
                file.writelines(f"{key}\n" for key in new)
            self._written |= new

    def _key(self, path: Path, data: bytes) -> str:
        return digest({self._course.relative(path.absolute()): data})

    @cached_property
    def _copies(self) -> Path:
        numbered = (self._course.make_state() / "replaced" / str(n) for n in itertools.count(1))
        return next(folder for folder in numbered if not folder.exists())

    @cached_property
    def _inputs(self) -> dict[Path, str]:
        course, inputs = self._course, {}
        for name in course.assignments():
            if not self._releasing:
                inputs[course.release(name).resolve()] = "what students are given"
            for student in course.students(name):
                inputs[course.submitted(name, student).resolve()] = "submitted work"
            inputs[course.source(name).resolve()] = "the source notebooks"
        return inputs

    @cached_property
    def _around_inputs(self) -> dict[Path, Path]:
        return {parent: folder for folder in self._inputs for parent in folder.parents}
