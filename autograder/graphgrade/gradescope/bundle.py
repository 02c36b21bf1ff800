"""The zip that Gradescope builds its container from."""

import importlib.util
import io
import re
import shlex
import sys
import zipfile
from importlib import metadata
from pathlib import Path

from packaging.requirements import Requirement

from graphgrade.course import CONFIG_FILE, Course
from graphgrade.errors import GraphgradeError
from graphgrade.files import read_files
from graphgrade.grading.batch import examiner_for

DISTRIBUTION = "graphstep"
"""The distribution that graphgrade is installed with, which declares its requirements."""

SETUP = """\
#!/bin/sh
# Gradescope runs this once, as root. Its image's own Python is too old, so uv brings one.
set -eu
apt-get update
apt-get install -y python3-pip
python3 -m pip install --target /opt/uv uv
export UV_PYTHON_INSTALL_DIR=/opt/python
/opt/uv/bin/uv venv --python {python} /opt/graphgrade
/opt/uv/bin/uv pip install --python /opt/graphgrade --torch-backend cpu --compile-bytecode \\
    --no-cache --requirement /autograder/source/requirements.txt
"""
RUN = """\
#!/bin/sh
# Gradescope copies this file to /autograder and runs it for each submission.
set -eu
root=$(cd "$(dirname "$0")" && pwd)
[ -d "$root/source/lib" ] || root=$(dirname "$root")
export PATH="/opt/graphgrade/bin:$PATH" PYTHONPATH="$root/source/lib"
exec python -P -m graphgrade.gradescope.run "$root" {assignment}
"""


def bundle(course: Course, name: str) -> bytes:
    assignment = examiner_for(course, name).assignment
    if not any(template.has_tests for template in assignment.notebooks):
        raise GraphgradeError(f"{name} has no autograded tests, so Gradescope has nothing to run.")
    cells = [cell for template in assignment.notebooks for cell in template.solved.cells]
    code = "\n".join(cell.source for cell in cells if cell.cell_type == "code")
    imported = re.findall(r"(?m)^\s*(?:from|import) +(\w+)", code)
    requirements, libraries = _environment({"graphgrade", *imported})
    scripts = {
        "setup.sh": SETUP.format(python="{}.{}".format(*sys.version_info)),
        "run_autograder": RUN.format(assignment=shlex.quote(name)),
    }
    files = {
        **{path: script.encode() for path, script in scripts.items()},
        "requirements.txt": "".join(f"{line}\n" for line in sorted(requirements)).encode(),
        **{f"lib/{path}": data for path, data in libraries.items()},
        **{f"course/{path}": data for path, data in _course_files(course, name).items()},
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
    for path in filter(None, [CONFIG_FILE, "autotests.yml", *framing]):
        if (course.root / path).is_file():
            files[path] = (course.root / path).read_bytes()
    return files | {plugin.name: plugin.read_bytes() for plugin in course.root.glob("*.py")}


def _environment(modules: set[str]) -> tuple[set[str], dict[str, bytes]]:
    """Pin what came from a package index, and carry the files of what did not."""
    ours = [Requirement(line) for line in metadata.requires(DISTRIBUTION) or []]
    names = {r.name for r in ours if not r.marker or r.marker.evaluate({"extra": ""})}
    owners = metadata.packages_distributions()
    libraries: dict[str, bytes] = {}
    for module in modules - sys.stdlib_module_names:
        if indexed := set(filter(_is_from_an_index, owners.get(module, []))):
            names |= indexed
        elif (spec := importlib.util.find_spec(module)) and spec.origin:
            origin = Path(spec.origin)
            if spec.submodule_search_locations:
                package = read_files(origin.parent, ["__pycache__"])
                libraries |= {f"{module}/{path}": data for path, data in package.items()}
            else:
                libraries[origin.name] = origin.read_bytes()
    # A local version, such as torch's `+cpu`, is not on the index.
    return {f"{name}=={metadata.version(name).partition('+')[0]}" for name in names}, libraries


def _is_from_an_index(distribution: str) -> bool:
    direct = metadata.distribution(distribution).read_text("direct_url.json")
    return distribution != DISTRIBUTION and direct is None
