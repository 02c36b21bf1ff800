"""Each solved notebook from top to bottom in a fresh kernel, steppers and all."""

import tempfile
import time
from datetime import datetime

from nbclient import NotebookClient

from tests.course import bank


def cell_seconds(cell):
    times = cell.metadata.execution
    start, end = (times[key] for key in ("iopub.execute_input", "shell.execute_reply"))
    return (datetime.fromisoformat(end) - datetime.fromisoformat(start)).total_seconds()


def main():
    print("| notebook | seconds | slowest cell |\n|---|--:|--:|")
    for path in bank.NOTEBOOKS:
        notebook = bank.read(path)
        with tempfile.TemporaryDirectory() as folder:
            start = time.perf_counter()
            NotebookClient(notebook, resources={"metadata": {"path": folder}}).execute()
            seconds = time.perf_counter() - start
        slowest = max(cell_seconds(cell) for cell in notebook.cells if cell.cell_type == "code")
        print(f"| {bank.name_of(path)} | {seconds:.1f} | {slowest:.1f} |", flush=True)


if __name__ == "__main__":
    main()
