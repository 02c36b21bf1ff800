"""Link prediction on any graph: an honest split of its edges, and node2vec embeddings."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
