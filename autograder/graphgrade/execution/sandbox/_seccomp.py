"""Refuse the system calls that reach past the other mechanisms."""

import ctypes
import errno
import os
import socket
import struct
from collections.abc import Collection, Iterable, Mapping

from graphgrade.execution.sandbox._linux import call

ARCHITECTURES = {"x86_64": 0xC000003E, "aarch64": 0xC00000B7}
# Each call's number on those architectures, in their order.
NUMBERS = {
    "add_key": (248, 217),
    "chmod": (90, None),
    "fchmod": (91, 52),
    "fchmodat": (268, 53),
    "fchmodat2": (452, 452),
    "fcntl": (72, 25),
    "futimesat": (261, None),
    "io_uring_setup": (425, 425),
    "ioctl": (16, 29),
    "keyctl": (250, 219),
    "kill": (62, 129),
    "lsetxattr": (189, 6),
    "memfd_create": (319, 279),
    "msgget": (68, 186),
    "pidfd_send_signal": (424, 424),
    "prlimit64": (302, 261),
    "request_key": (249, 218),
    "rt_sigqueueinfo": (129, 138),
    "rt_tgsigqueueinfo": (297, 240),
    "sched_setaffinity": (203, 122),
    "sched_setattr": (314, 274),
    "sched_setscheduler": (144, 119),
    "seccomp": (317, 277),
    "semget": (64, 190),
    "setpriority": (141, 140),
    "setxattr": (188, 5),
    "setxattrat": (463, 463),
    "shmget": (29, 194),
    "socket": (41, 198),
    "socketpair": (53, 199),
    "tgkill": (234, 131),
    "tkill": (200, 130),
    "unshare": (272, 97),
    "utime": (132, None),
    "utimensat": (280, 88),
    "utimes": (235, None),
}
# The grader's keyring, and memory that no limit counts.
ALWAYS = dict.fromkeys(
    ["add_key", "keyctl", "request_key", "io_uring_setup"]
    + ["memfd_create", "msgget", "semget", "shmget"],
    errno.ENOSYS,
)
WITHOUT_NAMESPACES = dict.fromkeys(["socket", "unshare"], errno.EPERM)
# One end of a datagram pair can be aimed at any other socket on the machine.
DATAGRAM_PAIRS = {
    "socketpair": [
        kind | blocking | inheriting
        for kind in (socket.SOCK_DGRAM, socket.SOCK_RAW)
        for blocking in (0, os.O_NONBLOCK)
        for inheriting in (0, os.O_CLOEXEC)
    ]
}
# Landlock leaves a file's mode and times open. Changing them seems to work, so copying does.
AS_THE_GRADERS_USER = dict.fromkeys(
    ["chmod", "fchmod", "fchmodat", "fchmodat2", "lsetxattr", "setxattr", "setxattrat"]
    + ["futimesat", "utime", "utimensat", "utimes", "setpriority"],
    0,
)
AIMED_AT_A_PROCESS = ["prlimit64", "sched_setaffinity", "sched_setattr", "sched_setscheduler"]

LOAD, IF_EQUAL, IF_AT_LEAST, RETURN = 0x20, 0x15, 0x35, 0x06
NUMBER, ARCHITECTURE, FIRST_ARGUMENT, SECOND_ARGUMENT = 0, 4, 16, 24
ALLOW, ASK, FAIL, X32_CALLS = 0x7FFF0000, 0x7FC00000, 0x50000, 0x40000000
SET_FILTER, NEW_LISTENER, WAIT_THROUGH_SIGNALS = 1, 8, 32


def supported() -> bool:
    """Whether this machine's system call numbers are known here."""
    return os.uname().machine in ARCHITECTURES


def refuse(
    errors: Mapping[str, int],
    own_process_only: Iterable[str] = (),
    commands: Mapping[str, Collection[int]] | None = None,
    ask_about: Collection[str] = (),
) -> int:
    """Make each call in `errors` fail with its error number, here and in every child.

    A call in `commands` fails only with one of those values as its second argument. One in
    `ask_about` waits for an answer on the descriptor that is then returned.
    """
    if not supported():
        raise OSError(f"no system call filter for {os.uname().machine}")
    machine = os.uname().machine
    column = list(ARCHITECTURES).index(machine)
    program = [
        (LOAD, 0, 0, ARCHITECTURE),
        (IF_EQUAL, 0, 2, ARCHITECTURES[machine]),
        (LOAD, 0, 0, NUMBER),
        (IF_AT_LEAST, 0, 1, X32_CALLS),
        (RETURN, 0, 0, FAIL | errno.ENOSYS),
    ]
    denied, allowed = (RETURN, 0, 0, FAIL | errno.EPERM), (RETURN, 0, 0, ALLOW)
    rules = {name: [(RETURN, 0, 0, FAIL | error)] for name, error in errors.items()}
    rules |= {name: [(RETURN, 0, 0, ASK)] for name in ask_about}
    for name in own_process_only:
        rules[name] = [(LOAD, 0, 0, FIRST_ARGUMENT), (IF_EQUAL, 1, 0, 0), denied, allowed]
    for name, values in (commands or {}).items():
        tests = [step for value in values for step in [(IF_EQUAL, 0, 1, value), denied]]
        rules[name] = [(LOAD, 0, 0, SECOND_ARGUMENT), *tests, allowed]
    for name, rule in rules.items():
        if (number := NUMBERS[name][column]) is not None:
            program += [(IF_EQUAL, 0, len(rule), number), *rule]
    program.append(allowed)
    code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *step) for step in program))
    flags = NEW_LISTENER | WAIT_THROUGH_SIGNALS if ask_about else 0
    header = struct.pack("HP", len(program), ctypes.addressof(code))
    return call("syscall", NUMBERS["seccomp"][column], SET_FILTER, flags, header)
