"""Homework 2's model solutions, run through the notebooks' own experiment cells."""

import contextlib
import io

from tests.course import bank

FOLDER = bank.ROOT / "source" / "hw2"


def solved(notebook, *demos):
    """The names that a notebook defines in its setup, its answers and these demo cells."""
    names = {"__name__": "__main__"}
    cells = bank.read(FOLDER / f"{notebook}.ipynb").cells
    assert set(demos) <= {cell.id for cell in cells}
    for cell in cells:
        is_skipped = bank.is_test(cell) or (bank.is_demo(cell) and cell.id not in demos)
        if cell.cell_type == "code" and not is_skipped:
            with _quietly():
                bank.run_cell(cell.source, cell.id, names)
    return names


def gcn_accuracies(seeds):
    """The test accuracy of part 4's GCN on each of these splits of Cora."""
    names = solved("4_gnn_training", "load-cora", "cora-optimizer", "cora-fit")
    accuracies = []
    for seed in seeds:
        data = names["load_cora"](seed)
        with _quietly():
            model = names["fit"]("GCN", data, seed)
        accuracies.append(names["evaluate"](model, data, data.test_mask))
    return accuracies


def umls_scores():
    """(MRR, Hits@10) on the UMLS test facts, by frequency and by part 2's TransE."""
    names = solved("2_transe", "umls-baseline", "umls-loop", "umls-test")
    return names["lazy"], (names["test_mrr"], names["test_hits"])


def _quietly():
    return contextlib.redirect_stdout(io.StringIO())
