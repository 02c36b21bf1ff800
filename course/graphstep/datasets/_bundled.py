"""The data sets that ship with the course. Each call returns a fresh copy.

Origins, licences and citations are in data/README.md.
"""

from __future__ import annotations

from dataclasses import dataclass
from pathlib import Path
from typing import TYPE_CHECKING

import networkx as nx
import numpy as np

if TYPE_CHECKING:
    from torch import Tensor
    from torch_geometric.data import Data

CORA_TOPICS = (
    "Neural networks",
    "Rule learning",
    "Reinforcement learning",
    "Probabilistic methods",
    "Theory",
    "Genetic algorithms",
    "Case-based reasoning",
)
CORA_WORDS = 1433
CORA_TRAIN_PER_TOPIC, CORA_VALIDATION, CORA_TEST = 20, 500, 1000
MUTAG_ATOMS = ("C", "N", "O", "F", "I", "Cl", "Br")
MUTAG_BONDS = ("aromatic", "single", "double", "triple")


@dataclass(frozen=True, repr=False)
class KnowledgeGraph:
    """Each split has shape [n, 3]: head, relation and tail, as positions in the name lists."""

    entities: list[str]
    relations: list[str]
    train: Tensor
    valid: Tensor
    test: Tensor

    def __repr__(self) -> str:
        sizes = ", ".join(f"{name}={len(items)}" for name, items in vars(self).items())
        return f"KnowledgeGraph({sizes})"


def karate() -> nx.Graph:
    """Zachary's karate club: 34 members with a `club`, and 78 friendships with a `weight`."""
    return nx.karate_club_graph()


def cora(seed: int = 0) -> Data:
    """2,708 papers with 0/1 word vectors `x`, topics `y`, and citations stored both ways.

    Parameters
    ----------
    seed
        Draws the masks: 20 papers a topic to train, 500 to validate and 1,000 to test. The sizes
        are those of the Planetoid split, but the papers are not the same.
    """
    import torch
    from torch_geometric.data import Data
    from torch_geometric.utils import index_to_mask, to_undirected

    arrays = _load("cora")
    topics = arrays["topics"]
    # RandomState's stream is frozen, so a seed names the same split under every NumPy.
    order = np.random.RandomState(seed).permutation(len(topics))
    train = np.concatenate(
        [order[topics[order] == topic][:CORA_TRAIN_PER_TOPIC] for topic in range(len(CORA_TOPICS))]
    )
    validation, rest = np.split(order[~np.isin(order, train)], [CORA_VALIDATION])
    splits = {"train_mask": train, "val_mask": validation, "test_mask": rest[:CORA_TEST]}
    return Data(
        x=torch.from_numpy(np.unpackbits(arrays["words"], axis=1, count=CORA_WORDS)).float(),
        edge_index=to_undirected(torch.from_numpy(arrays["citations"]).long()),
        y=torch.from_numpy(topics).long(),
        **{name: index_to_mask(torch.from_numpy(at), len(topics)) for name, at in splits.items()},
    )


def cora_citations() -> nx.DiGraph:
    """Cora with direction: an edge runs from a paper to one it cites. Nodes have a `topic`."""
    arrays = _load("cora")
    graph = nx.DiGraph()
    graph.add_nodes_from(
        (paper, {"topic": CORA_TOPICS[topic]}) for paper, topic in enumerate(arrays["topics"])
    )
    graph.add_edges_from(arrays["citations"].T.tolist())
    return graph


def umls() -> KnowledgeGraph:
    """6,529 facts about 135 biomedical concepts, in 46 relations."""
    import torch

    arrays = _load("umls")
    return KnowledgeGraph(
        arrays["entities"].tolist(),
        arrays["relations"].tolist(),
        *(torch.from_numpy(arrays[split]).long() for split in ("train", "valid", "test")),
    )


def mutag() -> list[Data]:
    """188 molecules with one-hot atoms `x` and bonds `edge_attr`; `y` is 1 if mutagenic."""
    import torch
    from torch_geometric.data import Data

    arrays = _load("mutag")
    bonds, molecule_of_atom = arrays["bonds"].astype(np.int64), arrays["molecule_of_atom"]
    x = np.eye(len(MUTAG_ATOMS), dtype=np.float32)[arrays["atom_types"]]
    edge_attr = np.eye(len(MUTAG_BONDS), dtype=np.float32)[arrays["bond_types"]]
    molecule_of_bond = molecule_of_atom[bonds[0]]
    molecules = []
    for molecule, mutagenic in enumerate(arrays["mutagenic"]):
        atoms = np.flatnonzero(molecule_of_atom == molecule)
        own_bonds = molecule_of_bond == molecule
        molecules.append(
            Data(
                x=torch.from_numpy(x[atoms]),
                edge_index=torch.from_numpy(bonds[:, own_bonds] - atoms[0]).contiguous(),
                edge_attr=torch.from_numpy(edge_attr[own_bonds]),
                y=torch.tensor([int(mutagenic)]),
            )
        )
    return molecules


def _load(name: str) -> dict[str, np.ndarray]:
    with np.load(Path(__file__).parent / "data" / f"{name}.npz") as arrays:
        return dict(arrays)
