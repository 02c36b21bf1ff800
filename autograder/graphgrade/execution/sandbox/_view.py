"""The allow-list of what a submission may read: the system's software and Python's."""

import sys
from collections.abc import Iterable, Iterator
from importlib.util import find_spec
from pathlib import Path

SYSTEM = [
    *("/usr", "/bin", "/sbin", "/lib", "/lib32", "/lib64", "/nix/store"),
    *("/etc/alternatives", "/etc/fonts", "/etc/group", "/etc/hosts", "/etc/ld.so.cache"),
    *("/etc/localtime", "/etc/mime.types", "/etc/nsswitch.conf", "/etc/os-release", "/etc/passwd"),
    "/sys/devices/system/cpu",
]
DEVICES = [Path("/dev", name) for name in ("null", "zero", "full", "random", "urandom")]


def python_paths(preload: Iterable[str]) -> list[Path]:
    """Where this Python and its packages are, editable installs included."""
    places = [sys.prefix, sys.base_prefix, sys.exec_prefix, *sys.path]
    for package in {"graphgrade", *(name.partition(".")[0] for name in preload)} - {"__main__"}:
        if spec := find_spec(package):
            places += spec.submodule_search_locations or [spec.origin or ""]
    return [path for path in map(Path, places) if path.is_absolute() and path.exists()]


def allow_list(wanted: Iterable[Path], private: Iterable[Path]) -> list[Path]:
    """Paths that cover `wanted`, with a hole wherever something private lies inside one.

    A wanted path inside a private one stays, as a venv in the course folder must. A link in
    the list stands for the link alone; where it leads is listed only if that is wanted.
    """
    hidden = {path.resolve() for path in private}
    found: set[Path] = set()
    for path in wanted:
        if path.exists():
            found.update(_around(path.resolve(), hidden))
            found.update(_links_on_the_way(path))
    return sorted(path for path in found if found.isdisjoint(path.parents))


def _around(path: Path, hidden: set[Path]) -> Iterator[Path]:
    if path in hidden:
        return
    if any(secret.is_relative_to(path) for secret in hidden):
        for child in path.iterdir():
            yield from _around(child, hidden)
    else:
        yield path


def _links_on_the_way(path: Path) -> Iterator[Path]:
    for step in (path, *path.parents):
        if step.is_symlink():
            link = step.parent.resolve() / step.name
            yield link
            yield from _links_on_the_way(link.parent / link.readlink())
