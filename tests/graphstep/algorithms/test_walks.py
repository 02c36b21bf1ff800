from collections import Counter

import networkx as nx
import pytest
from hypothesis import given

from graphstep.algorithms import node2vec_walk
from tests.graphstep.algorithms.cases import graphs, run, weights


@given(graphs(), weights)
def test_the_bias_follows_the_distance_from_the_previous_node(G, weight):
    nodes = list(G)
    moves, finished = run(node2vec_walk(G, nodes[0], p=4, q=0.5, length=8, weight=weight))
    assert finished == (len(moves) == 8)
    assert finished or not G[nodes[moves[-1].current]]
    for before, move in zip(moves, moves[1:], strict=False):
        previous, current = nodes[before.current], nodes[move.current]
        assert move.previous == before.current and G.has_edge(previous, current)
        hops = nx.shortest_path_length(G, previous)
        odds = {x: G[current][x].get(weight, 1) * (0.25, 1, 2)[hops[x]] for x in G[current]}
        found = {
            nodes[x]: chance for x, chance in zip(move.candidates, move.probabilities, strict=True)
        }
        assert found == pytest.approx({x: value / sum(odds.values()) for x, value in odds.items()})


def test_the_walker_draws_by_those_odds():
    moves = list(node2vec_walk(nx.cycle_graph(9), 0, p=1, q=0.25, length=1500))
    returns = Counter(a.current == b.current for a, b in zip(moves, moves[2:], strict=False))
    assert returns[True] / returns.total() == pytest.approx(0.2, abs=0.04)


def test_the_seed_fixes_the_walk():
    def walk(seed):
        return [move.current for move in node2vec_walk(nx.karate_club_graph(), 0, seed=seed)]

    assert walk(1) == walk(1) != walk(2)


@pytest.mark.parametrize(
    ("options", "message"), [({"q": 0}, "must be positive"), ({"length": 0}, "at least 1")]
)
def test_bad_settings_are_named(options, message):
    with pytest.raises(ValueError, match=message):
        next(node2vec_walk(nx.path_graph(2), 0, **options))
