"""Refuse the system calls that reach past the other mechanisms."""

import ctypes
import errno
import os
import struct
from collections.abc import Iterable, Mapping

from graphgrade.execution.sandbox.linux import PR_SET_SECCOMP, prctl

ARCHITECTURES = {"x86_64": 0xC000003E, "aarch64": 0xC00000B7}
# Each call's number on those architectures, in their order.
NUMBERS = {
    "add_key": (248, 217),
    "chmod": (90, None),
    "fchmod": (91, 52),
    "fchmodat": (268, 53),
    "fchmodat2": (452, 452),
    "futimesat": (261, None),
    "io_uring_setup": (425, 425),
    "keyctl": (250, 219),
    "lsetxattr": (189, 6),
    "memfd_create": (319, 279),
    "msgget": (68, 186),
    "prlimit64": (302, 261),
    "request_key": (249, 218),
    "sched_setaffinity": (203, 122),
    "sched_setattr": (314, 274),
    "sched_setscheduler": (144, 119),
    "semget": (64, 190),
    "setpriority": (141, 140),
    "setxattr": (188, 5),
    "setxattrat": (463, 463),
    "shmget": (29, 194),
    "socket": (41, 198),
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
# Landlock leaves a file's mode and times open. Changing them seems to work, so copying does.
AS_THE_GRADERS_USER = dict.fromkeys(
    ["chmod", "fchmod", "fchmodat", "fchmodat2", "lsetxattr", "setxattr", "setxattrat"]
    + ["futimesat", "utime", "utimensat", "utimes", "setpriority"],
    0,
)
AIMED_AT_A_PROCESS = ["prlimit64", "sched_setaffinity", "sched_setattr", "sched_setscheduler"]

LOAD, IF_EQUAL, IF_AT_LEAST, RETURN = 0x20, 0x15, 0x35, 0x06
NUMBER, ARCHITECTURE, FIRST_ARGUMENT = 0, 4, 16
ALLOW, FAIL, X32_CALLS, FILTER_MODE = 0x7FFF0000, 0x50000, 0x40000000, 2


def supported() -> bool:
    """Whether this machine's system call numbers are known here."""
    return os.uname().machine in ARCHITECTURES


def refuse(errors: Mapping[str, int], own_process_only: Iterable[str] = ()) -> None:
    """Make each call in `errors` fail with its error number, here and in every child."""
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
    for name, error in errors.items():
        if (number := NUMBERS[name][column]) is not None:
            program += [(IF_EQUAL, 0, 1, number), (RETURN, 0, 0, FAIL | error)]
    for name in own_process_only:
        if (number := NUMBERS[name][column]) is not None:
            program += [
                (IF_EQUAL, 0, 4, number),
                (LOAD, 0, 0, FIRST_ARGUMENT),
                (IF_EQUAL, 1, 0, 0),
                (RETURN, 0, 0, FAIL | errno.EPERM),
                (RETURN, 0, 0, ALLOW),
            ]
    program.append((RETURN, 0, 0, ALLOW))
    code = ctypes.create_string_buffer(b"".join(struct.pack("HBBI", *step) for step in program))
    prctl(PR_SET_SECCOMP, FILTER_MODE, struct.pack("HP", len(program), ctypes.addressof(code)))
