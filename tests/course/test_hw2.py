"""The figures and claims in Homework 2's prose, held against its model solutions."""

from functools import partial

import matplotlib
import networkx as nx
import numpy as np
import pytest
from torch_geometric import seed_everything

from graphstep import algorithms
from tests.course import bank, hw2
from tests.course.test_answer_bank import failures

matplotlib.use("agg")


@pytest.fixture(scope="module")
def part_1():
    return hw2.solved("1_node_classification", "homophily-demo", "cora-comparison")


@pytest.fixture(scope="module")
def part_3():
    return hw2.solved("3_expressiveness")


def test_the_ten_nodes_settle_after_seven_sweeps_near_the_stated_limit(part_1):
    G, labels, start = part_1["ten_nodes"]()

    def settle(tol):
        return part_1["run_until_stable"](
            lambda beliefs: part_1["relational_sweep"](G, labels, beliefs), start, tol, 500
        )

    limit = labels | {1: 6 / 7, 2: 5 / 7, 4: 2 / 7, 6: 3 / 5, 7: 1 / 7, 9: 2 / 5}
    assert settle(0.001)[1] == 7
    assert settle(1e-12)[0] == pytest.approx(limit)

    _, *simultaneous = algorithms.relational_classification(G, labels, in_place=False)
    assert len(simultaneous) > 7
    assert dict(zip(G, simultaneous[-1][:, 1], strict=True)) == pytest.approx(limit, abs=0.005)


def test_cora_is_homophilous(part_1):
    topics = dict(enumerate(part_1["topics"]))
    assert part_1["edge_homophily"](part_1["citations"], topics) == pytest.approx(0.81, abs=0.005)


def test_on_cora_links_beat_features_and_both_are_best_on_average_only(part_1):
    features, links, both = np.array(part_1["accuracies"]).T
    assert links[0] == pytest.approx(0.72, abs=0.015)
    assert (links > features).all()
    assert both.mean() > links.mean()
    assert (both < links).any()


def test_messages_give_the_stated_marginals_and_are_exact_for_lopsided_potentials(part_1):
    phi, psi = part_1["five_nodes"]()
    names = part_1 | {"tree": nx.Graph(list(psi)), "tree_phi": phi, "tree_psi": psi}
    cells = bank.read(hw2.FOLDER / "1_node_classification.ipynb").cells
    exec(next(cell.source for cell in cells if cell.id == "exactness"), names)

    beliefs = names["beliefs_on_tree"](names["tree"], phi, psi)
    stated = [0.521829, 0.914751, 0.153740, 0.085249, 0.783304]
    assert [beliefs[node][0] for node in range(1, 6)] == pytest.approx(stated, abs=1e-6)
    for node, marginal in names["sure"].items():
        assert names["quick"][node] == pytest.approx(marginal)


def test_the_loopy_model_answer_is_too_sure(part_1):
    phi, psi = part_1["loopy_example"]()
    *_, last = algorithms.belief_propagation(nx.Graph(list(psi)), phi, psi)
    assert part_1["enumerate_marginals"](phi, psi)[1][0] == pytest.approx(0.6)
    assert last.beliefs[0, 0] > 0.75


def test_a_symmetric_relation_has_no_perfect_embedding_but_a_star_has_one():
    forced_triples = hw2.solved("2_transe")["forced_triples"]
    assert forced_triples([("a", "r", "b"), ("b", "r", "a")]) == [("a", "r", "a"), ("b", "r", "b")]
    assert forced_triples([("hub", "r", tail) for tail in "abc"]) == []


def test_transe_beats_ranking_by_frequency_on_umls():
    (lazy_mrr, _), (mrr, hits) = hw2.umls_scores()
    assert lazy_mrr == pytest.approx(0.66, abs=0.005)
    assert mrr >= 0.75
    assert hits == pytest.approx(0.97, abs=0.015)


@pytest.mark.parametrize("seed", range(3))
def test_colours_name_the_computation_trees(part_3, seed):
    G = nx.random_labeled_tree(12, seed=seed)
    G.add_edge(*next(nx.non_edges(G)))
    colours = dict.fromkeys(G, 0)
    for depth in range(1, 5):
        colours = part_3["refine_colours"](G, colours)
        trees = {node: part_3["computation_tree"](G, node, depth) for node in G}
        assert list(nx.utils.groups(colours).values()) == list(nx.utils.groups(trees).values())


@pytest.mark.parametrize("skip", [0.0, 0.5])
def test_deep_smoothing_ends_at_the_degree_weighted_mean(part_3, skip):
    G = nx.karate_club_graph()
    values = {node: float(node) for node in G}
    layer = part_3["walk_matrix"](nx.to_numpy_array(G, weight=None), skip)
    assert list(part_3["smooth"](G, values, skip).values()) == pytest.approx(layer @ list(G))
    deep = np.linalg.matrix_power(layer, 1000) @ list(G)
    assert deep == pytest.approx(part_3["smoothing_limit"](G, values))


def test_the_gcn_averages_79_percent_over_five_splits_of_cora():
    assert np.mean(hw2.gcn_accuracies(range(5))) >= 0.79


@pytest.mark.filterwarnings("ignore:FigureCanvasAgg is non-interactive")
def test_gin_clearly_beats_the_constant_answer_on_mutag():
    names = hw2.solved("4_gnn_training", "molecules", "mutag-model", "mutag-results")
    assert np.mean(names["scores"]) >= 125 / 188 + 0.1


@pytest.mark.parametrize(
    ("notebook", "exercise"), [("2_transe", "corrupt"), ("4_gnn_training", "node_classifier")]
)
def test_checks_on_random_draws_hold_for_20_seeds(notebook, exercise, monkeypatch):
    path = hw2.FOLDER / f"{notebook}.ipynb"
    for seed in range(1, 21):
        monkeypatch.setattr("graphstep.checks._scope._seed", partial(seed_everything, seed))
        assert failures(path, exercise, bank.model_answers(path)[exercise]) == []
