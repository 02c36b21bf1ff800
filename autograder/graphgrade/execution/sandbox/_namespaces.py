"""Give a kernel a file system, a network and a process table of its own."""

import fcntl
import os
import signal
import socket
import struct
from pathlib import Path

from graphgrade.execution.sandbox._linux import PR_SET_PDEATHSIG, call, prctl
from graphgrade.execution.sandbox._view import DEVICES

NEW_MOUNTS, NEW_IPC, NEW_USERS = 0x20000, 0x8000000, 0x10000000
NEW_PIDS, NEW_NETWORK = 0x20000000, 0x40000000
READ_ONLY, NO_SETUID, NO_DEVICES, NO_EXEC = 1, 2, 4, 8
BIND, RECURSIVE, PRIVATE = 0x1000, 0x4000, 0x40000
MOUNT_SETATTR, AT_FDCWD, AT_RECURSIVE = 442, -100, 0x8000
SET_INTERFACE_FLAGS, INTERFACE_UP = 0x8914, 1
MAX_FILES = 50_000


def new_user_namespace() -> None:
    """Gain the right to make namespaces, under the same user and group as before."""
    user, group = os.getuid(), os.getgid()
    call("unshare", NEW_USERS)
    Path("/proc/self/setgroups").write_text("deny")
    Path("/proc/self/uid_map").write_text(f"{user} {user} 1")
    Path("/proc/self/gid_map").write_text(f"{group} {group} 1")


def become_first_process() -> None:
    """Go on as process 1 of a new process table, so that all it starts ends with it."""
    call("unshare", NEW_PIDS)
    if child := os.fork():
        os._exit(os.waitstatus_to_exitcode(os.waitpid(child, 0)[1]) != 0)
    prctl(PR_SET_PDEATHSIG, signal.SIGKILL)


def fork_first_process() -> int:
    """Like `os.fork`, with the child as process 1 of a new process table."""
    own = os.open("/proc/self/ns/pid", os.O_RDONLY)
    call("unshare", NEW_PIDS)
    child = -1
    try:
        child = os.fork()
    finally:
        if child:
            call("setns", own, NEW_PIDS)
        os.close(own)
    return child


def enter_own_world(root: Path, readable: list[Path], disk_bytes: int, own_users: bool) -> None:
    """Leave nothing in sight but `readable`, read-only, and an empty /tmp of `disk_bytes`."""
    call("unshare", NEW_MOUNTS | NEW_NETWORK | NEW_IPC)
    call("mount", None, "/", None, RECURSIVE | PRIVATE, None)
    call("mount", "tmpfs", root, "tmpfs", NO_SETUID, "mode=755")

    def inside(path: Path | str) -> Path:
        return root / Path(path).relative_to("/")

    def bind(source: Path, target: Path) -> None:
        target.parent.mkdir(parents=True, exist_ok=True)
        target.mkdir() if source.is_dir() else target.touch()
        call("mount", source, target, None, BIND | RECURSIVE, None)

    inside("/tmp").mkdir()
    options = f"size={disk_bytes},nr_inodes={MAX_FILES},mode=1777"
    call("mount", "tmpfs", inside("/tmp"), "tmpfs", NO_SETUID | NO_DEVICES, options)
    inside("/tmp/.shm").mkdir()
    inside("/tmp/.shm").chmod(0o1777)
    bind(inside("/tmp/.shm"), inside("/dev/shm"))
    for path in [*readable, *DEVICES]:
        if path.is_symlink():
            inside(path).parent.mkdir(parents=True, exist_ok=True)
            inside(path).symlink_to(path.readlink())
        else:
            bind(path, inside(path))
            _make_read_only(inside(path), AT_RECURSIVE)
    inside("/dev/fd").symlink_to("/proc/self/fd")
    for descriptor, name in enumerate(["stdin", "stdout", "stderr"]):
        inside(f"/dev/{name}").symlink_to(f"/proc/self/fd/{descriptor}")
    inside("/proc").mkdir()
    call("mount", "proc", inside("/proc"), "proc", READ_ONLY | NO_SETUID | NO_DEVICES | NO_EXEC, "")
    _make_read_only(root, 0)

    with socket.socket() as any_socket:
        fcntl.ioctl(any_socket, SET_INTERFACE_FLAGS, struct.pack("16sH22x", b"lo", INTERFACE_UP))
    if own_users:  # the kernel counts processes by user namespace
        new_user_namespace()
    # Linux lets no process under chroot make a user namespace, so none can mount anything.
    os.chroot(root)
    os.chdir("/")


def _make_read_only(path: Path, flags: int) -> None:
    attributes = struct.pack("4Q", READ_ONLY | NO_SETUID, 0, 0, 0)
    call("syscall", MOUNT_SETATTR, AT_FDCWD, path, flags, attributes, len(attributes))
