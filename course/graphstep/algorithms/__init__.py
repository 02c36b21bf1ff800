"""Reference algorithms: plain functions that yield one state per step.

States are arrays in the order of ``list(G)``. Each generator returns whether it converged.
"""

from graphstep.algorithms.belief_propagation import belief_propagation
from graphstep.algorithms.iterative import iterative_classification
from graphstep.algorithms.link_scores import link_scores
from graphstep.algorithms.markov_field import exact_marginals
from graphstep.algorithms.message_passing import bfs, receptive_field, smoothing
from graphstep.algorithms.pagerank import pagerank_steps
from graphstep.algorithms.relational import relational_classification
from graphstep.algorithms.walks import node2vec_walk
from graphstep.algorithms.weisfeiler_leman import weisfeiler_leman

__all__ = [
    "belief_propagation",
    "bfs",
    "exact_marginals",
    "iterative_classification",
    "link_scores",
    "node2vec_walk",
    "pagerank_steps",
    "receptive_field",
    "relational_classification",
    "smoothing",
    "weisfeiler_leman",
]
