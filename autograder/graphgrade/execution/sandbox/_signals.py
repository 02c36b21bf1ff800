"""Keep a kernel's signals among its own processes, where Landlock is too old to do so.

A seccomp filter cannot tell a child's id from a stranger's, so it asks the supervisor each time.
"""

import errno
import fcntl
import os
import struct
from contextlib import suppress

import psutil

from graphgrade.execution.sandbox import _seccomp

# Each names its target in its first argument, a number that cannot change while the call waits.
SENDING = ["kill", "tkill", "tgkill", "rt_sigqueueinfo", "rt_tgsigqueueinfo"]
# The supervisor cannot see where a descriptor leads, and a later filter could answer in its place.
REFUSED = dict.fromkeys(["pidfd_send_signal", "seccomp"], errno.ENOSYS)
# These name a file's owner, whom Linux then signals: F_SETOWN, F_SETOWN_EX; FIOSETOWN, SIOCSPGRP.
SETTING_AN_OWNER = {"fcntl": [8, 15], "ioctl": [0x8901, 0x8902]}

RECEIVE, SEND, CONTINUE = 0xC0502100, 0xC0182101, 1
QUESTION = struct.Struct("Q24xi44x")  # of seccomp_notif: its id, and the call's first argument
ANSWER = struct.Struct("QqiI")  # seccomp_notif_resp: the id, a result, an error and flags


def restrict() -> int:
    """Make each signal from this process and its children wait for `answer` on the descriptor."""
    return _seccomp.refuse(REFUSED, commands=SETTING_AN_OWNER, ask_about=SENDING)


def answer(listener: int) -> None:
    """Let one waiting signal go to a descendant. Any other process seems not to exist."""
    question = bytearray(QUESTION.size)
    with suppress(FileNotFoundError):  # the sender has stopped waiting
        fcntl.ioctl(listener, RECEIVE, question)
        number, target = QUESTION.unpack(question)
        verdict = (0, CONTINUE) if target in _own_targets() else (-errno.ESRCH, 0)
        fcntl.ioctl(listener, SEND, ANSWER.pack(number, 0, *verdict))


def _own_targets() -> set[int]:
    # A kernel starts a new session, so no stranger can be in a descendant's process group.
    targets = {0}  # the sender's own group
    for process in psutil.Process().children(recursive=True):
        targets.add(process.pid)
        with suppress(psutil.Error, ProcessLookupError):
            targets.add(-os.getpgid(process.pid))
            targets.update(thread.id for thread in process.threads())
    return targets
