"""Reference algorithms: plain functions that yield one state per step.

States are arrays in the order of ``list(G)``. Each generator returns whether it converged.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
