"""The notebook's working folder, and which of its files an `import` may find."""

import os
import sys
from base64 import b64encode
from collections.abc import Callable, Collection, Iterable, Mapping, Sequence
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader, all_suffixes
from pathlib import Path, PurePosixPath
from types import ModuleType

from graphgrade.files import CLUTTER, read_files, without_clashes


def module_of(path: str) -> str | None:
    """The top-level module that the file at this relative path is a part of, if any."""
    if path.endswith(tuple(all_suffixes())):
        return PurePosixPath(path).parts[0].partition(".")[0]
    return None


def modules_in(paths: Iterable[str]) -> set[str]:
    return {module for path in paths if (module := module_of(path))}


def merge_files(
    instructor: Mapping[str, bytes], student: Mapping[str, bytes], written: Collection[str]
) -> dict[str, bytes]:
    """Every file of the instructor's, and the student's that stand in the way of none of them."""
    modules = {PurePosixPath(name).with_suffix("") for name in instructor if name.endswith(".py")}

    def harmless(path: PurePosixPath) -> bool:
        if path.is_absolute() or {"..", "__pycache__"} & set(path.parts):
            return False
        module = path.with_name(path.name.partition(".")[0] or path.name)
        return not (module_of(str(path)) and modules & {module, *path.parents})

    kept = {name: content for name, content in student.items() if harmless(PurePosixPath(name))}
    rewritten = {name: kept[name] for name in written if name in kept and name in instructor}
    return without_clashes(kept, instructor) | dict(instructor) | rewritten


def written_since(folder: Path, given: Mapping[str, bytes]) -> list[str]:
    """The files that are new or changed, each as its contents in base64, a colon and its name."""
    empty = (path for path in folder.rglob("*/") if path.is_dir() and not any(path.iterdir()))
    folders = {f"{path.relative_to(folder).as_posix()}/": b"" for path in empty}
    files = (read_files(folder, list(CLUTTER)) | folders).items()
    return [f"{b64encode(data).decode()}:{name}" for name, data in files if given.get(name) != data]


class FolderImports:
    """Makes the folder importable without letting a submitted file replace a library.

    The folder comes last on the path. Only the modules in `first` win over an installed
    package, as they would in Jupyter. `on_given` sees each of the instructor's modules as
    soon as it has loaded, before an answer can change it.
    """

    def __init__(
        self, first: Collection[str], given: Collection[str], on_given: Callable[[ModuleType], None]
    ) -> None:
        self._folder = os.fspath(Path.cwd())
        self._first = set(first) - sys.stdlib_module_names
        self._given = given
        self._on_given = on_given

    def install(self) -> None:
        """Take effect in this process."""
        for name in self._first & set(self._given):
            sys.modules.pop(name, None)
        sys.path.append(self._folder)
        sys.meta_path.insert(0, self)

    def find_spec(
        self, name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if name not in self._first:
            return None
        spec = PathFinder.find_spec(name, [self._folder])
        if spec is None or spec.origin is None:  # a bare folder never beats a package
            return None
        if name in self._given and spec.origin.endswith(".py"):
            spec.loader = _ReportingLoader(name, spec.origin, self._on_given)
        return spec


class _ReportingLoader(SourceFileLoader):
    def __init__(self, name: str, path: str, report: Callable[[ModuleType], None]) -> None:
        super().__init__(name, path)
        self._report = report

    def exec_module(self, module: ModuleType) -> None:
        super().exec_module(module)
        self._report(module)
