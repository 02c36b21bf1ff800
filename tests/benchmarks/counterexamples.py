"""Seconds that the search for a counterexample takes, over the bank's answers for each stepper."""

import contextlib
import gc
import io
import time
from statistics import median

from graphstep.widgets._counterexample import Search
from tests.course.test_stepped_answers import entries, opened


def main():
    print("| answers | how many | median | slowest |\n|---|--:|--:|--:|")
    for is_right in (True, False):
        seconds = []
        for case in entries(is_right):
            with contextlib.redirect_stdout(io.StringIO()):
                stepper = opened(*case.values)
            gc.collect()  # what running the notebook left behind is not the search's cost
            started = time.perf_counter()
            Search(stepper.algorithm)
            seconds.append(time.perf_counter() - started)
        kind = "right" if is_right else "wrong"
        print(f"| {kind} | {len(seconds)} | {median(seconds):.2f} s | {max(seconds):.2f} s |")


if __name__ == "__main__":
    main()
