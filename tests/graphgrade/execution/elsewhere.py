"""Grade as another kind of machine would: `python elsewhere.py USER FEATURE... [-- COMMAND...]`.

USER is `root` or `ordinary`, and the features named (namespaces, landlock) are taken away.
The feature `ubuntu` gives the restrictions of Ubuntu 24.04 instead: see ubuntu/sitecustomize.py.
COMMAND is the arguments of `graphgrade`. Without it, the jobs and the runner's options come
pickled on stdin, and the result goes pickled to stdout.
"""

import errno
import os
import pickle
import sys
from pathlib import Path

from graphgrade.errors import GraphgradeError
from graphgrade.execution import Runner
from graphgrade.execution.sandbox import _linux, _namespaces, _seccomp

ORDINARY_USER = 54321


def install_python_for_everyone():
    """In this process's own view, open the way to a Python that lives under a closed folder."""
    wanted = {Path(p).resolve() for p in [sys.base_prefix, *sys.path] if Path(p).is_dir()}
    closed = {d for p in wanted for d in p.parents if not d.stat().st_mode & 0o001}
    if not closed:
        return
    _linux.call("unshare", _namespaces.NEW_MOUNTS)
    _linux.call("mount", None, "/", None, _namespaces.RECURSIVE | _namespaces.PRIVATE, None)
    held = {p: os.open(p, os.O_PATH) for p in sorted(wanted) if closed & set(p.parents)}
    for folder in closed:
        if closed.isdisjoint(folder.parents):
            _linux.call("mount", "tmpfs", folder, "tmpfs", 0, "mode=755")
    for path, descriptor in held.items():
        path.mkdir(parents=True, exist_ok=True)
        _linux.call("mount", f"/proc/self/fd/{descriptor}", path, None, _namespaces.BIND, None)


def become(user, *missing):
    if "ubuntu" in missing:  # The fork server is a new Python, which inherits this variable.
        os.environ["PYTHONPATH"] = str(Path(__file__).with_name("ubuntu"))
        sys.path.append(os.environ["PYTHONPATH"])
    if os.getuid() == 0:
        install_python_for_everyone()
        if user == "ordinary":
            _linux.drop_privileges(ORDINARY_USER)
    _seccomp.NUMBERS["landlock_create_ruleset"] = (444, 444)
    calls = {"namespaces": "unshare", "landlock": "landlock_create_ruleset"}
    if refused := [calls[feature] for feature in missing if feature != "ubuntu"]:
        _linux.prctl(_linux.PR_SET_NO_NEW_PRIVS, 1)
        _seccomp.refuse(dict.fromkeys(refused, errno.ENOSYS))


def main():
    if "--" in sys.argv:
        from graphgrade.cli import app

        split = sys.argv.index("--")
        become(*sys.argv[1:split])
        app(sys.argv[split + 1 :])
    jobs, options = pickle.load(sys.stdin.buffer)
    become(*sys.argv[1:])
    try:
        with Runner(**options) as runner:
            result = runner.isolation(), list(runner.run(jobs))
    except GraphgradeError as error:
        result = str(error), []
    pickle.dump(result, sys.stdout.buffer)


if __name__ == "__main__":
    main()
