from ._embedding import node2vec as node2vec
from ._forest import forest_probabilities as forest_probabilities
from ._split import EdgeSplit as EdgeSplit
from ._split import HeldOut as HeldOut
from ._split import split_edges as split_edges
from ._walks import random_walks as random_walks
