"""Link prediction on any graph: an honest split of its edges, and node2vec embeddings."""

from graphstep.links._embedding import node2vec
from graphstep.links._forest import forest_probabilities
from graphstep.links._split import EdgeSplit, HeldOut, split_edges
from graphstep.links._walks import random_walks

__all__ = [
    "EdgeSplit",
    "HeldOut",
    "forest_probabilities",
    "node2vec",
    "random_walks",
    "split_edges",
]
