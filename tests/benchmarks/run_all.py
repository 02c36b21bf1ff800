"""Whether every stepper draws when Run All follows at once on opening, with every core busy."""

import os
import subprocess
import sys
import tempfile
from pathlib import Path

from tests.browser.chromium import chromium
from tests.browser.test_coming_back import steppers_missing_after_a_hasty_run_all


def main():
    rounds = 3 if "--quick" in sys.argv else 30
    load = [
        subprocess.Popen([sys.executable, "-c", "while 1: pass"]) for _ in range(os.cpu_count())
    ]
    try:
        with tempfile.TemporaryDirectory() as root, chromium() as browser:
            missing = list(steppers_missing_after_a_hasty_run_all(browser, Path(root), rounds))
    finally:
        for process in load:
            process.kill()
    print(f"Every stepper drew in {missing.count(0)} of {rounds} runs.")


if __name__ == "__main__":
    main()
