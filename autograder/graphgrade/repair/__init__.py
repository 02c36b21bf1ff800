"""From the files a student handed in to notebooks that can be graded.

Nothing here imports nbgrader or needs Linux, because the student's commands use it too.
"""

from graphgrade.repair.locating import Located, locate
from graphgrade.repair.matching import match_cells
from graphgrade.repair.reading import read_notebook
from graphgrade.repair.restoring import Repaired, repair
from graphgrade.repair.template import Template

__all__ = ["Located", "Repaired", "Template", "locate", "match_cells", "read_notebook", "repair"]
