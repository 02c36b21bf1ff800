"""From the files a student handed in to notebooks that can be graded.

These names need neither nbgrader nor Linux, because the student's commands use them too.
"""

from graphgrade.repair._locating import Located, locate
from graphgrade.repair._matching import match_cells
from graphgrade.repair._reading import read_notebook
from graphgrade.repair._restoring import Repaired, repair

__all__ = ["Located", "Repaired", "locate", "match_cells", "read_notebook", "repair"]
