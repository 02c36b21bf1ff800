import networkx as nx
import pytest
import torch

from graphstep.links import forest_probabilities, split_edges

CLIQUES = nx.caveman_graph(3, 10)
MEMBERSHIP = torch.eye(3).repeat_interleave(10, dim=0)


def test_it_tells_edges_from_non_edges_whichever_way_round():
    split = split_edges(CLIQUES, val=0.3)
    chances = forest_probabilities(MEMBERSHIP, split.val, split.test.pairs)
    assert chances.round().tolist() == split.test.labels.tolist()
    assert (chances == forest_probabilities(MEMBERSHIP, split.val, split.test.pairs.flip(0))).all()


def test_it_needs_pairs_to_learn_from():
    split = split_edges(CLIQUES, val=0)
    with pytest.raises(ValueError, match="val above 0"):
        forest_probabilities(MEMBERSHIP, split.val, split.test.pairs)
