import json

import networkx as nx
import numpy as np
import pytest
import torch
from hypothesis import given, settings
from torch_geometric.utils import from_networkx

from graphstep import widgets
from graphstep.widgets import _comparison
from tests.graphstep.strategies import graphs

KARATE = nx.karate_club_graph()
WEB = nx.DiGraph(["AB", "BC", "AC", "CC", "AD", "EA", "AE"])  # D is a dead end, C a spider trap


def right(G, beta, ranks):
    new = dict.fromkeys(G, (1 - beta) / len(G))
    for source in G:
        targets = list(G[source]) or list(G)
        for target in targets:
            new[target] += beta * ranks[source] / len(targets)
    return new


def leaky(G, beta, ranks):
    arriving = {v: sum(ranks[u] / G.out_degree(u) for u in G.pred[v]) for v in G}
    return {v: beta * arriving[v] + (1 - beta) / len(G) for v in G}


def by_own_degree(G, beta, ranks):
    """Its other faults, at dead ends and on directed graphs, must not hide this one."""
    return {v: beta * sum(ranks[u] / G.degree(v) for u in G[v]) + (1 - beta) / len(G) for v in G}


def in_place(G, beta, ranks):
    for v in G:
        ranks[v] = beta * sum(ranks[u] / G.degree(u) for u in G[v]) + (1 - beta) / len(G)
    return ranks


def test_values_run_from_uniform_to_the_limit():
    stepper = widgets.pagerank(KARATE, beta=0.8)
    assert stepper.values(0) == dict.fromkeys(KARATE, 1 / 34)
    assert stepper.values(1)[0] == pytest.approx(0.128105, abs=1e-6)
    assert stepper.values(-1)[0] == pytest.approx(0.094559, abs=1e-6)
    assert stepper.trace.closing.startswith("Converged after")
    with pytest.raises(IndexError, match="no step 999"):
        stepper.values(999)


def test_an_oscillation_is_reported():
    assert widgets.pagerank(nx.path_graph(3), beta=1).trace.closing.startswith("Did not converge")


def test_a_data_gives_the_same_ranks_and_the_learner_a_networkx_graph():
    stepper = widgets.pagerank(from_networkx(KARATE), step=right)
    assert stepper.values(-1) == pytest.approx(nx.pagerank(KARATE, weight=None, tol=1e-12))
    assert (
        stepper.verdict
        == "right agrees with the reference at every step here, and on 40 small generated cases."
    )


@settings(max_examples=20)
@given(graphs())
def test_on_any_graph_the_working_adds_up_to_the_rank(G):
    stepper = widgets.pagerank(G, 0.7, weight="weight", personalization={next(iter(G)): 1})
    for row, node in enumerate(G):
        *terms, total = (float(line[2]) for line in stepper.detail(row, stepper.entry(1)))
        assert sum(terms) == pytest.approx(stepper.values(1)[node], abs=1e-3)
        assert total == pytest.approx(stepper.values(1)[node], abs=1e-3)
    json.dumps(stepper.canvas.get_state(), default=len, allow_nan=False)


def test_dead_ends_and_spider_traps_are_marked():
    stepper = widgets.pagerank(WEB)
    frame, nodes = stepper.entry(1).frame, np.array(list(WEB))
    assert (list(nodes[frame.ringed]), list(nodes[frame.focus])) == (["D"], ["C"])
    assert list(widgets.pagerank(KARATE).scene().marks) == ["arrows"]


@pytest.mark.parametrize("number", [float, np.float32, torch.tensor])
def test_a_right_function_agrees_whatever_its_number_type(number):
    def step(G, beta, ranks):
        return {node: number(rank) for node, rank in right(G, beta, ranks).items()}

    stepper = widgets.pagerank(WEB, step=step)
    assert (stepper.divergence, stepper.verdict_kind) == (None, "same")


