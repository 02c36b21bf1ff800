from . import basics as basics
from . import classification as classification
from . import expressiveness as expressiveness
from . import gnn_training as gnn_training
from . import link_gnns as link_gnns
from . import node2vec as node2vec
from . import similarity as similarity
from . import transe as transe
