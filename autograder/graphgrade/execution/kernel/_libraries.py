"""Notice and undo what an answer replaces in any loaded module, or in any of their classes."""

import builtins
import sys
from collections.abc import Collection, Iterator
from inspect import ismodule
from operator import is_
from typing import Any

from graphgrade.execution.kernel.messages import Setup

# The kernel's modules keep a copy, or replacing `builtins.all` would blind the guard itself.
OWN_BUILTINS: Any = dict(vars(builtins))
__builtins__ = OWN_BUILTINS

MISSING: Any = object()


def made_by_student(value: Any) -> bool:
    """Whether this is a mock, or a function, class or instance from the notebook's own code."""
    inner = getattr(value, "__func__", getattr(value, "func", None))
    return any(
        getattr(v, "__module__", "") in ("__main__", "unittest.mock") for v in (value, inner)
    )


class Libraries:
    """A copy of each namespace, as the instructor's code last left it."""

    def __init__(self, setup: Setup) -> None:
        self._words, self._modules = setup.words, setup.local_modules - setup.given_modules
        self._keys = setup.attributes_set
        self._seen = {id(busy): busy for busy in (sys, sys.modules["__main__"])}  # never watched
        self._copies = [("sys.modules", None, sys.modules, dict(sys.modules))]

    def watch(self, owner: Any, name: str = "") -> None:
        """Remember a module and its classes, a class and its bases, or one object."""
        if id(owner) in self._seen:
            return
        self._seen[id(owner)] = owner
        live, is_class, keys = vars(owner), issubclass(type(owner), type), self._keys
        # Copying every namespace of torch's takes longer than most notebooks do.
        if keys is None or any(_is_relied_on(owner, key, live.get(key, MISSING)) for key in keys):
            name = name or f"{live.get('__module__')}.{owner.__name__}".removeprefix("None.")
            self._copies.append((name.removeprefix("__main__."), owner, live, dict(live)))
        for member in type.mro(owner) if is_class else list(live.values()):
            if issubclass(type(member), type):
                self.watch(member)

    def watch_loaded(self) -> None:
        for name, module in sys.modules.copy().items():
            if ismodule(module):
                self.watch(module, name)

    def undo(self, allowed: Collection[str]) -> Iterator[str]:
        """Put back what answers have replaced, and name it. Libraries change themselves too."""
        for name, owner, live, copy in self._copies:
            if len(live) == len(copy) and all(map(is_, live.values(), copy.values())):
                continue
            for key, value in list(live.items()):
                was = copy.get(key, MISSING)
                is_replaced = value is not was and _is_relied_on(owner, key, was)
                if is_replaced and key not in allowed and self._is_students(key, value):
                    yield f"{name}.{key}"
                    _put(owner, live, key, was)
            copy.clear()
            copy.update(live)

    def _is_students(self, key: str, value: Any) -> bool:
        """It is their own code, or it goes by another name and their code mentions this one."""
        package = str(getattr(value, "__module__", "")).partition(".")[0]
        if made_by_student(value) or package in self._modules:
            return True
        return getattr(value, "__name__", "") != key and key in self._words


def _put(owner: Any, live: Any, key: str, value: Any) -> None:
    if not isinstance(live, dict):  # A class's namespace cannot be written to directly.
        delattr(owner, key) if value is MISSING else setattr(owner, key, value)
    elif value is MISSING:
        del live[key]
    else:
        live[key] = value


def _is_relied_on(owner: Any, key: str, was: Any) -> bool:
    """A setting, such as a flag, is the student's to change, and so is a name that hides none."""
    if was is not MISSING:
        return callable(was) or type(was) is float or ismodule(was) or hasattr(type(was), "__get__")
    behind = [builtins] if ismodule(owner) else getattr(owner, "__bases__", [type(owner)])
    return any(callable(getattr(each, key, None)) for each in behind)
