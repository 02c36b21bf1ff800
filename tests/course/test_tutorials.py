"""Figures that the tutorials' prose quotes, from the tutorials' own code."""

import matplotlib
import pytest

from tests.course import bank

matplotlib.use("agg")


def test_the_karate_gcn_gives_the_figures_in_the_text(monkeypatch):
    monkeypatch.setenv("NBGRADER_EXECUTION", "validate")  # The steppers then do nothing.
    namespace = {"__name__": "__main__"}
    for cell in bank.read(bank.ROOT / "source/tutorials/2_pytorch_geometric.ipynb").cells:
        if cell.cell_type == "code":
            exec(cell.source, namespace)
    first, last = namespace["runs"][1234]
    assert (first["loss"], last["loss"]) == pytest.approx((1.4324, 0.0246), abs=1e-4)
    right = {seed: round(34 * run[1]["accuracy"]) for seed, run in namespace["runs"].items()}
    assert right == {1234: 28, 0: 19, 1: 21}
