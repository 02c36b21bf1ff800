"""The link prediction notebooks' own models, trained on Cora outside a kernel."""

import ast
import contextlib
import io
from functools import cache
from types import SimpleNamespace

from sklearn.metrics import f1_score, roc_auc_score
from torch_geometric import seed_everything
from torch_geometric.data import Data

from graphstep import datasets
from graphstep.links import forest_probabilities, split_edges
from graphstep.training import sparse_features
from tests.course import bank

FOLDER = bank.ROOT / "source" / "link_prediction"


@cache
def solved(name):
    """A notebook's model answers, with the functions and classes that its experiments define."""
    namespace = {"__name__": "__main__"}
    for cell in bank.read(FOLDER / f"{name}.ipynb").cells:
        if cell.cell_type == "code" and not bank.is_test(cell):
            code = ast.parse(cell.source)
            if bank.is_demo(cell):
                code.body = [s for s in code.body if isinstance(s, ast.FunctionDef | ast.ClassDef)]
            bank.run_cell(ast.unparse(code), cell.id, namespace)
    return SimpleNamespace(**namespace)


def gnn_auc(trainer, seed, x=None):
    """The test AUC of the model that the notebook's function named `trainer` returns."""
    notebook, cora = solved("3_gnns"), datasets.cora()
    split = split_edges(cora, seed=seed)
    data = Data(x=sparse_features(cora.x if x is None else x))
    seed_everything(seed)
    with contextlib.redirect_stdout(io.StringIO()):
        model = getattr(notebook, trainer)(data, split)
    return notebook.held_out_auc(model, notebook.decode, data, split, split.test)


def forest_split(seed):
    """A tenth of Cora's edges for testing, and a tenth of the rest for the forest."""
    return split_edges(datasets.cora(), test=0.1, val=0.09, seed=seed)


def forest_auc_and_f1(z, split):
    chances = forest_probabilities(z, split.val, split.test.pairs)
    return roc_auc_score(split.test.labels, chances), f1_score(split.test.labels, chances > 0.5)
