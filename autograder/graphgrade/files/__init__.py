"""Listing, digesting and replacing files and folders."""

import hashlib
import os
import shutil
from collections.abc import Collection, Iterator, Mapping, Sequence
from fnmatch import fnmatch
from pathlib import Path, PurePosixPath

CLUTTER = {"__MACOSX", ".DS_Store", "Thumbs.db", ".ipynb_checkpoints", "__pycache__"}
CLUTTER |= {".git", ".venv", ".collect", ".virtual_documents"}
TIMESTAMP = "timestamp.txt"
RECEIPT = ("submission_secret.txt", TIMESTAMP)
"""What nbgrader's exchange adds to a submission: where its feedback goes, and when it came."""


def entries(folder: Path, ignore: Sequence[str] = ()) -> Iterator[tuple[str, os.DirEntry[str]]]:
    """All below `folder` but its subfolders, by relative POSIX path. No link is followed."""
    waiting = [("", str(folder))]
    while waiting:
        prefix, path = waiting.pop()
        for entry in sorted(os.scandir(path), key=lambda entry: entry.name):
            if any(fnmatch(entry.name, pattern) for pattern in ignore):
                continue
            if entry.is_dir(follow_symlinks=False):
                waiting.append((f"{prefix}{entry.name}/", entry.path))
            else:
                yield prefix + entry.name, entry


def read_files(folder: Path, ignore: Sequence[str] = ()) -> dict[str, bytes]:
    """The contents of one of the instructor's folders, where a link stands for its file."""
    found = entries(folder, ignore) if folder.is_dir() else ()
    return {name: Path(entry).read_bytes() for name, entry in found if entry.is_file()}


def digest(files: Mapping[str, bytes], *texts: str) -> str:
    parts = [(name, hashlib.sha256(files[name]).hexdigest()) for name in sorted(files)]
    return hashlib.sha256(ascii([parts, texts]).encode()).hexdigest()[:32]


def without_clashes(files: Mapping[str, bytes], taken: Collection[str]) -> dict[str, bytes]:
    """The files that fit beside `taken`, since no path can be both a file and a folder."""
    folders = {str(parent) for name in taken for parent in PurePosixPath(name).parents}
    return {
        name: data
        for name, data in files.items()
        if name not in taken
        and name not in folders
        and not any(str(parent) in taken for parent in PurePosixPath(name).parents)
    }


def is_notebook(path: str | PurePosixPath) -> bool:
    """Browsers save `hw1.ipynb.txt`; macOS puts a `._hw1.ipynb` beside each file in a zip."""
    name = PurePosixPath(path).name.lower()
    return ".ipynb" in name and not name.startswith("._")


def write_whole(path: Path, data: bytes) -> None:
    """A crash or a full disk leaves the old file as it was."""
    path = path.resolve()
    path.parent.mkdir(parents=True, exist_ok=True)
    partial = path.with_name(f".{path.name}.{os.getpid()}.partial")
    try:
        partial.write_bytes(data)
        partial.replace(path)
    finally:
        partial.unlink(missing_ok=True)


def write_files(folder: Path, files: Mapping[str, bytes]) -> None:
    """A name that ends in a slash stands for an empty folder."""
    for name, data in files.items():
        (folder / name.rpartition("/")[0]).mkdir(parents=True, exist_ok=True)
        if not name.endswith("/"):
            (folder / name).write_bytes(data)


def replace_folder(folder: Path, files: Mapping[str, bytes]) -> None:
    """However this is interrupted, `folder` never holds a mixture of old and new files."""
    new, old = (folder.with_name(f".{folder.name}.{age}") for age in ("new", "old"))
    for leftover in (new, old):
        shutil.rmtree(leftover, ignore_errors=True)
    new.mkdir(parents=True)
    write_files(new, files)
    if folder.exists():
        folder.rename(old)
    new.rename(folder)
    shutil.rmtree(old, ignore_errors=True)
