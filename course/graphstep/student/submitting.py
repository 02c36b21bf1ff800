"""`graphstep submit`: check an assignment and pack it as `graphgrade collect` expects."""

import hashlib
import io
import zipfile
from contextlib import suppress
from pathlib import Path

from graphgrade.collect.archives import SUBMISSION_LIMIT
from graphgrade.files import write_whole
from graphstep.student import _release
from graphstep.student._finding import assignment_of, find_in, resolve
from graphstep.student._folder import StudentError, save_new, shown
from graphstep.student._report import PENDING, Verdict, console
from graphstep.student.checking import being_graded, check_found


def submit(assignment: str | Path = ".") -> Verdict:
    """Check an assignment as last saved, and pack it into a zip even if a check fails.

    The result is true if every visible test passes.
    """
    if being_graded():
        return Verdict(True)
    target = resolve(assignment)
    folder = target.parent if target.is_file() else target
    name = assignment_of(folder)
    files = {
        path: file for path, file in _release.files_in(folder).items() if path != f"{name}.zip"
    }
    _refuse_oversized(folder, files)
    found = find_in(folder, name)
    if not any(work.template.has_marks for work in found.work):
        raise StudentError(" ".join(["There is no graded notebook to hand in.", *found.problems]))

    out = console()
    destination = folder.parent / f"{name}.zip"
    if destination.exists() and (kept := _make_room(destination, name)):
        out.print(f"The {destination.name} that was here is kept as {shown(kept)}.", soft_wrap=True)

    # Packed first, so that the zip holds what was checked and nothing that the run writes.
    packed = io.BytesIO()
    with zipfile.ZipFile(packed, "w", zipfile.ZIP_DEFLATED, strict_timestamps=False) as archive:
        for path, file in files.items():
            archive.write(file, f"{name}/{path}")
        archive.comment = _signature(archive)
    try:
        verdict = check_found(found)
    except StudentError as error:
        out.print(str(error), style="red")
        verdict = Verdict(False)
    write_whole(destination, packed.getvalue())

    out.print()
    if not verdict:
        out.print("Not every check passes, but your work is packed all the same.", style=PENDING)
    listed = ", ".join([*files][:8]) + ", ..." * (len(files) > 8)
    out.print(f"Packed {listed} into {shown(destination)}", style="bold", soft_wrap=True)
    out.print("Nothing has been sent: upload this file where your course collects work.")
    return verdict


def _signature(archive: zipfile.ZipFile) -> bytes:
    """Marks a zip as packed by this command. It no longer fits if the student changes the zip."""
    contents = ascii([(member.filename, member.CRC) for member in archive.infolist()])
    return f"graphstep {hashlib.sha256(contents.encode()).hexdigest()[:12]}".encode()


def _make_room(destination: Path, name: str) -> Path | None:
    """Refuse to replace what `submit` did not pack. Returns the copy that was kept, if any."""
    if destination.is_file():
        with suppress(zipfile.BadZipFile), zipfile.ZipFile(destination) as archive:
            if archive.comment == _signature(archive):
                return None
            # Graphstep 0.1.0 signed nothing, so its zips can only be told by their shape.
            members = archive.infolist()
            alike = [m.filename.startswith(f"{name}/") and not m.is_dir() for m in members]
            if members and all(alike) and not archive.comment:
                return save_new(destination, "earlier", destination.read_bytes())
    raise StudentError(
        f"{shown(destination)} is already there, and is not as `graphstep submit` packed it. "
        "Rename it or move it, and submit again."
    )


def _refuse_oversized(folder: Path, files: dict[str, Path]) -> None:
    sizes = {name: file.stat().st_size for name, file in files.items()}
    megabytes, limit = sum(sizes.values()) / 1e6, SUBMISSION_LIMIT
    if len(sizes) > limit.files or megabytes > limit.megabytes:
        raise StudentError(
            f"{shown(folder)} holds {len(sizes):,} files and {megabytes:,.0f} MB, but a submission "
            f"may hold {limit.files:,} files and {limit.megabytes} MB. Move out what is not "
            f"needed; the largest file is {max(sizes, key=sizes.__getitem__)}."
        )
