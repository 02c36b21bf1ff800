"""Remember the modules and classes that tests rely on, and undo what an answer patched on them."""

import builtins
import sys
from collections.abc import Iterator
from contextlib import suppress
from dataclasses import dataclass
from functools import partial
from importlib import import_module
from inspect import isclass, isfunction, ismodule
from operator import is_
from pathlib import Path
from typing import Any

MISSING: Any = object()
INSTRUCTOR_CELL = "<instructor-cell-"
STUDENT_CELL = "<ipython-input-"
# A package of up to this many modules is watched whole; a larger one only where the tests reach.
SMALL_PACKAGE = 40
IMMUTABLE_TYPE = 1 << 8


def load(dotted: str) -> Any:
    """The object with this dotted name, or MISSING."""
    found, path = None, ""
    try:
        for part in dotted.split("."):
            path = f"{path}.{part}" if path else part
            found = getattr(found, part) if hasattr(found, part) else import_module(path)
    except (Exception, SystemExit):  # the notebook's own import will show the reason
        return MISSING
    return found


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


def _is_housekeeping(key: str, value: Any) -> bool:
    """Whether a library made this change to itself, as lazy loaders and wrappers do."""
    if isfunction(value):
        home = Path(value.__code__.co_filename)
        installed = home.is_absolute() and not home.is_relative_to(Path.cwd())
        return installed and (value.__name__ == key or key.startswith("_"))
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
        self._owner = owner
        self._live = vars(owner)
        self.original = {key: value for key, value in self._live.items() if _is_behaviour(value)}
        self._known = set(self._live)

    def patches(self) -> Iterator[Patch]:
        """What has been replaced, or added so that it hides something inherited."""
        live, original = self._live, self.original
        changed = []
        if not all(map(is_, map(live.get, original), original.values())):
            changed = [key for key, value in original.items() if live.get(key) is not value]
        if len(live) != len(self._known) or changed:
            for key in live.keys() - self._known:
                if self._inherits(key) and callable(getattr(self._owner, key, None)):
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
        if isclass(self._owner):
            with suppress(AttributeError, TypeError):
                delattr(self._owner, key) if value is MISSING else setattr(self._owner, key, value)
        elif value is MISSING:
            self._live.pop(key, None)
        else:
            self._live[key] = value

    def accept(self, key: str) -> None:
        """Take the attribute as it now is for the right one."""
        value = self._live.get(key, MISSING)
        self._known.add(key)
        if value is MISSING or made_by_student(value):
            self.original.pop(key, None)
        else:
            self.original[key] = value

    def _inherits(self, key: str) -> bool:
        if ismodule(self._owner):
            return self._owner is not builtins and key in vars(builtins)
        bases = self._owner.__mro__[1:] if isclass(self._owner) else type(self._owner).__mro__
        return any(key in vars(base) for base in bases)


class Libraries:
    """Every watched namespace. The fork server fills most of it once, for all submissions."""

    def __init__(self) -> None:
        self._namespaces: dict[int, Namespace] = {}
        self._followed: dict[int, Any] = {}
        self.modules: dict[str, Any] = {}

    def watch(self, value: Any) -> None:
        """Watch a module with its classes, or a class, or the module that a function lives in."""
        if id(value) in self._followed or value is MISSING:
            return
        self._followed[id(value)] = value
        if isclass(value):
            self._watch_class(value)
        elif ismodule(value):
            prefix = f"{value.__name__}."
            parts = [module for name, module in sys.modules.items() if name.startswith(prefix)]
            for module in [value, *(parts if len(parts) <= SMALL_PACKAGE else [])]:
                self._watch_module(module)
        elif isfunction(value):
            self._watch_module(sys.modules.get(value.__module__))

    def watch_object(self, value: Any, name: str) -> None:
        """Watch one object's own attributes, and its class."""
        self._add(value, name)
        self._watch_class(type(value))

    def patches(self) -> list[Patch]:
        """Everything that differs from when it was first seen."""
        return [patch for space in list(self._namespaces.values()) for patch in space.patches()]

    def _watch_module(self, module: Any) -> None:
        # sys is the interpreter's changing state, and __main__ is the notebook itself.
        if not ismodule(module) or module.__name__ in ("sys", "__main__"):
            return
        if self._add(module, module.__name__):
            if sys.modules.get(module.__name__) is module:
                self.modules[module.__name__] = module
            for member in list(vars(module).values()):
                if issubclass(type(member), type):
                    self._watch_class(member)

    def _watch_class(self, cls: type) -> None:
        for base in cls.__mro__:
            if not base.__flags__ & IMMUTABLE_TYPE:
                self._add(base, f"{base.__module__}.{base.__qualname__}")

    def _add(self, owner: Any, name: str) -> bool:
        new = id(owner) not in self._namespaces
        if new:
            self._namespaces[id(owner)] = Namespace(owner, name.removeprefix("__main__."))
        return new
