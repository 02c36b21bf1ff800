"""The parent of one kernel: it enforces the limits that span processes, and cleans up after it."""

import os
import select
import shutil
import signal
import socket
import time
from contextlib import suppress
from pathlib import Path

import psutil

from graphgrade.execution.jobs import MB, Limits, Reason
from graphgrade.execution.sandbox import _signals

LOOK_EVERY_SECONDS = 0.25


def look_after(
    kernel: int,
    channel: socket.socket,
    listeners: list[int],
    limits: Limits,
    scratch: Path | None,
    disk_bytes: int,
) -> None:
    """Pass on interrupts until the grader hangs up, or tell it why the kernel is at an end.

    On `listeners` the kernel asks to send signals. `scratch` is the folder to measure, where it
    is not a file system of limited size.
    """
    events = select.poll()
    for descriptor in [channel.fileno(), *listeners]:
        events.register(descriptor, select.POLLIN)
    next_look = time.monotonic() + LOOK_EVERY_SECONDS
    while True:
        ready = dict(events.poll(1000 * max(next_look - time.monotonic(), 0)))
        if channel.fileno() in ready:
            order = channel.recv(1)
            if order == b"?":  # the kernel has stopped making sense, with no limit to blame
                channel.send(Reason.CRASHED.name.encode())
            if order != b"!":
                return
            os.kill(kernel, signal.SIGINT)
            channel.send(b"interrupted")
        elif time.monotonic() < next_look:  # a stream of signals must not put off the look
            for listener, event in ready.items():
                if event & select.POLLIN:
                    _signals.answer(listener)
        elif reason := _has_ended(kernel) or _limit_passed(limits, scratch, disk_bytes):
            channel.send(reason.name.encode())
            return
        else:
            next_look = time.monotonic() + LOOK_EVERY_SECONDS


def _has_ended(kernel: int) -> Reason | None:
    while ended := os.waitpid(-1, os.WNOHANG)[0]:
        if ended == kernel:
            return Reason.CRASHED
    return None


def _limit_passed(limits: Limits, scratch: Path | None, disk_bytes: int) -> Reason | None:
    supervisor = psutil.Process()
    family = supervisor.children(recursive=True)
    threads = resident = 0
    for process in family:
        with suppress(psutil.Error):
            threads += process.num_threads()
            resident += process.memory_info().rss
    if threads > limits.processes:
        return Reason.PROCESSES
    # The supervisor is an idle copy of the fork server: what it holds, every kernel is given free.
    allowed = limits.memory_mb * MB + supervisor.memory_info().rss
    if resident > allowed and sum(map(_share_of_memory, family)) > allowed:
        return Reason.MEMORY
    if scratch and _size(scratch) > disk_bytes:
        return Reason.DISK
    return None


def _share_of_memory(process: psutil.Process) -> int:
    """Memory, with pages that forks share counted once. It is slower to read than the total."""
    with suppress(psutil.Error):
        return int(process.memory_full_info().pss)
    with suppress(psutil.Error):
        return int(process.memory_info().rss)
    return 0


def _size(folder: Path) -> int:
    total = 0
    for parent, _, names in os.walk(folder):
        for name in names:
            with suppress(OSError):
                total += max(Path(parent, name).lstat().st_blocks * 512, 4096)
    return total


def clean_up(scratch: Path) -> None:
    """End every descendant and remove the files, as leaving a namespace does by itself."""
    with suppress(ChildProcessError):
        while True:
            for process in psutil.Process().children(recursive=True):
                with suppress(psutil.Error):
                    process.kill()
            while os.waitpid(-1, os.WNOHANG)[0]:
                pass
    shutil.rmtree(scratch, ignore_errors=True)
