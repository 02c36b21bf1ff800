"""Notice that an attribute of a module, class or function is no longer what it was."""

import builtins
import sys
from collections.abc import Iterator, Mapping
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from inspect import isclass, isfunction, ismodule
from pathlib import Path
from typing import Any

# The kernel's modules keep a copy, or replacing `builtins.all` would blind the guard itself.
OWN_BUILTINS: Any = dict(vars(builtins))
__builtins__ = OWN_BUILTINS

MISSING: Any = object()
INSTRUCTOR_CELL = "<instructor-cell-"
STUDENT_CELL = "<ipython-input-"
INSTALLED = [entry for entry in sys.path if entry]


def made_by_student(value: Any) -> bool:
    """Whether this is a function, class or instance whose code is in the student's cells."""
    if isinstance(value, staticmethod | classmethod):
        value = value.__func__
    elif isinstance(value, partial):
        value = value.func
    if isfunction(value):
        return value.__code__.co_filename.startswith(STUDENT_CELL)
    members = vars(value if isclass(value) else type(value)).values()
    return any(isfunction(member) and made_by_student(member) for member in members)


def _is_behaviour(value: Any) -> bool:
    kind = type(value)
    return callable(value) or kind is float or ismodule(value) or hasattr(kind, "__get__")


def is_installed(value: Any) -> bool:
    """Whether this is a function or class whose Python code is in an installed package."""
    if isfunction(value):
        home = Path(value.__code__.co_filename)
    elif isclass(value):
        home = Path(getattr(sys.modules.get(value.__module__), "__file__", None) or "")
    else:
        return False
    return home.is_absolute() and any(map(home.is_relative_to, INSTALLED))


def _is_housekeeping(key: str, value: Any) -> bool:
    """Whether a library made this change to itself, as lazy loaders and wrappers do."""
    if isfunction(value):
        return is_installed(value) and (value.__name__ == key or key.startswith("_"))
    if ismodule(value):
        return value.__spec__ is not None and value.__name__.endswith(key)
    private = key.startswith("_") and not key.endswith("__")
    return private and not made_by_student(value)


@dataclass
class Patch:
    """One attribute that is no longer what the instructor's code expects."""

    namespace: "Namespace"
    key: str
    value: Any

    def __str__(self) -> str:
        return f"{self.namespace.name}.{self.key}"

    @property
    def in_standard_library(self) -> bool:
        return self.namespace.name.partition(".")[0] in sys.stdlib_module_names

    def undo(self) -> None:
        self.namespace.put(self.key, self.namespace.original.get(self.key, MISSING))

    def redo(self) -> None:
        self.namespace.put(self.key, self.value)

    def accept(self) -> None:
        self.namespace.accept(self.key)


class Namespace:
    """The functions, classes and constants of one module, class or object, as first seen."""

    def __init__(self, owner: Any, name: str) -> None:
        self.name = name
        self.owner = owner
        self._live = vars(owner)
        self.original = {key: value for key, value in self._live.items() if _is_behaviour(value)}
        self._known = set(self._live)

    def table(self) -> tuple[Mapping[str, Any], list[str]]:
        """The live table in which a change would show, and its keys that matter."""
        return self._live, list(self.original)

    def patches(self) -> Iterator[Patch]:
        """What has been replaced, or added so that it hides something inherited."""
        live, original = self._live, self.original
        changed = [key for key, value in original.items() if live.get(key) is not value]
        for key in live.keys() - self._known:
            if self._inherits(key) and _is_behaviour(live[key]):
                changed.append(key)
            else:
                self._known.add(key)
        for key in changed:
            value = live.get(key, MISSING)
            if _is_housekeeping(key, value):
                self.accept(key)
            else:
                yield Patch(self, key, value)

    def put(self, key: str, value: Any) -> None:
        """Set an attribute, or remove it."""
        if isclass(self.owner):
            with suppress(AttributeError, TypeError):
                delattr(self.owner, key) if value is MISSING else setattr(self.owner, key, value)
        elif value is MISSING:
            self._live.pop(key, None)
        else:
            self._live[key] = value

    def accept(self, key: str) -> None:
        """Take the attribute as it now is for the right one."""
        value = self._live.get(key, MISSING)
        self._known.add(key)
        if value is MISSING or value is None or made_by_student(value):
            self.original.pop(key, None)
        else:
            self.original[key] = value

    def _inherits(self, key: str) -> bool:
        if ismodule(self.owner):
            return self.owner is not builtins and key in vars(builtins)
        bases = self.owner.__mro__[1:] if isclass(self.owner) else type(self.owner).__mro__
        return any(key in vars(base) for base in bases)


class FunctionParts(Namespace):
    """A function's code and defaults, which can be changed while its name stays put."""

    def __init__(self, owner: Any, name: str) -> None:
        self.name = name
        self.owner = owner
        self.original = self._parts()

    def table(self) -> tuple[Mapping[str, Any], list[str]]:
        keywords = self.owner.__kwdefaults__ or {}
        return keywords, list(keywords)

    def patches(self) -> Iterator[Patch]:
        function, original = self.owner, self.original
        code = function.__code__
        # Some libraries compile a function's real code at its first call.
        if code is not original["__code__"] and code.co_filename.startswith(STUDENT_CELL):
            yield Patch(self, "__code__", code)
        if function.__defaults__ is not original["__defaults__"]:
            yield Patch(self, "__defaults__", function.__defaults__)
        keywords = function.__kwdefaults__ or {}
        if any(keywords.get(key) is not was for key, was in original["__kwdefaults__"].items()):
            yield Patch(self, "__kwdefaults__", keywords)

    def put(self, key: str, value: Any) -> None:
        setattr(self.owner, key, dict(value) if key == "__kwdefaults__" else value)

    def accept(self, key: str) -> None:
        self.original[key] = self._parts()[key]

    def _parts(self) -> dict[str, Any]:
        return {
            "__code__": self.owner.__code__,
            "__defaults__": self.owner.__defaults__,
            "__kwdefaults__": dict(self.owner.__kwdefaults__ or {}),
        }
