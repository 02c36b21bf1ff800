"""Take cells from the grader one at a time, run each, and reply."""

import __future__

import ast
import asyncio
import inspect
import linecache
import os
import signal
import sys
import tempfile
from collections.abc import Iterable
from contextlib import suppress
from json import dumps
from pathlib import Path
from pickle import load as unpickle
from typing import Any, BinaryIO

from IPython.core.displayhook import DisplayHook

from graphgrade.assignment.source import names_in
from graphgrade.assignment.verdicts import Channel
from graphgrade.execution.jobs import MB, Reason
from graphgrade.execution.kernel import _evidence
from graphgrade.execution.kernel._guard import Guard
from graphgrade.execution.kernel._libraries import OWN_BUILTINS
from graphgrade.execution.kernel._outputs import Stream
from graphgrade.execution.kernel._seeding import seed_everything
from graphgrade.execution.kernel._shell import make_shell, outputs
from graphgrade.execution.kernel.folder import FolderImports, written_since
from graphgrade.execution.kernel.messages import CellRequest, Reply, Setup
from graphgrade.execution.kernel.warm_up import load
from graphgrade.files import write_files

__builtins__ = OWN_BUILTINS

STUDENT_CELL = "<ipython-input-"
# In a notebook, `from __future__ import annotations` holds for the cells below too.
LATE_ANNOTATIONS = __future__.annotations.compiler_flag
# These start threads as they load, which a forked process would be left without.
UNSAFE_TO_FORK = {"jax", "keras", "polars", "pyspark", "ray", "tensorflow"}


