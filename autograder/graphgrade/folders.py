"""Listing a folder as nbgrader would, and replacing one in a single step."""

import os
import shutil
from collections.abc import Iterator, Mapping, Sequence
from fnmatch import fnmatch
from pathlib import Path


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


def replace_folder(folder: Path, files: Mapping[str, bytes]) -> None:
    """However this is interrupted, `folder` never holds a mixture of old and new files."""
    new, old = (folder.with_name(f".{folder.name}.{age}") for age in ("new", "old"))
    for leftover in (new, old):
        shutil.rmtree(leftover, ignore_errors=True)
    new.mkdir(parents=True)
    for name, data in files.items():
        (new / name).parent.mkdir(parents=True, exist_ok=True)
        (new / name).write_bytes(data)
    if folder.exists():
        folder.rename(old)
    new.rename(folder)
    shutil.rmtree(old, ignore_errors=True)
