"""One student's uploads as a folder of files, put in place without destroying the last."""

import io
import itertools
import os
import tempfile
from collections.abc import Iterator, Sequence
from contextlib import suppress
from dataclasses import dataclass, field
from pathlib import Path, PurePosixPath

from graphgrade.collect._layouts import Names, Upload, before_resubmission
from graphgrade.collect.archives import SUBMISSION_LIMIT, Item, Refused, open_zip
from graphgrade.files import is_notebook

Files = dict[PurePosixPath, bytes]

MAX_NESTING = 4
"""How many zips deep a notebook is looked for."""


@dataclass
class Attempt:
    files: Files = field(default_factory=dict)
    superseded: list[str] = field(default_factory=list)
    """The uploads that a later one replaced, in whole or in part."""


def assemble(uploads: Sequence[Upload], handout: Names) -> Attempt:
    """Lay the uploads side by side. One gives way to another only if that is surely later."""
    SUBMISSION_LIMIT.enforce(str(uploads[0].item.path), [upload.item for upload in uploads])
    root = _shared_folder([upload.path for upload in uploads])
    unpacker, attempt = _Unpacker(handout), Attempt()
    origins: dict[PurePosixPath, Upload] = {}
    latest: dict[PurePosixPath, Upload] = {}
    for upload in sorted(uploads, key=lambda upload: (upload.copy, upload.date), reverse=True):
        path = upload.path.relative_to(root)
        # Work that is sent again replaces the first upload whole, whatever is inside either.
        later = latest.setdefault(upload.version_of, upload)
        if later.is_after(upload) and _Unpacker(handout).is_work(upload.item, path):
            attempt.superseded.append(str(upload.item.path))
            continue
        files = unpacker.unpack(upload.item, path)
        for name, content in files.items():
            first = origins.setdefault(name, upload)
            if attempt.files.setdefault(name, content) == content:
                continue
            if upload.is_after(first):
                attempt.files[name], origins[name] = content, upload
                attempt.superseded.append(str(first.item.path))
            elif first.is_after(upload):
                attempt.superseded.append(str(upload.item.path))
            else:
                raise Refused(
                    f"{first.item.path} and {upload.item.path} hold different versions of {name}, "
                    "and it is not clear which is later. Collect the right one with --student."
                )
    attempt.superseded = sorted(set(attempt.superseded))
    if uploads[0].source == "canvas":
        _restore_names(attempt.files, [upload.path for upload in uploads if upload.copy])
    return attempt


def _restore_names(files: Files, renamed: list[PurePosixPath]) -> None:
    """Canvas calls `results.csv` `results-1.csv` when it is sent again. The code tells which."""
    code = b"".join(
        data for path, data in files.items() if is_notebook(path) or path.suffix == ".py"
    )
    for path in renamed:
        original = before_resubmission(path)
        is_meant = original.name.encode() in code and path.name.encode() not in code
        if is_meant and path in files and original not in files:
            files[original] = files.pop(path)


class _Unpacker:
    """Opens zips of work, at any depth, within one limit for all that it reads."""

    def __init__(self, handout: Names) -> None:
        self.handout = handout
        self.read: list[Item] = []

    def opens(self, path: PurePosixPath) -> bool:
        return path.suffix.lower() == ".zip" and path.name not in self.handout.files

    def is_work(self, item: Item, path: PurePosixPath) -> bool:
        """Whether it is a zip of work, or a broken one. Two zips of data may both be needed."""
        with suppress(Refused):
            return self.opens(path) and path not in self.unpack(item, path)
        return True

    def unpack(self, item: Item, path: PurePosixPath) -> Files:
        """Any other file, a zip of data included, is left as it is."""
        content = item.read()
        files = dict(self.members(content, str(item.path), 1)) if self.opens(path) else {}
        root = _shared_folder(list(files))
        return {name.relative_to(root): data for name, data in files.items()} or {path: content}

    def members(
        self, content: bytes, name: str, depth: int
    ) -> Iterator[tuple[PurePosixPath, bytes]]:
        """Nothing, unless there is a notebook somewhere inside."""
        with open_zip(io.BytesIO(content), name, SUBMISSION_LIMIT) as items:
            if not any(is_notebook(item.path) or self.opens(item.path) for item in items):
                return
            self.read += items
            SUBMISSION_LIMIT.enforce(name, self.read)
            files: Files = {}
            for item in items:
                try:
                    data = item.read()
                except Refused as error:
                    raise Refused(f"{name}: {error}") from error
                inner: Files = {}
                if self.opens(item.path) and depth < MAX_NESTING:
                    # Left unopened, it holds the mark when the work is graded.
                    with suppress(Refused):
                        inner = dict(self.members(data, f"{name}/{item.path}", depth + 1))
                    SUBMISSION_LIMIT.enforce(name, self.read)
                files |= {item.path / path: inner[path] for path in inner} or {item.path: data}
        if any(map(is_notebook, files)):
            yield from files.items()


def _shared_folder(paths: Sequence[PurePosixPath]) -> PurePosixPath:
    """The folders that merely wrap the work, such as `my-course/ps1`."""
    return PurePosixPath(*os.path.commonprefix([path.parent.parts for path in paths]))


def place(files: Files, folder: Path, earlier: Path) -> Path | None:
    """Make `folder` hold `files`. What it held moves under `earlier`, whose place is returned."""
    earlier.parent.mkdir(parents=True, exist_ok=True)
    with tempfile.TemporaryDirectory(dir=earlier.parent) as scratch:
        draft = Path(scratch, "draft")
        draft.mkdir()
        for path, content in files.items():
            try:
                (draft / path).parent.mkdir(parents=True, exist_ok=True)
                (draft / path).write_bytes(content)
            except OSError as error:
                raise Refused(f"{path} cannot be written: {error.strerror}.") from error
        kept = None
        if folder.exists():
            numbered = (earlier / str(number) for number in itertools.count(1))
            kept = next(path for path in numbered if not path.exists())
            earlier.mkdir(exist_ok=True)
            folder.rename(kept)
        folder.parent.mkdir(parents=True, exist_ok=True)
        draft.rename(folder)
    return kept