class Kernel:
    """A shell with libraries loaded, ready to run one notebook in this process or a fork of it."""

    def __init__(self) -> None:
        self._shell = make_shell()
        self._running = False

    def preload(self, dotted_names: Iterable[str]) -> None:
        """Import these, as far as they can be."""
        for name in dotted_names:
            if name.partition(".")[0] not in UNSAFE_TO_FORK:
                load(name)

    def serve(self, requests: BinaryIO, replies: BinaryIO) -> None:
        """Run one notebook in the current folder, until the grader hangs up."""
        process = os.getpid()
        self._set_up(setup := unpickle(requests))
        reply = Reply()
        while os.getpid() == process:  # a copy made by os.fork() must not answer too
            replies.write(dumps(vars(reply), default=str).encode() + b"\n")
            replies.flush()
            try:
                request = unpickle(requests)
            except EOFError:
                return
            if isinstance(request, CellRequest):
                reply = self._run(request)
            else:
                reply = Reply(results=written_since(self._folder, setup.files))

    def _set_up(self, setup: Setup) -> None:
        self._limits, self._folder = setup.limits, Path.cwd()
        self.preload(sorted(_installed(setup)))
        seed_everything()
        write_files(self._folder, setup.files)
        self._guard = Guard(self._shell, setup)
        FolderImports(setup.local_modules, setup.given_modules, self._guard.watch).install()
        # Subprocesses and C code write to the descriptors, past sys.stdout.
        self._spill = tempfile.TemporaryFile("a+b", buffering=0)  # noqa: SIM115
        for descriptor, name in enumerate(["stdout", "stderr"], 1):
            os.dup2(self._spill.fileno(), descriptor)
            setattr(sys, name, Stream(outputs, name, descriptor))
        self._loop = asyncio.new_event_loop()
        asyncio.set_event_loop(self._loop)
        self._module_count = len(sys.modules)

    def _interrupt(self, *_: Any) -> None:
        if self._running:
            raise KeyboardInterrupt

    def _run(self, cell: CellRequest) -> Reply:
        shell, reply = self._shell, Reply()
        shell.errors, shell.tried_to_install, shell.went_on = [], False, False
        Channel.sent, Channel.received = reply.results if cell.sends_results else None, cell.results
        outputs.begin(cell.characters, cell.rich_characters)
        signal.signal(signal.SIGINT, self._interrupt)
        # As in ipykernel, every cell runs inside the event loop.
        run = self._run_instructors(cell, reply) if cell.instructors else self._run_answer(cell)
        task = self._loop.create_task(run)
        try:
            self._running = True
            self._loop.run_until_complete(task)
            self._running = False
        except BaseException:
            self._running = False
            reply.claim = None
            shell.showtraceback()
            task.cancel()
            with suppress(BaseException):
                self._loop.run_until_complete(task)

        if reply.claim is None and shell.errors:
            reply.reason = reply.reason or _evidence.reason_for(shell.errors[0])
            reply.needs_restart = self._still_exhausted(reply.reason)
        self._spill.seek(0)
        outputs.write("stdout", self._spill.read(cell.characters + 1).decode(errors="replace"))
        self._spill.truncate(0)
        reply.outputs, reply.output_cut = outputs.collected(), outputs.cut
        reply.tried_to_install, reply.went_on = shell.tried_to_install, shell.went_on
        reply.changed = sorted(self._guard.changed)
        reply.imported = self._newly_imported()
        return reply

    def _newly_imported(self) -> list[str]:
        if len(sys.modules) == self._module_count:
            return []
        new = list(sys.modules)[self._module_count :]
        self._module_count = len(sys.modules)
        homes = {
            name: getattr(sys.modules.get(name), "__dict__", {}).get("__file__") for name in new
        }
        return [name for name in new if self._folder not in Path(str(homes[name])).parents]

    async def _run_answer(self, cell: CellRequest) -> None:
        shell = self._shell
        self._guard.saw_answer(names_in(cell.source))
        code = shell.transform_cell(cell.source)
        result = await shell.run_cell_async(cell.source, store_history=True, transformed_cell=code)
        shell.events.trigger("post_execute")
        shell.events.trigger("post_run_cell", result)

    async def _run_instructors(self, cell: CellRequest, reply: Reply) -> None:
        """Compile and run the cell here, past everything in IPython that an answer can hook."""
        shell, source = self._shell, cell.source
        if shell.events.callbacks["pre_run_cell"]:  # %autoreload gets its turn, but not the test
            await shell.run_cell_async("pass", transformed_cell="pass")
        filename = f"<instructor-cell-{shell.execution_count}>"
        linecache.cache[filename] = (len(source), None, source.splitlines(keepends=True), filename)
        if shell.history_manager:  # Without its text, which an answer could read in `In`.
            shell.history_manager.store_inputs(shell.execution_count, "", "")
        shell.execution_count += 1
        try:
            with shell.builtin_trap, self._guard.protecting(source) as tree:
                value = await self._evaluate(tree, filename)
                if value is not None and DisplayHook.semicolon_at_end_of_expression(source):
                    value = None
                claim = _evidence.claimed_by(value)
                # ipywidgets.Output and %%capture show an error and then swallow it.
                failures = [error for error in shell.errors if not _shown_by_answer(error)]
            shell.displayhook(value)
        except BaseException as error:
            failures = [error]
            shell.showtraceback()
        if failures:
            reply.reason = _evidence.reason_for(failures[0])
            reply.failed_line = _evidence.failed_line(failures[0], filename)
        elif self._guard.changed_during_cell:
            reply.reason = Reason.TAMPERED
        elif not Channel.received:  # Or a verdict was left out of the judging half.
            reply.claim = claim
        shell.events.trigger("post_execute")

    async def _evaluate(self, tree: ast.Module, filename: str) -> Any:
        parts: list[tuple[Any, str]] = [(tree, "exec")]
        if tree.body and isinstance(last := tree.body[-1], ast.Expr):
            parts = [(ast.Module(tree.body[:-1], []), "exec"), (ast.Expression(last.value), "eval")]
        compiler = self._shell.compile
        for part, mode in parts:
            flags = compiler.flags & LATE_ANNOTATIONS | ast.PyCF_ALLOW_TOP_LEVEL_AWAIT
            code = compile(part, filename, mode, flags, optimize=0)
            compiler.flags |= code.co_flags & LATE_ANNOTATIONS
            value = eval(code, self._shell.user_ns)
            if code.co_flags & inspect.CO_COROUTINE:
                value = await value
        return value

    def _still_exhausted(self, reason: Reason) -> bool:
        """Whether the cell that hit a limit has left too little for the cells after it."""
        if reason is Reason.MEMORY:
            try:
                bytes(int(self._limits.memory_mb * MB) // 2)  # reserved, never touched
            except MemoryError:
                return True
        return reason in (Reason.DISK, Reason.PROCESSES)


def _installed(setup: Setup) -> set[str]:
    """The libraries that the instructor's cells use, apart from modules in the folder."""
    return {n for n in setup.expected.libraries if n.partition(".")[0] not in setup.local_modules}


def _shown_by_answer(error: BaseException) -> bool:
    """Whether the student's own code caught this error and only displayed it."""
    caught_in = error.__traceback__.tb_frame.f_code if error.__traceback__ else None
    return (
        caught_in is not None
        and caught_in.co_filename.startswith(STUDENT_CELL)
        and (caught_in.co_name != "<module>")
    )


def main() -> None:
    """Serve one notebook over standard input and output, with no sandbox."""
    requests, replies = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    nothing = os.open(os.devnull, os.O_RDWR)
    os.dup2(nothing, 0)
    os.dup2(nothing, 1)
    Kernel().serve(requests, replies)
    os._exit(0)
