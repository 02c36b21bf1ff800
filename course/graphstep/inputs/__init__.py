"""Small generated inputs for the exercises, one module for each notebook.

A generator has its exercise's name. It takes a `random.Random`, and yields tuples of arguments
that cover the exercise's docstring, small ones first. It holds no expected value.
"""

import lazy_loader

__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
