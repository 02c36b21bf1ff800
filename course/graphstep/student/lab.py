"""`graphstep start`: JupyterLab, set up for a student."""

import os
import sys
import sysconfig
from pathlib import Path

from graphstep.student._folder import CourseFolder
from graphstep.student._release import FRONT_PAGE

# Turns off nbgrader's tabs, news and update checks for this server alone.
CONFIG = Path(__file__).with_name("lab_config")


def open_lab(course: CourseFolder, options: list[str]) -> None:
    """Serve the course folder until the student quits."""
    _prepend("JUPYTER_CONFIG_PATH", CONFIG)
    # Another install's kernel, also called python3, would not have graphstep.
    _prepend("JUPYTER_PATH", Path(sys.prefix, "share", "jupyter"))
    _prepend("PATH", Path(sysconfig.get_path("scripts")))
    os.chdir(course.root)  # A terminal starts where the server is, and commands act on that course.
    print("Opening JupyterLab. Leave this window open while you work; Ctrl+C ends it.", flush=True)

    import zmq
    from jupyterlab.labapp import LabApp

    if zmq.has("curve"):  # Without it, every kernel warns that it is not encrypted.
        options = ["--MappingKernelManager.transport_encryption=auto", *options]
    # When its output is not a terminal, Jupyter would start a login shell, which resets PATH.
    shell = {} if os.name == "nt" else {"shell_command": [os.environ.get("SHELL") or "sh"]}
    LabApp.initialize_server(
        argv=[
            f"--ServerApp.root_dir={course.root}",
            f"--LabApp.default_url=/lab/tree/{FRONT_PAGE.name}",
            f"--LabApp.workspaces_dir={course.state / 'workspaces'}",
            *options,
        ],
        terminado_settings=shell,
    ).start()


def _prepend(variable: str, folder: Path) -> None:
    os.environ[variable] = os.pathsep.join(filter(None, [str(folder), os.environ.get(variable)]))
