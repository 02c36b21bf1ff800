"""The files in a zip or a folder, listed without trusting their names or sizes."""

import re
import stat
import unicodedata
import zipfile
import zlib
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from dataclasses import dataclass
from datetime import datetime
from functools import partial
from pathlib import Path, PurePosixPath
from typing import IO

from graphgrade.errors import GraphgradeError
from graphgrade.files import CLUTTER


class Refused(GraphgradeError):
    """An archive or a file that must not, or cannot, be unpacked."""


@dataclass(frozen=True)
class Limit:
    megabytes: int
    files: int

    def enforce(self, name: str, items: Sequence["Item"]) -> None:
        size = sum(item.size for item in items) / 1e6
        if size > self.megabytes:
            raise Refused(
                f"{name} unpacks to {size:,.0f} MB, over the limit of {self.megabytes:,} MB."
            )
        if len(items) > self.files:
            raise Refused(f"{name} holds {len(items):,} files, over the limit of {self.files:,}.")


SUBMISSION_LIMIT = Limit(megabytes=200, files=5_000)
DOWNLOAD_LIMIT = Limit(megabytes=20_000, files=500_000)


@dataclass(frozen=True)
class Item:
    """One file, not yet read."""

    path: PurePosixPath
    size: int
    modified: float
    reader: Callable[[], bytes]
    is_link: bool = False

    def read(self) -> bytes:
        if self.is_link:
            raise Refused(f"{self.path} is a link, not a file.")
        try:
            return self.reader()
        except (zipfile.BadZipFile, zlib.error, RuntimeError, EOFError, OSError) as error:
            raise Refused(f"{self.path} cannot be read: {error}") from error


@contextmanager
def open_download(path: Path) -> Iterator[list[Item]]:
    """List a folder, a zip or one loose file."""
    if path.is_dir():
        files = (file for file in sorted(path.rglob("*")) if file.is_symlink() or file.is_file())
        yield _without_clutter([_file(file, file.relative_to(path)) for file in files])
    elif path.suffix.lower() != ".zip" and not zipfile.is_zipfile(path):
        yield [loose_file(path)]
    else:
        with open_zip(path, path.name, DOWNLOAD_LIMIT) as items:
            yield items


def loose_file(path: Path) -> Item:
    return _file(path.resolve(), Path(path.name))


@contextmanager
def open_zip(file: Path | IO[bytes], name: str, limit: Limit) -> Iterator[list[Item]]:
    """List a zip, refusing all of it for one escaping path or link, or for its size."""
    try:
        archive = _zip(file)
    except (zipfile.BadZipFile, NotImplementedError, ValueError) as error:
        raise Refused(f"{name} is not a whole zip file: {error}.") from error
    with archive:
        members = [info for info in archive.infolist() if not info.filename.endswith(("/", "\\"))]
        items = _without_clutter([_member(archive, info, name) for info in members])
        limit.enforce(name, items)
        yield items


def _zip(file: Path | IO[bytes]) -> zipfile.ZipFile:
    # Canvas and macOS write UTF-8 names without saying so; Windows writes its own code page.
    try:
        return zipfile.ZipFile(file, metadata_encoding="utf-8")
    except UnicodeDecodeError:
        return zipfile.ZipFile(file)


def _member(archive: zipfile.ZipFile, info: zipfile.ZipInfo, name: str) -> Item:
    path = _portable(info.filename.replace("\\", "/"))
    if not path.parts or path.is_absolute() or ".." in path.parts or re.match(r"\w:", str(path)):
        raise Refused(f"{name} holds a path that leads outside it: {info.filename}")
    if stat.S_ISLNK(info.external_attr >> 16):
        raise Refused(f"{name} holds a link: {info.filename}")
    return Item(path, info.file_size, _seconds(info), partial(_read_member, archive, info))


def _read_member(archive: zipfile.ZipFile, info: zipfile.ZipInfo) -> bytes:
    # Asking for the stated size bounds the memory even when a member understates it.
    with archive.open(info) as member:
        return member.read(info.file_size)


def _seconds(info: zipfile.ZipInfo) -> float:
    try:
        return datetime(*info.date_time).timestamp()
    except ValueError:  # Some tools write a date of all zeros.
        return 0


def _file(file: Path, relative: Path) -> Item:
    status = file.lstat()
    path = _portable(relative.as_posix())
    return Item(path, status.st_size, status.st_mtime, file.read_bytes, file.is_symlink())


def _portable(name: str) -> PurePosixPath:
    # macOS stores an accented letter as two characters.
    return PurePosixPath(unicodedata.normalize("NFC", name))


def _without_clutter(items: list[Item]) -> list[Item]:
    return [
        item
        for item in items
        if CLUTTER.isdisjoint(item.path.parts) and not item.path.name.startswith("._")
    ]
