"""What the container must install, or be given, so that the course's imports work there."""

import ast
import importlib.util
import json
import sys
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from importlib import metadata
from pathlib import Path

from packaging.requirements import Requirement
from packaging.utils import canonicalize_name
from packaging.version import InvalidVersion, Version

from graphgrade.assignment.source import names_of, parse
from graphgrade.errors import GraphgradeError
from graphgrade.files import read_files

DISTRIBUTION = "graphstep"
"""The distribution that graphgrade is installed with, which declares its requirements."""
OWN_MODULES = ("graphgrade", DISTRIBUTION)
CONTAINER = {"extra": "", "os_name": "posix", "platform_system": "Linux", "sys_platform": "linux"}
COMPILED = (".so", ".pyd", ".dylib", ".dll")
MAGIC_CALLS = ("run_cell_magic", "run_line_magic")


class Packages:
    """Pins what a package index can supply, and carries the files of what it cannot."""

    def __init__(self) -> None:
        self.requirements: set[str] = set()
        self.overrides: set[str] = set()
        """Requirements from conda, which allows pairs of versions that an index would refuse."""
        self.carried: dict[str, bytes] = {}
        self._owners = metadata.packages_distributions()
        self._installed: dict[str, metadata.Distribution] = {}
        for found in metadata.distributions():  # The first on the path is the one that is imported.
            self._installed.setdefault(canonicalize_name(found.metadata["Name"] or ""), found)
        self._seen = set(sys.stdlib_module_names)
        self._add_module("graphgrade")
        self._add_needs_of(self._installed[DISTRIBUTION])

    def add_imports(self, sources: Iterable[str], local: Collection[str | None] = ()) -> None:
        """Provide what this code imports, apart from the `local` modules that lie beside it."""
        for module in {m.partition(".")[0] for source in sources for m in _imports(source)}:
            if module not in local:
                self._add_module(module)

    def versions(self) -> set[str]:
        """Every version here, for the installer to keep where it needs the package.

        What only this machine needs, such as CUDA's libraries or a Mac's helpers, is never asked
        for in the container.
        """
        pins = set()
        for name, distribution in self._installed.items():
            if name and name != DISTRIBUTION and not _source_of(distribution):
                with suppress(InvalidVersion):  # No index has such a version.
                    pins.add(f"{name}=={Version(distribution.version).public}")
        return pins

    def _add_module(self, module: str) -> None:
        if module in self._seen or not module.isidentifier() or module == "__main__":
            return
        self._seen.add(module)
        owners = [self._installed[canonicalize_name(n)] for n in self._owners.get(module, []) if n]
        owners = [owner for owner in owners if not _is_editable(owner)]
        if owners and module not in OWN_MODULES:
            for owner in owners:
                self._add_distribution(Requirement(owner.name))
        elif (spec := importlib.util.find_spec(module)) and spec.origin:
            origin = Path(spec.origin)
            if spec.submodule_search_locations:
                package = read_files(origin.parent, ["__pycache__"])
                files = {f"{module}/{path}": data for path, data in package.items()}
            else:
                files = {origin.name: origin.read_bytes()}
            if any(path.endswith(COMPILED) for path in files):
                raise GraphgradeError(
                    f"{module} has compiled code and no released version, so it cannot be sent to "
                    "Gradescope. Install a release of it with pip, and make the zip again."
                )
            self.carried |= files
            if module not in OWN_MODULES:
                self.add_imports(python_sources(files))

    def _add_distribution(self, wanted: Requirement) -> None:
        name = canonicalize_name(wanted.name)
        extras = f"[{','.join(sorted(wanted.extras))}]" if wanted.extras else ""
        found = self._installed.get(name)
        if found is None:
            self.requirements.add(f"{name}{extras}{wanted.specifier}")
        elif not _can_be_carried(found):
            pin = name + extras + _version(found)
            self.requirements.add(pin)
            if _is_from_conda(found):
                self.overrides.add(pin)
        elif (files := _files_of(found)).keys() - self.carried.keys():
            self.carried |= files
            self._add_needs_of(found)

    def _add_needs_of(self, distribution: metadata.Distribution) -> None:
        for needed in map(Requirement, distribution.requires or []):
            if not needed.marker or needed.marker.evaluate(CONTAINER):
                self._add_distribution(needed)


def python_sources(files: Mapping[str, bytes]) -> list[str]:
    """The text of the Python files among these."""
    return [d.decode("utf-8-sig", "replace") for path, d in files.items() if path.endswith(".py")]


def _imports(source: str) -> Iterator[str]:
    try:
        tree = parse(source)
    except (SyntaxError, ValueError):  # It imports nothing in the container either.
        return
    yield from names_of(tree).modules
    for call in ast.walk(tree):
        if isinstance(call, ast.Call):
            function = ast.unparse(call.func).rpartition(".")[2]
            texts = [str(a.value) for a in call.args if isinstance(a, ast.Constant)]
            if function in ("import_module", "__import__"):
                yield from texts[:1]
            elif function in MAGIC_CALLS and texts[:1] in (["load_ext"], ["reload_ext"]):
                yield from texts[1:]
            elif function in MAGIC_CALLS:  # The code under a magic such as %%time is a string.
                for code in texts[1:]:
                    yield from _imports(code)


def _is_from_conda(distribution: metadata.Distribution) -> bool:
    return (distribution.read_text("INSTALLER") or "").strip() == "conda"


def _source_of(distribution: metadata.Distribution) -> dict[str, dict[str, object]]:
    """Where it was installed from, if not from an index. Conda records its own build folder."""
    if _is_from_conda(distribution):
        return {}
    return json.loads(distribution.read_text("direct_url.json") or "{}")


def _is_editable(distribution: metadata.Distribution) -> bool:
    return bool(_source_of(distribution).get("dir_info", {}).get("editable"))


def _can_be_carried(distribution: metadata.Distribution) -> bool:
    """Compiled code is built for this machine, and needs libraries outside its own folder."""
    if not _source_of(distribution) or _is_editable(distribution) or not distribution.files:
        return False
    return not any(file.name.endswith(COMPILED) for file in distribution.files)


def _files_of(distribution: metadata.Distribution) -> dict[str, bytes]:
    return {
        file.as_posix(): file.read_binary()
        for file in distribution.files or []
        if {"..", "__pycache__"}.isdisjoint(file.parts) and file.name != "direct_url.json"
    }


def _version(distribution: metadata.Distribution) -> str:
    """A label such as torch's `+cu128` is not on the index, nor is conda's `.post303`."""
    version = Version(distribution.version)
    if version.is_postrelease and _is_from_conda(distribution):
        return f"=={version.base_version}.*"
    return f"=={version.public}"
