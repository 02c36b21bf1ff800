"""The zip that Gradescope builds its container from."""

import io
import shlex
import sys
import zipfile

from graphgrade.course import CONFIG_FILE, Course
from graphgrade.errors import GraphgradeError
from graphgrade.execution.kernel.folder import module_of
from graphgrade.files import read_files
from graphgrade.grading.grader import load_grader
from graphgrade.integrations.gradescope._budget import Budget
from graphgrade.integrations.gradescope._packages import Packages, python_sources

SETTINGS_FILES = [CONFIG_FILE, "nbgrader_config.json", "autotests.yml"]

SETUP = """\
#!/bin/sh
# Gradescope runs this once, as root. Its image's own Python is too old, so uv brings one.
set -eu
apt-get update
apt-get install -y python3-pip
python3 -m pip install --target /opt/uv uv
export UV_PYTHON_INSTALL_DIR=/opt/python
/opt/uv/bin/uv venv --python {python} /opt/graphgrade
cd /autograder/source
# uv keeps each version in its output file that is needed and fits, and drops the others.
/opt/uv/bin/uv pip compile --python /opt/graphgrade --torch-backend cpu --no-cache \\
    requirements.txt --override overrides.txt --output-file versions.txt
/opt/uv/bin/uv pip sync --python /opt/graphgrade --torch-backend cpu --no-cache \\
    --compile-bytecode versions.txt
"""
RUN = """\
#!/bin/sh
# Gradescope copies this file to /autograder and runs it for each submission.
set -eu
root=$(cd "$(dirname "$0")" && pwd)
[ -d "$root/source/lib" ] || root=$(dirname "$root")
export PATH="/opt/graphgrade/bin:$PATH" PYTHONPATH="$root/source/lib"
exec python -P -m graphgrade.integrations.gradescope.run "$root" {assignment}
"""


def bundle(course: Course, name: str) -> bytes:
    assignment = load_grader(course, name).assignment
    if not any(template.has_tests for template in assignment.notebooks):
        raise GraphgradeError(f"{name} has no autograded tests, so Gradescope has nothing to run.")
    Budget(course.config)  # A wrong setting is refused now, and not at the first submission.
    course_files = _course_files(course, name)
    cells = [cell for template in assignment.notebooks for cell in template.solved.cells]
    code = [cell.source for cell in cells if cell.cell_type == "code"]
    packages = Packages()
    packages.add_imports(
        code + python_sources(assignment.files), set(map(module_of, assignment.files))
    )
    # Submissions can read what is carried, so nothing is carried from the course for its settings.
    settings = python_sources({path: d for path, d in course_files.items() if "/" not in path})
    packages.add_imports(settings, {path.stem for path in course.root.iterdir()})
    pins = {
        "requirements.txt": packages.requirements,
        "overrides.txt": packages.overrides,
        "versions.txt": packages.versions(),
    }
    scripts = {
        "setup.sh": SETUP.format(python="{}.{}".format(*sys.version_info)),
        "run_autograder": RUN.format(assignment=shlex.quote(name)),
    }
    files = {
        **{path: script.encode() for path, script in scripts.items()},
        **{path: "\n".join([*sorted(lines), ""]).encode() for path, lines in pins.items()},
        **{f"lib/{path}": data for path, data in packages.carried.items()},
        **{f"course/{path}": data for path, data in course_files.items()},
    }
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for path, data in files.items():
            member = zipfile.ZipInfo(path)
            member.external_attr = (0o100755 if path in scripts else 0o100644) << 16
            archive.writestr(member, data, zipfile.ZIP_DEFLATED)
    return buffer.getvalue()


def _course_files(course: Course, name: str) -> dict[str, bytes]:
    """This assignment's source, with the settings and whatever they may name."""
    source = course.source(name)
    if not source.is_relative_to(course.root):
        raise GraphgradeError(f"The source of {name} lies outside {course.root}.")
    place = source.relative_to(course.root).as_posix()
    files = {
        f"{place}/{p}": data for p, data in read_files(source, course.directory.ignore).items()
    }
    framing = [course.config.IncludeHeaderFooter.get(part) for part in ("header", "footer")]
    for path in filter(None, [*SETTINGS_FILES, *framing]):
        if (course.root / path).is_file():
            files[path] = (course.root / path).read_bytes()
    return files | {plugin.name: plugin.read_bytes() for plugin in course.root.glob("*.py")}
