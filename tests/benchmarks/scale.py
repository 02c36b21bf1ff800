"""How the time and memory of `graphgrade grade` grow with the class."""

import sys
import tempfile
from pathlib import Path

from tests.benchmarks.classes import build_class, timed
from tests.benchmarks.grading import GRADE


def main():
    print("| submissions | seconds | coordinator's peak MB | again, seconds |\n|--:|--:|--:|--:|")
    for count in (10, 60) if "--quick" in sys.argv else (60, 300, 600):
        with tempfile.TemporaryDirectory() as folder:
            root = build_class(Path(folder), count)
            first, again = timed(root, *GRADE), timed(root, *GRADE)
        print(f"| {count} | {first.seconds:.1f} | {first.own_peak_mb:.0f} | {again.seconds:.1f} |")


if __name__ == "__main__":
    main()
