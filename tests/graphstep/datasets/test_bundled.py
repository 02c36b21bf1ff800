import networkx as nx
import pytest
import torch
from torch_geometric.utils import to_networkx

from graphstep import datasets


def test_cora_has_its_published_sizes():
    cora = datasets.cora()
    assert cora.x.shape == (2708, 1433)
    assert cora.x.sum() == 49_216
    assert cora.num_edges == 2 * 5278
    assert cora.is_undirected()
    assert sorted(cora.y.bincount().tolist()) == [180, 217, 298, 351, 418, 426, 818]


@pytest.mark.parametrize("seed", [0, 3])
def test_a_cora_split_is_seeded_balanced_and_disjoint(seed):
    cora = datasets.cora(seed)
    masks = torch.stack([cora.train_mask, cora.val_mask, cora.test_mask])
    assert masks.sum(1).tolist() == [140, 500, 1000]
    assert masks.sum(0).max() == 1
    assert cora.y[cora.train_mask].bincount().tolist() == [20] * 7
    assert torch.equal(cora.test_mask, datasets.cora(seed).test_mask)
    assert not torch.equal(cora.test_mask, datasets.cora(seed + 1).test_mask)


def test_citations_point_at_the_cited_paper():
    citations = datasets.cora_citations()
    assert citations.number_of_edges() == 5429
    assert max(dict(citations.in_degree).values()) == 166
    assert max(dict(citations.out_degree).values()) == 5
    assert nx.utils.edges_equal(
        citations.to_undirected().edges, to_networkx(datasets.cora(), to_undirected=True).edges
    )


def test_umls_has_its_published_sizes_and_readable_facts():
    umls = datasets.umls()
    assert repr(umls) == (
        "KnowledgeGraph(entities=135, relations=46, train=5216, valid=652, test=661)"
    )
    triples = torch.cat([umls.train, umls.valid, umls.test]).tolist()
    facts = {(umls.entities[h], umls.relations[r], umls.entities[t]) for h, r, t in triples}
    assert len(facts) == 6529
    assert ("bird", "isa", "vertebrate") in facts


def test_mutag_has_its_published_sizes():
    molecules = datasets.mutag()
    assert len(molecules) == 188
    assert sum(molecule.num_nodes for molecule in molecules) == 3371
    assert sum(molecule.num_edges for molecule in molecules) == 2 * 3721
    assert sum(int(molecule.y) for molecule in molecules) == 125
    assert all(molecule.validate() and molecule.is_undirected() for molecule in molecules)


def test_changing_one_copy_leaves_the_next_whole():
    datasets.karate().remove_node(0)
    datasets.cora().x.zero_()
    assert datasets.karate().number_of_edges() == 78
    assert datasets.cora().x.any()
