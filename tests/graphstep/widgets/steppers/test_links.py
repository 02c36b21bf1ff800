import math
from functools import partial

import networkx as nx
import pytest

from graphstep import widgets
from tests.graphstep.algorithms.cases import COMMUNITIES, seven_nodes, ten_nodes
from tests.graphstep.widgets.steppers.answers import adamic_adar, chances, jaccard
from tests.graphstep.widgets.steppers.use import choose, click, working


def test_a_walk_explains_the_chance_of_each_move():
    stepper = widgets.node2vec_walk(nx.path_graph(3), 0, p=2, q=0.5)
    assert stepper.values(1) == {0: 0.2, 1: 0, 2: 0.8}
    assert working(stepper, 2, step=1) == [
        ("hops from 0", "outward", "2"),
        ("bias", "1/q = 1 / 0.5", "2"),
        ("chance", "2 / 2.5", "0.8"),
    ]
    choose(stepper, "q", 2)
    assert stepper.values(1) == {0: 0.5, 1: 0, 2: 0.5}
    click(stepper, 2, "start there")
    assert stepper.walk[:2] == [2, 1] and len(stepper.walk) == 20


def test_a_walk_says_when_it_meets_a_dead_end():
    stepper = widgets.node2vec_walk(nx.DiGraph([(0, 1)]), 0, step=chances)
    assert "dead end after 1 move" in stepper.trace.closing and stepper.divergence is None


@pytest.mark.parametrize(
    ("slip", "hint"),
    [(lambda p, q: (q, p), "are swapped"), (lambda p, q: (1 / p, 1 / q), "not p and q")],
)
def test_a_wrong_bias_is_caught_on_the_first_biased_move(slip, hint):
    def step(G, previous, current, p, q):
        return chances(G, previous, current, *slip(p, q))

    stepper = widgets.node2vec_walk(ten_nodes(), 1, 4, 0.5, step)
    assert stepper.divergence.step == 1 and hint in stepper.verdict


def test_a_pair_has_its_common_neighbours_lit_and_every_index_worked_out():
    G = seven_nodes()
    frame = widgets.link_scores(G, (2, 5), communities=COMMUNITIES).entry(0).frame
    assert [(list(G)[a], list(G)[b]) for a, b in frame.lit] == [(2, 4), (5, 4)]
    assert [row[1:] for row in frame.table] == [
        ("{4}", "1"),
        ("1 / 4", "0.25"),
        ("1/ln 2", "1.443"),
        ("1/2", "0.5"),
        ("1 + 0", "1"),
        ("none", "0"),
    ]


def test_later_steps_rank_the_first_nodes_other_missing_links():
    stepper = widgets.link_scores(seven_nodes(), (2, 3))
    captions = [entry.frame.caption for entry in stepper.trace.entries]
    assert captions[:3] == [
        "Nodes 2 and 3: Jaccard 0. They are already linked.",
        "Nodes 2 and 1: Jaccard 0.5. Rank 1 of 4 links that node 2 lacks.",
        "Nodes 2 and 5: Jaccard 0.25. Rank 2 of 4 links that node 2 lacks.",
    ]


def test_a_tie_is_not_called_a_win():
    index = "community_resource_allocation"
    stepper = widgets.link_scores(seven_nodes(), (3, 4), index=index, communities=COMMUNITIES)
    assert "Joint rank 1 of 4" in stepper.entry(0).frame.caption
    assert working(stepper, 2, step=0)[0] == "A common neighbour, with degree 2 in community 0."


def test_clicks_pick_the_pair():
    stepper = widgets.link_scores(seven_nodes(), (1, 2))
    click(stepper, 4)
    click(stepper, 1)
    assert stepper.pair == (1, 4)
    click(stepper, 3, "pick the first node")
    assert stepper.pair == (3, 4) and stepper.values(0)[4] == pytest.approx(1 / 3)


@pytest.mark.parametrize(
    ("index", "step", "hint"),
    [
        ("common_neighbours", lambda G, u, v: len({*G[u], *G[v]}), "counts the union"),
        ("adamic_adar", partial(adamic_adar, log=math.log2), "natural logarithm"),
        ("resource_allocation", adamic_adar, "the pair's adamic_adar score"),
    ],
)
def test_a_wrong_score_is_caught_on_the_picked_pair(index, step, hint):
    stepper = widgets.link_scores(seven_nodes(), (2, 5), step, index=index)
    assert (stepper.divergence.step, stepper.divergence.node) == (0, 5)
    assert hint in stepper.verdict


def test_ranking_by_another_index_does_not_accuse_a_right_score():
    stepper = widgets.link_scores(seven_nodes(), (2, 5), jaccard)
    choose(stepper, "Rank by", "resource_allocation")
    assert stepper.values(0)[5] == 0.5 and stepper.divergence is None


def test_the_learners_graph_carries_the_communities():
    def step(G, u, v):
        return next(nx.cn_soundarajan_hopcroft(G, [(u, v)]))[2]

    G = seven_nodes()
    stepper = widgets.link_scores(
        G, (1, 2), step, index="community_common_neighbours", communities=COMMUNITIES
    )
    assert stepper.verdict_kind == "same" and G.nodes[1] == {}


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"index": "katz"}, "Choose from: common_neighbours"),
        ({"pair": (1, 1)}, "two different nodes"),
        ({"pair": (1, 9)}, "no node 9"),
        ({"index": "community_resource_allocation"}, "attribute 'community' has nothing"),
    ],
)
def test_bad_arguments_are_named(options, message):
    with pytest.raises(ValueError, match=message):
        widgets.link_scores(seven_nodes(), **options)
