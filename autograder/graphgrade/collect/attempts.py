"""One student's uploads as a folder of files, put in place without destroying the last."""

import io
import itertools
import os
import tempfile
from collections.abc import Sequence
from pathlib import Path, PurePosixPath

from graphgrade.collect.archives import SUBMISSION_LIMIT, Item, Refused, open_zip
from graphgrade.collect.layouts import Handout, Upload

Files = dict[PurePosixPath, bytes]


def assemble(uploads: Sequence[Upload], handout: Handout) -> tuple[Files, list[str]]:
    """Unpack uploads oldest first, so that the latest wins. Also name the uploads that lost."""
    SUBMISSION_LIMIT.enforce(str(uploads[0].item.path), [upload.item for upload in uploads])
    files: Files = {}
    origins: dict[PurePosixPath, str] = {}
    superseded = set()
    root = _shared_folder([upload.path for upload in uploads])
    for upload in sorted(uploads, key=lambda upload: upload.order):
        for path, content in _unpack(upload.item, upload.path.relative_to(root), handout).items():
            if files.get(path, content) != content:
                superseded.add(origins[path])
            files[path], origins[path] = content, str(upload.item.path)
        if sum(map(len, files.values())) > SUBMISSION_LIMIT.megabytes * 1e6:
            limit = SUBMISSION_LIMIT.megabytes
            raise Refused(f"{upload.item.path} takes the submission over the limit of {limit} MB.")
    return files, sorted(superseded)


def _unpack(item: Item, path: PurePosixPath, handout: Handout) -> Files:
    """Open a zip of work; leave any other file, a zip of data included, as it is."""
    content = item.read()
    if path.suffix.lower() != ".zip" or path.name in handout.files:
        return {path: content}
    with open_zip(io.BytesIO(content), str(item.path), SUBMISSION_LIMIT) as members:
        if not any(member.path.suffix.lower() == ".ipynb" for member in members):
            return {path: content}
        root = _shared_folder([member.path for member in members])
        try:
            return {member.path.relative_to(root): member.read() for member in members}
        except Refused as error:
            raise Refused(f"{item.path}: {error}") from error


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
