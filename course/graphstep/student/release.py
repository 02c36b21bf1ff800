"""The notebooks as they are handed out."""

import os
from pathlib import Path

FRONT_PAGE = Path(__file__).with_name("START_HERE.ipynb")
_PACKAGE = Path(__file__).parents[1]
# A wheel carries the release inside the package; a checkout has it at the top.
RELEASE = (
    _PACKAGE / "release" if (_PACKAGE / "release").is_dir() else _PACKAGE.parents[1] / "release"
)


def assignments() -> list[str]:
    return sorted({name.split("/")[0] for name in files_in(RELEASE) if "/" in name})


def notebooks(assignment: str) -> list[Path]:
    return sorted((RELEASE / assignment).glob("*.ipynb"))


def handouts() -> dict[str, Path]:
    """Every file that a course folder gets, by its path there."""
    return {FRONT_PAGE.name: FRONT_PAGE, **files_in(RELEASE)}


def files_in(folder: Path) -> dict[str, Path]:
    """The files below a folder by relative POSIX path, without hidden ones and caches."""
    found = {}
    for parent, folders, files in os.walk(folder):
        folders[:] = [name for name in folders if name[0] != "." and name != "__pycache__"]
        for path in (Path(parent, name) for name in files if name[0] != "."):
            if path.is_file():
                found[path.relative_to(folder).as_posix()] = path
    return dict(sorted(found.items()))
