from ._layers.stepper import gnn_layer as gnn_layer
from ._training.stepper import training as training
from .steppers._belief_propagation import belief_propagation as belief_propagation
from .steppers._bfs import bfs as bfs
from .steppers._iterative_classification import iterative_classification as iterative_classification
from .steppers._link_scores import link_scores as link_scores
from .steppers._node2vec_walk import node2vec_walk as node2vec_walk
from .steppers._pagerank import pagerank as pagerank
from .steppers._picture import picture as picture
from .steppers._receptive_field import receptive_field as receptive_field
from .steppers._relational_classification import (
    relational_classification as relational_classification,
)
from .steppers._smoothing import smoothing as smoothing
from .steppers._weisfeiler_leman import weisfeiler_leman as weisfeiler_leman
