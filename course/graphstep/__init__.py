"""Data, steppers and checks for the Graphstep notebooks.

`graphstep.check()`, `graphstep.submit()` and `graphstep.progress()` work from any cell.
"""

import lazy_loader

# The names in __init__.pyi are imported on first use, so that `import graphstep` costs nothing.
__getattr__, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)
