"""The course's data, which needs no network, and a reader for your own graph files."""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
