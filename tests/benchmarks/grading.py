"""`graphgrade grade` beside plain `nbgrader autograde`, on different colab1 submissions."""

import sys
import tempfile
from pathlib import Path

from graphgrade.course import Course
from graphgrade.execution._skipping import SKIP_IF_UNUSED
from tests.benchmarks.classes import build_class, timed
from tests.graphgrade.helpers import marks

GRADE = ("graphgrade", "grade", "colab1")


def beside_nbgrader(folder, count):
    theirs = build_class(folder / "nbgrader", count, plain=True)
    timed(theirs, "nbgrader", "generate_assignment", "colab1", "--force")
    peer = timed(theirs, "nbgrader", "autograde", "colab1").seconds
    expected = marks(Course.open(theirs), "colab1")

    ours = build_class(folder / "ours", count)
    rows = {
        "`nbgrader autograde`, empty config": peer,
        "`graphgrade grade`": timed(ours, *GRADE).seconds,
        "`graphgrade grade` again, nothing changed": timed(ours, *GRADE).seconds,
    }
    untagged = build_class(folder / "untagged", count)
    source = untagged / "source" / "colab1" / "colab1.ipynb"
    source.write_text(source.read_text().replace(SKIP_IF_UNUSED, "always-run"))
    rows["`graphgrade grade`, made to run the demonstrations"] = timed(untagged, *GRADE).seconds
    for root in (ours, untagged):
        found = marks(Course.open(root), "colab1")
        assert found == expected, set(found.items()) ^ set(expected.items())
    print(f"| {count} submissions, the same marks | seconds | times faster |\n|---|---|---|")
    for name, seconds in rows.items():
        print(f"| {name} | {seconds:.1f} | {peer / seconds:.1f} |")


def main():
    with tempfile.TemporaryDirectory() as folder:
        beside_nbgrader(Path(folder), 4 if "--quick" in sys.argv else 60)


if __name__ == "__main__":
    main()
