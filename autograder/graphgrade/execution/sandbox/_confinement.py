"""Choose the strongest isolation that works on this machine, and put a kernel inside it."""

import os
import resource
import socket
import tempfile
from collections.abc import Callable
from dataclasses import dataclass, replace
from pathlib import Path

import psutil

from graphgrade.errors import GraphgradeError
from graphgrade.execution.jobs import MB, Limits
from graphgrade.execution.sandbox import _landlock, _linux, _namespaces, _seccomp, _signals

# The ids that systemd sets aside for short-lived users, so no account owns files under them.
PASSING_USERS = range(61184, 65520)


@dataclass(frozen=True)
class Confinement:
    """A set of mechanisms, and the paths that they apply to."""

    base: Path
    readable: list[Path]
    namespaces: bool = False
    landlock: bool = False
    own_user: bool = False
    signal_filter: bool = False
    shared_memory: bool = True

    def __str__(self) -> str:
        used = {
            "namespaces": self.namespaces,
            "Landlock": self.landlock,
            "a separate user": self.own_user,
            "a signal filter": self.signal_filter,
        }
        return " and ".join(name for name, on in used.items() if on) or "no isolation"

    def prepare_server(self) -> None:
        """Call once, while the process still has a single thread."""
        if self.namespaces:
            if not self.own_user:
                _namespaces.new_user_namespace()
            _namespaces.become_first_process()

    def fork_supervisor(self) -> int:
        """Fork the process that will look after one kernel."""
        return _namespaces.fork_first_process() if self.namespaces else os.fork()

    def prepare_supervisor(self, disk_bytes: int) -> tuple[Path, int | None]:
        """Make a kernel's scratch folder, and pick the user that it will run as."""
        os.setsid()
        # /proc/self gives the id that this process has on the whole machine.
        number = int(Path("/proc/self").readlink().name) % len(PASSING_USERS)
        user = PASSING_USERS[number] if self.own_user else None
        os.umask(0o022)
        if self.namespaces:
            _namespaces.enter_own_world(self.base, self.readable, disk_bytes, not self.own_user)
        else:
            _linux.prctl(_linux.PR_SET_CHILD_SUBREAPER, 1)
        scratch = Path(tempfile.mkdtemp(dir="/tmp" if self.namespaces else self.base))
        if user is not None:
            os.chown(scratch, user, user)
        return scratch, user

    def fork_kernel(
        self, scratch: Path, user: int | None, limits: Limits, largest_file: int
    ) -> tuple[int, list[int]]:
        """Fork a confined process. Returns its id (0 in itself) and its signal listener, if any."""
        supervisors_end, kernels_end = socket.socketpair()
        with supervisors_end, kernels_end:
            if kernel := os.fork():
                kernels_end.close()
                return kernel, socket.recv_fds(supervisors_end, 1, 1)[1]
            self._confine(scratch, user, limits, largest_file)
            if self.signal_filter:
                listener = _signals.restrict()
                socket.send_fds(kernels_end, [b"."], [listener])
                os.close(listener)  # or it could answer its own questions
            return 0, []

    def _confine(self, scratch: Path, user: int | None, limits: Limits, largest_file: int) -> None:
        """Take from this process, for good, all that a submission must not have."""
        os.setsid()
        allowances = {
            resource.RLIMIT_DATA: psutil.Process().memory_info().data + limits.memory_mb * MB,
            resource.RLIMIT_FSIZE: max(limits.file_mb * MB, largest_file),
            resource.RLIMIT_CORE: 0,
        }
        if self.namespaces or self.own_user:  # otherwise the grader's own processes would count
            allowances[resource.RLIMIT_NPROC] = limits.processes
        for kind, amount in allowances.items():
            ceiling = resource.getrlimit(kind)[1]
            amount = int(amount if ceiling == resource.RLIM_INFINITY else min(amount, ceiling))
            resource.setrlimit(kind, (amount, amount))

        if self.namespaces or self.landlock or self.own_user:
            _linux.drop_privileges(user)
        if self.landlock:
            _landlock.restrict(self.readable, scratch, self._least_landlock(), self.shared_memory)
        if self.namespaces:
            if _seccomp.supported():
                _seccomp.refuse(_seccomp.ALWAYS)
        elif self.own_user:
            _seccomp.refuse(
                _seccomp.ALWAYS | _seccomp.WITHOUT_NAMESPACES, (), _seccomp.DATAGRAM_PAIRS
            )
        elif self.landlock:
            refused = _seccomp.ALWAYS | _seccomp.WITHOUT_NAMESPACES | _seccomp.AS_THE_GRADERS_USER
            _seccomp.refuse(refused, _seccomp.AIMED_AT_A_PROCESS, _seccomp.DATAGRAM_PAIRS)

        (scratch / "work").mkdir()
        os.chdir(scratch / "work")
        os.environ["HOME"] = os.environ["TMPDIR"] = tempfile.tempdir = str(scratch)

    def _least_landlock(self) -> int:
        """As the grader's own user, a kernel could empty that user's files and signal its work."""
        if self.own_user:
            return 1
        if self.signal_filter:
            return _landlock.VERSION_WITH_TRUNCATE
        return _landlock.VERSION_WITH_SIGNALS


def strongest(bare: Confinement, needed: list[Path], private: list[Path]) -> Confinement:
    """Try each set of mechanisms for real, and return the first under which Python still works."""
    candidates = [
        replace(bare, namespaces=True, own_user=True),
        replace(bare, namespaces=True),
        replace(bare, landlock=True, own_user=True),
        replace(bare, landlock=True),
        replace(bare, landlock=True, signal_filter=True),
        replace(bare, own_user=True),
    ]
    problems = []
    for candidate in candidates:
        if candidate.own_user and os.getuid() != 0:
            continue
        problem = _in_a_child(lambda: _try(candidate, needed, private))  # noqa: B023
        if problem is None:
            return candidate
        problems.append(f"{candidate}: {problem}")
    raise GraphgradeError("; ".join(problems))


def _try(candidate: Confinement, needed: list[Path], private: list[Path]) -> None:
    candidate.prepare_server()
    if supervisor := candidate.fork_supervisor():
        os._exit(os.waitpid(supervisor, 0)[1] != 0)
    candidate_scratch, user = candidate.prepare_supervisor(MB)
    kernel, _ = candidate.fork_kernel(candidate_scratch, user, Limits(), 0)
    if kernel:
        os._exit(os.waitpid(kernel, 0)[1] != 0)
    for path in needed:
        if not os.access(path, os.R_OK):
            raise OSError(f"{path} would be unreadable")
    if not (candidate.namespaces or candidate.landlock):
        for path in private:
            if os.access(path, os.R_OK) or os.access(path, os.X_OK):
                raise OSError(f"{path} is open to every user (chmod 700 closes it)")


def _in_a_child(action: Callable[[], None]) -> str | None:
    """Run `action` in a fork, and return what went wrong, if anything."""
    reader, writer = os.pipe()
    child = os.fork()
    if child == 0:
        try:
            action()
            os._exit(0)
        except OSError as error:
            os.write(writer, str(error).encode())
        finally:
            os._exit(1)
    os.close(writer)
    with os.fdopen(reader) as said:
        problem = said.read()
    return (problem or "it stopped") if os.waitpid(child, 0)[1] else None
