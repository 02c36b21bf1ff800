"""Time the student's commands, the imports, the data sets and read_graph.

python -m tests.benchmarks.commands [--quick]
"""

import argparse
import shutil
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import nbformat
import networkx as nx
import numpy as np

from graphstep.datasets import read_graph

ROOT = Path(__file__).parents[2]


def best(action, repeats):
    times = []
    for _ in range(repeats):
        start = time.perf_counter()
        action()
        times.append(time.perf_counter() - start)
    return min(times)


def python(*arguments, cwd=None):
    command = [sys.executable, *map(str, arguments)]
    return subprocess.run(command, cwd=cwd, check=True, capture_output=True, text=True).stdout


def solved(copies):
    """Colab 1 with its model answers, and with its code run `copies` times over."""
    notebook = nbformat.read(ROOT / "release/colab1/colab1.ipynb", 4)
    source = nbformat.read(ROOT / "source/colab1/colab1.ipynb", 4)
    code = []
    for cell, model in zip(notebook.cells, source.cells, strict=True):
        if cell.metadata.get("nbgrader", {}).get("solution"):
            cell.source = model.source
        if cell.cell_type == "code" and "nbgrader" in cell.metadata:
            code.append(f"{cell.source}\npass")
    notebook.cells += [nbformat.v4.new_code_cell(text) for text in code * (copies - 1)]
    return notebook


def commands(folder, repeats, sizes):
    def graphstep(*arguments):
        return lambda: python("-m", "graphstep", *arguments, cwd=folder)

    def first_init():
        shutil.rmtree(folder / "my-course", ignore_errors=True)
        graphstep("init")()

    def correction():
        # With no stamp, the notebook is taken for a copy of the changed record.
        nbformat.write(notebook, folder / "my-course/colab1/colab1.ipynb")
        record = folder / "my-course/.graphstep/v1/handed-out/colab1/colab1.ipynb"
        record.write_bytes(record.read_bytes() + b"\n")
        graphstep("init")()

    yield "`graphstep --help`", best(graphstep("--help"), repeats)
    for module in ("", ".checks", ".datasets", ".widgets"):
        statement = f"import graphstep{module}"
        yield f"`{statement}`", best(lambda code=statement: python("-c", code), repeats)
    yield "`graphstep init`, new folder", best(first_init, repeats)
    yield "`graphstep init`, nothing new", best(graphstep("init"), repeats)
    for copies in sizes:
        notebook = solved(copies)
        size = f"{len(notebook.cells)} cells"
        yield f"`graphstep init`, a correction, {size}", best(correction, repeats)
        for command in ("check", "submit"):
            yield (
                f"`graphstep {command} colab1`, {size}",
                best(graphstep(command, "colab1"), repeats),
            )
    code = "import graphstep; graphstep.progress()"
    yield "`graphstep.progress()`", best(lambda: python("-c", code, cwd=folder), repeats)


def data_sets():
    names = ("karate", "cora", "umls", "mutag")
    script = (
        "import time, torch_geometric; from graphstep import datasets\n"
        f"for name in {names}:\n"
        "    start = time.perf_counter(); getattr(datasets, name)()\n"
        "    print(time.perf_counter() - start)"
    )
    for name, seconds in zip(names, python("-c", script).split(), strict=True):
        yield f"`datasets.{name}()`, torch already imported", float(seconds)


def reading(folder, edges, repeats):
    graph = nx.gnm_random_graph(edges // 5, edges, seed=0)
    weights = np.random.default_rng(0).random(edges).round(3).tolist()
    nx.set_edge_attributes(graph, dict(zip(graph.edges, weights, strict=True)), "weight")
    formats = {"edges.txt": (nx.write_weighted_edgelist, nx.read_weighted_edgelist)}
    if edges <= 100_000:
        formats["edges.graphml"] = nx.write_graphml, nx.read_graphml
    for name, (write, _) in formats.items():
        write(graph, folder / name)
    del graph
    for name, (_, peer) in formats.items():
        path = folder / name
        times = [best(lambda r=read, p=path: r(p), repeats) for read in (read_graph, peer)]
        yield f"`read_graph`, {path.suffix}, {edges:,} edges", *times


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true")
    quick = parser.parse_args().quick
    repeats = 1 if quick else 3
    print("| What | Graphstep, s | NetworkX, s |\n|---|--:|--:|")
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name)
        for what, seconds in [*commands(folder, repeats, [1] if quick else [1, 10]), *data_sets()]:
            print(f"| {what} | {seconds:.3f} | |")
        for edges in [20_000] if quick else [100_000, 1_000_000]:
            for what, ours, peer in reading(folder, edges, repeats):
                print(f"| {what} | {ours:.3f} | {peer:.3f} |")


if __name__ == "__main__":
    main()
