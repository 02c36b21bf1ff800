"""The system calls that Python has no wrapper for."""

import ctypes
import os
from typing import Any

PR_SET_PDEATHSIG = 1
PR_SET_DUMPABLE = 4
PR_SET_CHILD_SUBREAPER = 36
PR_SET_NO_NEW_PRIVS = 38
CAPABILITY_VERSION = 0x20080522

_libc = ctypes.CDLL(None, use_errno=True)


def call(function: str, *arguments: Any) -> int:
    """Call a C library function with numbers, paths and packed structures; raise if it fails."""
    converted = [
        ctypes.c_long(argument)
        if isinstance(argument, int)
        else os.fsencode(argument)
        if isinstance(argument, str | os.PathLike)
        else argument
        for argument in arguments
    ]
    result: int = getattr(_libc, function)(*converted)
    if result < 0:
        number = ctypes.get_errno()
        raise OSError(number, f"{function}: {os.strerror(number)}")
    return result


def prctl(option: int, *arguments: Any) -> None:
    """Set an option of this process."""
    call("prctl", option, *arguments, *[0] * (4 - len(arguments)))


def drop_privileges(user: int | None) -> None:
    """Give up every capability for good, and become `user` if there is one."""
    if user is not None:
        os.setgroups([])
        os.setresgid(user, user, user)
        os.setresuid(user, user, user)
        prctl(PR_SET_DUMPABLE, 1)  # or the process could not read its own /proc entries
    call("capset", (ctypes.c_uint32 * 2)(CAPABILITY_VERSION, 0), (ctypes.c_uint32 * 6)())
    prctl(PR_SET_NO_NEW_PRIVS, 1)