def test_the_stepper_opens_on_the_first_step_and_node_that_differ():
    def late_slip(G, beta, ranks):
        new = right(G, beta, ranks)
        return {**new, "D": np.nan} if ranks["C"] > 0.5 else new

    stepper = widgets.pagerank(WEB, step=late_slip)
    first = next(step for step in range(9) if stepper.values(step)["C"] > 0.5) + 1
    assert (stepper.divergence.step, stepper.divergence.node) == (first, "D")
    assert (stepper.canvas.position, stepper.canvas.selected) == (first, list(WEB).index("D"))
    assert stepper.canvas.detail["rows"][-1] == ("yours", "✗ differs", "nan")


@pytest.mark.parametrize(
    ("G", "step", "advice"),
    [
        (WEB, leaky, "dead ends is lost"),
        (KARATE, lambda G, beta, ranks: right(G, 1 - beta, ranks), "β is the chance of following"),
        (KARATE, by_own_degree, "Divide by the degree of the node that sends"),
        (KARATE, in_place, "changes its argument `ranks`"),
        (KARATE, lambda G, beta, ranks: dict.fromkeys(G, 1), "add up to 34"),
    ],
)
def test_a_known_slip_is_named(G, step, advice):
    assert advice in widgets.pagerank(G, step=step).verdict


def stub(G, beta, ranks):
    raise NotImplementedError


def crashes(G, beta, ranks):
    return {v: 1 / G.out_degree(v) for v in G}


@pytest.mark.parametrize(
    ("step", "line"),
    [
        (stub, "stub is not written yet"),
        (lambda *arguments: stub(*arguments), "stub is not written yet"),
        (lambda G, beta, ranks: torch.nn.Module()(ranks), "raised NotImplementedError at line"),
        (lambda *_: None, "returns nothing yet"),
        (crashes, "At step 1, crashes raised ZeroDivisionError at line"),
        (lambda G, beta: {}, "takes 2 positional arguments but 3 were given"),
        (lambda G, beta, ranks: list(ranks.values()), "should return a dict by node"),
        (lambda G, beta, ranks: {"A": 1}, "left out node 'B' and 3 more"),
        (lambda G, beta, ranks: {**ranks, "Z": 0}, "gave a value for 'Z'"),
        (lambda G, beta, ranks: dict.fromkeys(G), "a number for node 'A', but gave None"),
        (lambda G, beta, ranks: dict.fromkeys(G, "0.2"), "but gave '0.2'"),
        (lambda G, beta, ranks: ranks.clear(), "changed its argument but did not return"),
        (lambda G, beta, ranks: G.remove_node("A"), "changed its argument but did not"),
    ],
)
def test_an_unusable_function_gets_a_line_and_the_reference_still_plays(step, line):
    stepper = widgets.pagerank(WEB, step=step)
    assert line in stepper.canvas.status["text"]
    assert stepper.values(-1) == pytest.approx(nx.pagerank(WEB, tol=1e-12, max_iter=999))
    assert len(WEB) == 5


def test_a_slow_function_is_checked_only_so_far_and_the_verdict_says_so(monkeypatch):
    monkeypatch.setattr(_comparison, "CHECKING_SECONDS", 1e-9)
    assert "too slow to check at every step" in widgets.pagerank(WEB, step=right).verdict


def test_moving_beta_runs_both_functions_again_and_goes_to_a_difference_that_appears():
    stepper = widgets.pagerank(WEB, beta=0, step=leaky)
    assert stepper.divergence is None
    stepper.children[0].children[0].value = 0.5
    assert stepper.values(-1) == pytest.approx(nx.pagerank(WEB, 0.5, tol=1e-12))
    assert "first differs at step 1" in stepper.canvas.status["text"]
    assert (stepper.canvas.position, stepper.canvas.selected) == (1, 0)


def test_the_still_shows_both_panels_and_takes_names_as_text(tmp_path):
    G = nx.relabel_nodes(WEB, {"A": r"$\oops$", "B": "<b>x</b>"})
    figure = widgets.pagerank(G, step=leaky).figure(1)
    figure.savefig(tmp_path / "still.svg")
    assert [axes.get_title() for axes in figure.axes] == [
        "Reference",
        "Yours",
        "total change",
        "rank",
    ]
    assert r"$\oops$" in [text.get_text().split()[0] for text in figure.axes[0].texts]
