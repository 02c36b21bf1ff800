"""Confine a kernel's files and signals with Landlock, where namespaces are not to be had."""

import os
import struct
from pathlib import Path

from graphgrade.execution.sandbox._linux import call
from graphgrade.execution.sandbox._view import DEVICES

CREATE_RULESET, ADD_RULE, RESTRICT_SELF = 444, 445, 446
ASK_VERSION = PATH_BENEATH = 1
EXECUTE, WRITE_FILE, READ_FILE, READ_DIR, MAKE_FILE, REMOVE_FILE = 1, 2, 4, 8, 256, 32
TRUNCATE = 1 << 14
FILE_RIGHTS = EXECUTE | WRITE_FILE | READ_FILE | TRUNCATE
RIGHTS_BY_VERSION = {1: 13, 2: 14, 3: 15}
VERSION_WITH_TRUNCATE, VERSION_WITH_SIGNALS = 3, 6
SOCKETS_AND_SIGNALS = 3
ABOUT_THE_MACHINE = [Path("/proc", name) for name in ("self", "cpuinfo", "meminfo", "stat")]


def restrict(readable: list[Path], scratch: Path, least_version: int, shared_memory: bool) -> None:
    """Allow this process to read `readable` and to write in `scratch`, and nothing else."""
    version = call("syscall", CREATE_RULESET, None, 0, ASK_VERSION)
    scoped = SOCKETS_AND_SIGNALS if version >= VERSION_WITH_SIGNALS else 0
    if version < least_version:
        raise OSError(f"this Linux has version {version} of Landlock, not {least_version}")
    everything = (1 << RIGHTS_BY_VERSION[min(version, 3)]) - 1
    ruleset = call("syscall", CREATE_RULESET, struct.pack("3Q", everything, 0, scoped), 24, 0)

    rules = {path: EXECUTE | READ_FILE | READ_DIR for path in readable if not path.is_symlink()}
    rules |= dict.fromkeys(ABOUT_THE_MACHINE, READ_FILE | READ_DIR)
    rules |= dict.fromkeys(DEVICES, READ_FILE | WRITE_FILE | TRUNCATE)
    if shared_memory:  # multiprocessing keeps its locks here. The folder cannot be listed.
        rules[Path("/dev/shm")] = READ_FILE | WRITE_FILE | TRUNCATE | MAKE_FILE | REMOVE_FILE
    rules[scratch] = everything
    for path, rights in rules.items():
        if path.exists():
            rights &= everything if path.is_dir() else everything & FILE_RIGHTS
            descriptor = os.open(path, os.O_PATH)
            rule = struct.pack("=Qi", rights, descriptor)
            call("syscall", ADD_RULE, ruleset, PATH_BENEATH, rule, 0)
            os.close(descriptor)
    call("syscall", RESTRICT_SELF, ruleset, 0)
    os.close(ruleset)
