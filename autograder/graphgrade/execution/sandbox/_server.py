"""The fork server: it imports the course's libraries once, then forks a kernel for each request.

It starts with a clean environment and is never sent a notebook or a file. Those go straight to
each kernel, through descriptors that the server only hands on.
"""

import gc
import json
import os
import shutil
import signal
import socket
import sys
import traceback
from contextlib import suppress
from dataclasses import replace
from pathlib import Path
from typing import TYPE_CHECKING, Any, NoReturn

from graphgrade.errors import GraphgradeError
from graphgrade.execution.jobs import MB, Limits
from graphgrade.execution.kernel.messages import LARGEST_REQUEST
from graphgrade.execution.kernel.warm_up import warm_up
from graphgrade.execution.sandbox import _supervisor, _view
from graphgrade.execution.sandbox._confinement import Confinement, strongest

if TYPE_CHECKING:
    from graphgrade.execution.kernel.loop import Kernel


def main() -> None:
    """Serve the socket on standard input, until the grader closes it."""
    control = socket.socket(fileno=os.dup(0))
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    settings = json.loads(sys.argv.pop())
    try:
        confinement = _choose(settings)
    except GraphgradeError as error:
        control.send(json.dumps({"refused": str(error)}).encode())
        return
    confinement.prepare_server()
    from graphgrade.execution.kernel.loop import Kernel  # not until the namespaces are made

    kernel = Kernel()
    _load(kernel, settings["preload"])
    signal.signal(signal.SIGCHLD, signal.SIG_IGN)
    with suppress(ConnectionError):
        control.send(json.dumps({"isolation": str(confinement)}).encode())
        while True:
            request, descriptors, _, _ = socket.recv_fds(control, LARGEST_REQUEST, 3)
            if not request:
                break
            if not descriptors:
                _load(kernel, request.decode().split())
            elif confinement.fork_supervisor() == 0:
                control.close()
                _be_supervisor(kernel, confinement, json.loads(request), *descriptors)
            for descriptor in descriptors:
                os.close(descriptor)
    shutil.rmtree(confinement.base, ignore_errors=True)
    os._exit(0)


def _choose(settings: dict[str, Any]) -> Confinement:
    private = [Path(path) for path in settings["private"]]
    needed = [*_view.python_paths(settings["preload"]), *map(Path, settings["readable"])]
    base = Path.cwd()
    readable = _view.allow_list([*map(Path, _view.SYSTEM), *needed], [*private, base])
    bare = Confinement(base, readable)
    if not settings["isolated"]:
        return bare
    return strongest(bare, [path for path in needed if path.resolve() in readable], private)


def _load(kernel: "Kernel", names: list[str]) -> None:
    # Collections while importing are wasted, and one in a fork would copy every page it visits.
    gc.disable()
    kernel.preload(names)
    warm_up()
    gc.freeze()
    gc.enable()


def _be_supervisor(
    kernel: "Kernel",
    confinement: Confinement,
    request: dict[str, Any],
    requests: int,
    replies: int,
    channel_descriptor: int,
) -> NoReturn:
    channel = socket.socket(fileno=channel_descriptor)
    try:
        signal.signal(signal.SIGCHLD, signal.SIG_DFL)
        signal.signal(signal.SIGINT, signal.SIG_IGN)
        with suppress(OSError):  # when the machine runs short, Linux should pick the submission
            Path("/proc/self/oom_score_adj").write_text("1000")
        limits = Limits(**request["limits"])
        confinement = replace(confinement, shared_memory=not request["holds_answers"])
        disk_bytes = int(limits.disk_mb * MB) + request["file_bytes"]
        scratch, user = confinement.prepare_supervisor(disk_bytes)
        child, listeners = confinement.fork_kernel(scratch, user, limits, request["file_bytes"])
        if child == 0:
            _be_kernel(kernel, requests, replies, channel)
        os.close(requests)
        os.close(replies)
        measured = None if confinement.namespaces else scratch
        try:
            _supervisor.look_after(child, channel, listeners, limits, measured, disk_bytes)
        finally:
            if measured:
                _supervisor.clean_up(measured)
    except Exception:
        channel.send(traceback.format_exc()[-2000:].encode())
    finally:
        os._exit(0)


def _be_kernel(kernel: "Kernel", requests: int, replies: int, channel: socket.socket) -> NoReturn:
    try:
        clocks = []
        with suppress(OSError):
            clocks.append(os.open("/proc/self/schedstat", os.O_RDONLY))
        socket.send_fds(channel, [b"started"], clocks)
        channel.close()
        os.set_inheritable(requests, False)
        os.set_inheritable(replies, False)
        kernel.serve(os.fdopen(requests, "rb"), os.fdopen(replies, "wb"))
    except Exception:
        traceback.print_exc()
    finally:
        os._exit(0)
