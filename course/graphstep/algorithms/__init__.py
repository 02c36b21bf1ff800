"""Reference algorithms: plain functions that yield one state per step.

States are arrays in the order of ``list(G)``. Each generator returns whether it converged.
"""

from graphstep.algorithms._belief_propagation import belief_propagation
from graphstep.algorithms._iterative import iterative_classification
from graphstep.algorithms._link_scores import link_scores
from graphstep.algorithms._markov_field import exact_marginals
from graphstep.algorithms._message_passing import bfs, receptive_field, smoothing
from graphstep.algorithms._pagerank import pagerank, pagerank_steps
from graphstep.algorithms._relational import relational_classification
from graphstep.algorithms._walks import node2vec_walk
from graphstep.algorithms._weisfeiler_leman import weisfeiler_leman

__all__ = [
    "belief_propagation",
    "bfs",
    "exact_marginals",
    "iterative_classification",
    "link_scores",
    "node2vec_walk",
    "pagerank",
    "pagerank_steps",
    "receptive_field",
    "relational_classification",
    "smoothing",
    "weisfeiler_leman",
]
