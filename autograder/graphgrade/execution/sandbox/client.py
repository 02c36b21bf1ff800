"""The grader's end of the fork server, and of the kernels that it forks. Linux only."""

import json
import os
import socket
import subprocess
import sys
import tempfile
import textwrap
import threading
from contextlib import suppress
from dataclasses import asdict, dataclass
from pathlib import Path

from graphgrade.errors import GraphgradeError
from graphgrade.execution.jobs import Reason
from graphgrade.execution.kernel.messages import LARGEST_REQUEST, Setup
from graphgrade.execution.kernel.process import (
    KERNEL_ENVIRONMENT,
    KernelProcess,
    RunFailed,
    python_calling_main,
)

# All that a submission learns of the grader's environment. The rest may hold secrets.
INHERITED = ["HOME", "LANG", "LC_ALL", "LD_LIBRARY_PATH", "MPLCONFIGDIR", "PYTHONHOME", "TZ"]
ONE_THREAD = ["OMP_NUM_THREADS", "MKL_NUM_THREADS", "OPENBLAS_NUM_THREADS", "NUMEXPR_NUM_THREADS"]
SUPERVISOR_SECONDS = 300


@dataclass(frozen=True)
class Settings:
    """How a machine should run kernels. Paths are absolute, and need not exist on it."""

    preload: tuple[str, ...]
    private: tuple[str, ...]
    readable: tuple[str, ...]
    environment: tuple[tuple[str, str], ...]
    isolated: bool


def no_isolation(cause: str) -> GraphgradeError:
    """The refusal to run other people's code unconfined."""
    return GraphgradeError(
        f"Submissions cannot be isolated on this machine ({cause}).\n"
        "Unisolated, a submission could read the solutions and change the marks. You can:\n"
        "  - grade on Linux 5.14 or later with user namespaces allowed (WSL 2 will do),\n"
        "    or on Linux 6.2 or later with Landlock, or as root in a container;\n"
        "  - send the work to such a machine with --scheduler ADDRESS;\n"
        "  - or, if you trust every submission, add --no-isolation."
    )


def _socket_pair() -> tuple[socket.socket, socket.socket]:
    return socket.socketpair(type=socket.SOCK_SEQPACKET)


class ForkServer:
    """Starts loading at once, in the background. Any thread may then ask it for a kernel."""

    def __init__(self, settings: Settings) -> None:
        self._base = tempfile.TemporaryDirectory(prefix="graphgrade-", ignore_cleanup_errors=True)
        Path(self._base.name).chmod(0o711)
        self._log = tempfile.TemporaryFile()  # noqa: SIM115
        self._control, theirs = _socket_pair()
        self._lock = threading.Lock()
        self._greeting: dict[str, str] | None = None
        with theirs:
            self._process = subprocess.Popen(
                [
                    *python_calling_main("graphgrade.execution.sandbox._server"),
                    json.dumps(asdict(settings) | {"environment": None}),
                ],
                stdin=theirs.fileno(),
                stdout=self._log,
                stderr=self._log,
                cwd=self._base.name,
                env=self._environment() | dict(settings.environment),
                start_new_session=True,
            )

    def _environment(self) -> dict[str, str]:
        search = filter(None, os.environ.get("PYTHONPATH", "").split(os.pathsep))
        return {
            **{name: os.environ[name] for name in INHERITED if name in os.environ},
            **dict.fromkeys(ONE_THREAD, "1"),
            **KERNEL_ENVIRONMENT,
            "CUDA_VISIBLE_DEVICES": "",
            "IPYTHONDIR": self._base.name,
            "PATH": f"{Path(sys.executable).parent}:/usr/local/bin:/usr/bin:/bin",
            "PYTHONPATH": os.pathsep.join(str(Path(entry).absolute()) for entry in search),
            "USER": "student",
        }

    def isolation(self) -> str:
        """Wait until the server is ready, and name the mechanisms that it found to work."""
        with self._lock:
            if self._greeting is None:
                self._greeting = json.loads(self._control.recv(65536) or "{}")
        if "refused" in self._greeting:
            raise no_isolation(self._greeting["refused"])
        if not self._greeting:
            self._log.seek(0)
            said = self._log.read().decode(errors="replace")[-2000:]
            raise GraphgradeError(f"Python stopped while importing the course's libraries.\n{said}")
        return self._greeting["isolation"]

    def preload(self, modules: list[str]) -> None:
        """Import these too, before the next fork."""
        with suppress(OSError):  # a server that has stopped is reported by the next job
            for names in textwrap.wrap(" ".join(modules), LARGEST_REQUEST // 4):
                self._control.send(names.encode())

    def start_kernel(self, setup: Setup, cancelled: threading.Event) -> KernelProcess:
        """Fork a confined kernel."""
        self.isolation()
        file_bytes = sum(len(content) + 4096 for content in setup.files.values())
        about = {"file_bytes": file_bytes, "holds_answers": setup.holds_answers}
        request = json.dumps({"limits": asdict(setup.limits), **about})
        (their_requests, requests), (replies, their_replies) = os.pipe(), os.pipe()
        channel, their_channel = _socket_pair()
        kernel = ForkedKernel(requests, replies, channel, cancelled)
        theirs = [their_requests, their_replies, their_channel.detach()]
        try:
            try:
                socket.send_fds(self._control, [request.encode()], theirs)
            finally:
                for descriptor in theirs:
                    os.close(descriptor)
            kernel.wait_until_started()
        except OSError as error:
            kernel.close()
            raise RunFailed(f"no kernel could be started: {error}") from error
        return kernel

    def close(self) -> None:
        """Stop the server."""
        self._process.kill()
        self._process.wait()
        self._control.close()
        self._log.close()
        self._base.cleanup()


class ForkedKernel(KernelProcess):
    """A kernel under a supervisor, which ends it as soon as the channel closes."""

    def __init__(
        self, requests: int, replies: int, channel: socket.socket, cancelled: threading.Event
    ) -> None:
        super().__init__(os.fdopen(requests, "wb"), os.fdopen(replies, "rb"), cancelled)
        channel.settimeout(SUPERVISOR_SECONDS)
        self._channel = channel
        self._clocks: list[int] = []
        self._waited = 0.0

    def wait_until_started(self) -> None:
        """Return once the kernel is confined."""
        word, self._clocks, _, _ = socket.recv_fds(self._channel, 4096, 1)
        if word != b"started":
            raise OSError(word.decode(errors="replace") or "the fork server has stopped")

    def _seconds_waited(self) -> float:
        for clock in self._clocks:
            with suppress(OSError, IndexError):
                self._waited = int(os.pread(clock, 100, 0).split()[1]) / 1e9
        return self._waited

    def _interrupt(self) -> None:
        with suppress(OSError):
            self._channel.send(b"!")
            self._channel.recv(4096)  # so that the signal cannot land on the next cell

    def _cause_of_death(self) -> Reason:
        self._channel.settimeout(None)
        with suppress(OSError):
            self._channel.send(b"?")
        try:
            word = self._channel.recv(4096).decode(errors="replace")
        except ConnectionResetError:  # it had left its last word before the question came
            word = self._channel.recv(4096).decode(errors="replace")
        if word not in Reason.__members__:
            raise RunFailed(f"the kernel's supervisor stopped. {word}".strip())
        return Reason[word]

    def _kill(self) -> None:
        with self._channel, suppress(OSError):
            self._channel.shutdown(socket.SHUT_WR)
            while self._channel.recv(4096):
                pass
        for clock in self._clocks:
            os.close(clock)
