"""Give the instructor's cells the names they bound, whatever the answers did in between.

The student's own bindings are put back afterwards, so an accident such as `np = 5` or
`sum = 0` does to their other cells exactly what it did in Jupyter.
"""

import ast
import builtins
import sys
from collections.abc import Iterator, MutableMapping
from contextlib import ExitStack, contextmanager
from inspect import isclass, ismodule
from typing import Any

from graphgrade.assignment.source import Names, names_of, parse
from graphgrade.execution.kernel._libraries import MISSING, OWN_BUILTINS, Libraries, made_by_student
from graphgrade.execution.kernel._shell import Shell
from graphgrade.execution.kernel.messages import Setup
from graphgrade.execution.kernel.warm_up import load

__builtins__ = OWN_BUILTINS


class Guard:
    """Stands between the answers and the instructor's cells of one notebook."""

    def __init__(self, shell: Shell, setup: Setup) -> None:
        expected = setup.expected
        self._shell = shell
        self._globals = shell.user_ns
        self._shares_names = not expected.scoped
        self._for_answers = expected.for_answers
        self._trusted = {n: v for n, v in self._globals.items() if callable(v) and n[0] != "_"}
        self._builtins = {n for n in vars(builtins) if n[0] != "_" and expected.plain_builtins}
        self._read_by_answers: set[str] = set()
        self._read_by_helpers: set[str] = set()
        self._mentioned: set[str] = set()
        self._undone: set[str] = set()
        self._hooks = [list(hooks) for hooks in _rewriting_hooks(shell)]
        self._magics = [(table, dict(table)) for table in shell.magics_manager.magics.values()]
        self.changed: set[str] = set()
        self.changed_during_cell = False
        self._libraries = None if setup.attributes_set == set() else Libraries(setup)
        self.watch(shell, "IPython")
        for name, dotted in expected.imports.items():
            is_loaded = dotted.partition(".")[0] in sys.modules
            if is_loaded and name not in self._trusted and name not in vars(builtins):
                self._trust(name, load(dotted))

    def watch(self, owner: Any, name: str = "") -> None:
        """Remember this, and every module that is loaded, before an answer can change them."""
        if self._libraries:
            self._libraries.watch(owner, name)
            self._libraries.watch_loaded()

    def saw_answer(self, names: Names) -> None:
        """Take note of a cell of the student's."""
        self._read_by_answers |= names.read_later

    @contextmanager
    def protecting(self, source: str) -> Iterator[ast.Module]:
        """Give an instructor's cell, parsed, to run as if no answer had replaced anything."""
        self.changed_during_cell = False
        self._undone.update(self._undo_patches(self._for_answers))
        with ExitStack() as afterwards:
            self._restore_shell(afterwards)
            tree = parse(source)
            names = names_of(tree) if self._shares_names or self._libraries else Names()
            self._mentioned |= names.read | names.attributes
            self._read_by_helpers |= names.read_later
            self.changed.update(filter(self._matters, self._undone))
            if self._shares_names:
                self._restore_names(tree, names, afterwards)
            before = dict(self._globals)
            try:
                yield tree
            finally:
                self._learn(before, names)

    def _restore_names(self, tree: ast.Module, names: Names, afterwards: ExitStack) -> None:
        needed = (names.read | self._read_by_helpers) - self._for_answers
        for name in needed & (self._trusted.keys() | self._builtins):
            built_in = vars(builtins).get(name, MISSING)
            right, found = self._trusted.get(name, built_in), self._globals.get(name, built_in)
            if found is right or name in names.imports or name in names.defined:
                continue
            if made_by_student(found) and built_in is MISSING:
                self.changed.add(name)
            if name not in self._read_by_answers or found is MISSING:
                _swap(self._globals, name, right, afterwards)
                continue
            # The student's functions need their binding, so this cell gets one under another name.
            if name not in names.assigned:
                self._globals[f"_given_{name}"] = right
                for node in ast.walk(tree):
                    if isinstance(node, ast.Name) and node.id == name:
                        node.id = f"_given_{name}"
            if name in self._read_by_helpers - names.read_later:
                self.changed.add(name)

    def _undo_patches(self, allowed: set[str]) -> list[str]:
        return list(self._libraries.undo(allowed)) if self._libraries else []

    def _matters(self, patch: str) -> bool:
        """Silencing `warnings.warn` is nothing to report; replacing `math.isclose` is."""
        package, *_, key = patch.split(".")
        return key in self._mentioned or package not in sys.stdlib_module_names

    def _restore_shell(self, afterwards: ExitStack) -> None:
        """Cell magics hand a test's body back to the shell, which an answer may have rigged."""
        sys.settrace(None)
        sys.setprofile(None)
        for hooks, original in zip(_rewriting_hooks(self._shell), self._hooks, strict=True):
            afterwards.callback(hooks.__setitem__, slice(None), list(hooks))
            hooks[:] = original
        for table, original_magics in self._magics:
            for name, magic in original_magics.items():
                if table.get(name) is not magic and made_by_student(table.get(name)):
                    _swap(table, name, magic, afterwards)
        _swap(vars(self._shell), "custom_exceptions", (), afterwards)

    def _learn(self, before: dict[str, Any], names: Names) -> None:
        """Trust what the cell bound, and catch what an answer changed when the cell called it."""
        caught = set(filter(self._matters, self._undo_patches(self._for_answers | names.patched)))
        relied_on = (names.read - self._for_answers) & (self._trusted.keys() | self._builtins)
        for name, value in list(self._globals.items()):
            if name in names.assigned and before.get(name, MISSING) is not value:
                self._trusted.pop(name, None)
                self._builtins.discard(name)
            elif before.get(name, MISSING) is value:
                if name in names.imports:
                    self._trust(name, value)
            elif name in names.imports or name in names.defined or names.star:
                self._trust(name, value)
            elif name in relied_on and made_by_student(value):
                caught.add(name)
        self.changed |= caught
        self.changed_during_cell = bool(caught)

    def _trust(self, name: str, value: Any) -> None:
        if callable(value) or ismodule(value):
            self._trusted[name] = value
            if name not in self._for_answers and (isclass(value) or ismodule(value)):
                self.watch(value)


def _rewriting_hooks(shell: Shell) -> list[list[Any]]:
    manager = shell.input_transformer_manager
    transforms = [manager.cleanup_transforms, manager.line_transforms]
    return [*transforms, shell.input_transformers_post, shell.ast_transformers]


def _swap(table: MutableMapping[str, Any], key: str, value: Any, afterwards: ExitStack) -> None:
    """Set `table[key]` for one cell. If the cell sets it too, the cell's value stays."""
    previous = table.get(key, MISSING)
    table[key] = value

    @afterwards.callback
    def put_back() -> None:
        if table.get(key) is value and previous is not MISSING:
            table[key] = previous
