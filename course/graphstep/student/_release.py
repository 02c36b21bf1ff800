"""The notebooks as they are handed out."""

import os
import re
from pathlib import Path

FRONT_PAGE = Path(__file__).with_name("START_HERE.ipynb")
LINK = re.compile(r"\[([^][\n]+)\]\(([^()\n]+\.ipynb)\)")
_PACKAGE = Path(__file__).parents[1]
# A wheel carries the release inside the package; a checkout has it at the top.
RELEASE = (
    _PACKAGE / "release" if (_PACKAGE / "release").is_dir() else _PACKAGE.parents[1] / "release"
)


def assignments() -> list[str]:
    return sorted({name.split("/")[0] for name in files_in(RELEASE) if "/" in name})


def notebooks(assignment: str) -> list[Path]:
    return sorted((RELEASE / assignment).glob("*.ipynb"))


def handouts() -> dict[str, bytes]:
    """Every file that a course folder gets, by its path there."""
    files = {name: path.read_bytes() for name, path in files_in(RELEASE).items()}
    return {FRONT_PAGE.name: _front_page(), **files}


def _front_page() -> bytes:
    """It lists the whole course, but links only to the notebooks that this install has."""

    def link(found: re.Match[str]) -> str:
        return found[0] if (RELEASE / found[2]).exists() else f"{found[1]} (not handed out yet)"

    return LINK.sub(link, FRONT_PAGE.read_text(encoding="utf-8")).encode()


def files_in(folder: Path) -> dict[str, Path]:
    """The files below a folder by relative POSIX path, without hidden ones and caches."""
    found = {}
    for parent, folders, files in os.walk(folder):
        folders[:] = [name for name in folders if name[0] != "." and name != "__pycache__"]
        for path in (Path(parent, name) for name in files if name[0] != "."):
            if path.is_file():
                found[path.relative_to(folder).as_posix()] = path
    return dict(sorted(found.items()))
