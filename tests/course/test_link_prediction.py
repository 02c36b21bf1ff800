"""The figures that the link prediction notebooks quote, and the quality of their models."""

import re
from functools import partial
from statistics import mean

import networkx as nx
import pytest
import torch
import torch.nn.functional as F
from sklearn.metrics import roc_auc_score
from torch_geometric import seed_everything
from torch_geometric.transforms import RandomLinkSplit

from graphstep import datasets
from graphstep.checks import _scope
from graphstep.links import node2vec, split_edges
from tests.course import bank
from tests.course.link_predictors import FOLDER, forest_auc_and_f1, forest_split, gnn_auc, solved

SEEDS = [0, 1, 2]


def test_the_indices_on_the_seven_nodes():
    notebook = solved("1_similarity")
    pairs = [(1, 2), (2, 5), (3, 4)]
    table = notebook.all_indices(notebook.seven_nodes(), pairs, notebook.two_communities())
    assert table["resource allocation"].tolist() == [0.5, 0.5, 0.5]
    assert table["Jaccard"].round(4).tolist() == [0.5, 0.25, 0.3333]
    assert table["community CN"].tolist() == [2, 1, 1]
    assert table["community RA"].tolist() == [0.5, 0, 0]
    assert nx.degree_assortativity_coefficient(nx.path_graph(4)) == pytest.approx(-0.5)


def test_adamic_adar_is_silent_on_half_of_coras_hidden_edges():
    notebook, split = solved("1_similarity"), split_edges(datasets.cora())
    scores = [notebook.adamic_adar(split.graph, *pair) for pair in split.named(split.test.pairs)]
    area = notebook.auc(scores[:527], scores[527:])
    assert area == pytest.approx(roc_auc_score(split.test.labels, scores))
    assert round(area, 2) == 0.73
    assert 0.5 < scores[:527].count(0) / 527 < 0.6


def test_node2vec_reaches_its_f1_although_the_split_isolates_papers():
    splits = [forest_split(seed) for seed in SEEDS]
    assert all(100 < nx.number_of_isolates(split.graph) < 150 for split in splits)
    scores = [forest_auc_and_f1(node2vec(split.graph), split) for split in splits]
    assert mean(auc for auc, _ in scores) >= 0.88
    assert mean(f1 for _, f1 in scores) >= 0.79


@pytest.mark.parametrize("trainer", ["train_gcn", "train_gae"])
def test_the_gnns_reach_their_auc(trainer):
    assert mean(gnn_auc(trainer, seed) for seed in SEEDS) >= 0.89


def test_the_vgae_needs_unscaled_features():
    assert gnn_auc("train_vgae", 0) >= 0.88
    assert gnn_auc("train_vgae", 0, F.normalize(datasets.cora().x, p=1)) < 0.83


def test_the_leak_makes_an_untrained_model_look_good():
    notebook, cora = solved("3_gnns"), datasets.cora()
    split, nothing_hidden = split_edges(cora), split_edges(cora, val=0, test=0)
    seed_everything(0)
    encoders = [notebook.Encoder(1433, 128, 64) for _ in range(5)]
    honest, leaky = (
        mean(
            notebook.held_out_auc(each, notebook.decode, cora, seen, split.test)
            for each in encoders
        )
        for seen in (split, nothing_hidden)
    )
    assert 0.72 < honest < 0.80
    assert 0.88 < leaky < 0.93


def test_pygs_splitter_has_the_traps_that_the_notebook_warns_of():
    count_leaks, cora = solved("2_node2vec").count_leaks, datasets.cora()
    seed_everything(0)
    train, _, test = RandomLinkSplit(split_labels=True)(cora)
    assert count_leaks(train.edge_index, test.pos_edge_label_index) > 1000
    splits = [RandomLinkSplit(split_labels=True, is_undirected=True)(cora) for _ in range(10)]
    assert any(count_leaks(a.neg_edge_label_index, c.neg_edge_label_index) for a, _, c in splits)


@pytest.mark.parametrize("name", ["Encoder", "train_epoch", "reparameterise", "sample_neighbours"])
def test_checks_on_random_answers_hold_for_twenty_seeds(name, monkeypatch):
    cells = {cell.id: cell.source for cell in bank.read(FOLDER / "3_gnns.ipynb").cells}
    # Not from the cache: the tests' own names may since have been replaced by another notebook's.
    notebook = vars(solved.__wrapped__("3_gnns"))
    for seed in range(1, 21):
        test, verdicts = re.subn(r"\bseed=\d+", f"seed={seed}", cells[f"{name}-test"])
        assert verdicts == test.count("judged_outside(") > 0
        monkeypatch.setattr(_scope, "_seed", partial(seed_everything, seed))
        bank.run_cell(test, f"{name}-test", notebook)
        assert torch.initial_seed() == seed
