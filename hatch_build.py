"""The version of a build, and the assignments that it ships."""

import os
from datetime import UTC, datetime
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

# pip installs a correction only if its version is higher, so each build is later than the last.
# It ends in the date, and the time to the millisecond.
__version__ = f"0.1.{datetime.now(UTC):%Y%m%d.%H%M%S%f}"[:-3]

CHOICE = "GRAPHSTEP_ASSIGNMENTS"


class ShipAssignments(BuildHookInterface):
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        if version == "editable":  # A checkout reads release/ where it is.
            return
        root = Path(self.root)
        prefix = "graphstep/" if self.target_name == "wheel" else ""
        for name in _chosen(_available(root)):
            for path in _files(root / "release" / name):
                build_data["force_include"][str(path)] = prefix + path.relative_to(root).as_posix()


def _available(root: Path) -> list[str]:
    """What is released and still has a source. An sdist has no source/, and was sifted already."""
    masters = root / "source" if (root / "source").is_dir() else root / "release"
    names = sorted(path.name for path in root.glob("release/[!.]*") if _files(path))
    return [name for name in names if _files(masters / name)]


def _chosen(available: list[str]) -> list[str]:
    if not available:
        raise SystemExit("Error: no assignment is released. Run `graphgrade release` first.")
    if CHOICE not in os.environ:
        return available
    names = os.environ[CHOICE].replace(",", " ").split()
    unknown = [name for name in names if name not in available]
    if unknown or not names:
        raise SystemExit(
            f"Error: {CHOICE} names {', '.join(unknown) or 'nothing'}, but the released "
            f"assignments are {', '.join(available)}. "
            "Choose from these, or run `graphgrade release` first."
        )
    return names


def _files(folder: Path) -> list[Path]:
    """Without hidden files and caches, which are also what deleting with git leaves behind."""
    return [
        path
        for path in sorted(folder.rglob("*"))
        if path.is_file()
        and not any(
            part[0] == "." or part == "__pycache__" for part in path.relative_to(folder).parts
        )
    ]
