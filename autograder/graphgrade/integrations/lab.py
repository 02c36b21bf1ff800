"""JupyterLab with nbgrader's exchange set up, which nbgrader leaves to an administrator."""

import os
import signal
import subprocess
import sys
import tempfile
from collections.abc import Sequence
from pathlib import Path

from graphgrade.course import CONFIG_FILE, Course
from graphgrade.errors import GraphgradeError


def open_lab(course: Course, exchange: Path | None, arguments: Sequence[str]) -> int:
    """Run JupyterLab in the course's folder, or a student's, and return its exit status."""
    settings = _settings(course, exchange)
    with tempfile.TemporaryDirectory() as folder:
        lines = [f"c.{name} = {ascii(value)}\n" for name, value in settings.items()]
        Path(folder, CONFIG_FILE).write_text("c = get_config()\n" + "".join(lines))
        environment = dict(os.environ)
        # nbgrader starts its own programs by name, so this Python's must come first.
        for name, first in (("JUPYTER_CONFIG_PATH", folder), ("PATH", Path(sys.executable).parent)):
            environment[name] = os.pathsep.join(filter(None, [str(first), os.environ.get(name)]))
        command = [sys.executable, "-m", "jupyterlab", *arguments]
        with subprocess.Popen(command, cwd=course.root, env=environment) as server:
            signal.signal(signal.SIGINT, signal.SIG_IGN)  # The terminal sends it to Jupyter too.
            signal.signal(signal.SIGTERM, lambda *_: server.terminate())
            return server.wait()


def _settings(course: Course, exchange: Path | None) -> dict[str, str]:
    """What the course's own settings, which nbgrader reads last, leave unsaid."""
    teaching = bool(course.assignments())
    configured = course.config.Exchange.get("root")
    if exchange and configured and exchange.resolve() != Path(configured).resolve():
        raise GraphgradeError(
            f"{CONFIG_FILE} already sets the exchange to {configured}. Leave out --exchange."
        )
    if not (exchange or configured or teaching):
        raise GraphgradeError(
            f"{course.root} is not a course folder. To fetch and submit work from here, "
            "give the exchange that your instructor named: --exchange FOLDER."
        )
    root = Path(configured or exchange or course.root / "exchange").resolve()
    if not teaching:
        if not root.is_dir():
            raise GraphgradeError(f"There is no exchange at {root}.")
        return {"Exchange.root": str(root)}

    if not root.exists():
        root.mkdir(parents=True)
        root.chmod(0o1777)  # nbgrader wants it writable by all; the sticky bit keeps it ours.
    # What an instructor fetches, to see the students' side, stays out of the course's own folders.
    practice = course.root / course.config.Exchange.get("assignment_dir", "practice")
    practice.mkdir(exist_ok=True)
    return {
        "Exchange.root": str(root),
        "Exchange.assignment_dir": str(practice),
        "CourseDirectory.root": str(course.root),
        "CourseDirectory.db_url": course.directory.db_url,
        "CourseDirectory.course_id": course.directory.course_id or course.root.name,
    }
