"""Choose the modules and classes that tests rely on, and look over them all quickly."""

import sys
from collections.abc import Iterator
from importlib import import_module
from inspect import isclass, isfunction, ismodule
from itertools import chain
from operator import attrgetter, getitem, is_
from typing import Any

from graphgrade.execution.kernel._patches import (
    MISSING,
    OWN_BUILTINS,
    FunctionParts,
    Namespace,
    Patch,
)

__builtins__ = OWN_BUILTINS

# A package of up to this many modules is watched whole; a larger one only where the tests reach.
SMALL_PACKAGE = 40
IMMUTABLE_TYPE = 1 << 8
BATCH_SIZE = 40
PART_READERS = [attrgetter(part) for part in ("__code__", "__defaults__", "__kwdefaults__")]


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


class _Batch:
    """A few namespaces, compared in one pass that stays in C: it runs twice for every test."""

    def __init__(self) -> None:
        self.namespaces: list[Namespace] = []
        self._seen: list[Any] | None = None

    def add(self, namespace: Namespace) -> None:
        self.namespaces.append(namespace)
        self._seen = None

    def patches(self) -> list[Patch]:
        if self._unchanged():
            return []
        found = [patch for namespace in self.namespaces for patch in namespace.patches()]
        self._seen = None
        if not found:
            self._remember()
        return found

    def _remember(self) -> None:
        self._functions = [n.owner for n in self.namespaces if isinstance(n, FunctionParts)]
        tables = [namespace.table() for namespace in self.namespaces]
        self._tables = [table for table, _ in tables]
        self._sizes = list(map(len, self._tables))
        self._holders = [table for table, keys in tables for _ in keys]
        self._keys = [key for _, keys in tables for key in keys]
        self._seen = list(self._values())

    def _values(self) -> Iterator[Any]:
        parts = (map(read, self._functions) for read in PART_READERS)
        return chain(map(getitem, self._holders, self._keys), *parts)

    def _unchanged(self) -> bool:
        if self._seen is None or self._sizes != list(map(len, self._tables)):
            return False
        try:
            return all(map(is_, self._values(), self._seen))
        except KeyError:
            return False


class Libraries:
    """Every watched namespace. The fork server fills most of it once, for all submissions."""

    def __init__(self) -> None:
        self._batches: list[_Batch] = []
        self._owners: set[int] = set()
        self._followed: dict[int, Any] = {}
        self.modules: dict[str, Any] = {}

    def watch(self, value: Any) -> None:
        """Watch a module with its classes, or a class, or the module that a function lives in."""
        if id(value) in self._followed or value is MISSING:
            return
        self._followed[id(value)] = value
        if isclass(value):
            self._watch_class(value)
            self._watch_functions(value)
        elif ismodule(value):
            prefix = f"{value.__name__}."
            parts = [part for name, part in sys.modules.copy().items() if name.startswith(prefix)]
            self._watch_module(value)
            for module in [value, *parts] if len(parts) <= SMALL_PACKAGE else []:
                self._watch_module(module)
                if value.__name__.partition(".")[0] not in sys.stdlib_module_names:
                    self._watch_functions(module)
        elif isfunction(value):
            self._add(value, value.__qualname__)
            self._watch_module(sys.modules.get(value.__module__))

    def watch_object(self, value: Any, name: str) -> None:
        """Watch one object's own attributes, and its class."""
        self._add(value, name)
        self._watch_class(type(value))

    def patches(self) -> list[Patch]:
        """Everything that differs from when it was first seen."""
        return [patch for batch in self._batches for patch in batch.patches()]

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

    def _watch_functions(self, owner: Any) -> None:
        for member in list(getattr(owner, "__dict__", {}).values()):
            if isfunction(member):
                self._add(member, member.__qualname__)
            elif ismodule(owner) and isclass(member) and member.__module__ == owner.__name__:
                self._watch_functions(member)

    def _watch_class(self, cls: type) -> None:
        for base in cls.__mro__:
            if not base.__flags__ & IMMUTABLE_TYPE:
                self._add(base, f"{base.__module__}.{base.__qualname__}")

    def _add(self, owner: Any, name: str) -> bool:
        if id(owner) in self._owners:
            return False
        self._owners.add(id(owner))
        if not self._batches or len(self._batches[-1].namespaces) == BATCH_SIZE:
            self._batches.append(_Batch())
        kind = FunctionParts if isfunction(owner) else Namespace
        self._batches[-1].add(kind(owner, name.removeprefix("__main__.")))
        return True
