import os
import subprocess
import sys

NOTEBOOK = """
import sys
from graphstep import widgets
assert not {"ipywidgets", "numpy"} & set(sys.modules)

import networkx as nx
def learner(*arguments):
    sys.exit("The learner's code was called.")

ranks = widgets.pagerank(nx.path_graph(2), step=learner)
for stepper in (ranks, widgets.training(learner).advance(10)):
    stepper._ipython_display_()
    assert not stepper.children
assert ranks.values(-1) == {0: 0.5, 1: 0.5} and not ranks.verdict
assert not {"torch", "matplotlib", "anywidget"} & set(sys.modules)
"""


def test_while_grading_a_stepper_builds_nothing_and_never_calls_the_learner():
    environment = {**os.environ, "NBGRADER_EXECUTION": "autograde"}
    subprocess.run([sys.executable, "-c", NOTEBOOK], env=environment, check=True, timeout=120)
