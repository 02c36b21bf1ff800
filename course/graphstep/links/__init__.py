"""Link prediction on any graph: an honest split of its edges, and node2vec embeddings."""

from graphstep.links.embedding import node2vec
from graphstep.links.forest import forest_probabilities
from graphstep.links.split import EdgeSplit, HeldOut, split_edges
from graphstep.links.walks import random_walks

__all__ = [
    "EdgeSplit",
    "HeldOut",
    "forest_probabilities",
    "node2vec",
    "random_walks",
    "split_edges",
]
