import doctest
import subprocess
import sys
from importlib import import_module
from pathlib import Path

import networkx as nx
import pytest

import graphstep
from graphstep import algorithms

PACKAGE = Path(graphstep.__file__).parent
PROMPTS = {
    ".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts).removesuffix(
        ".__init__"
    ): count
    for path in sorted(PACKAGE.rglob("*.py"))
    if (count := path.read_text("utf-8").count(">>> "))
}


@pytest.mark.parametrize("module", PROMPTS)
def test_every_example_in_a_docstring_runs(module):
    failed, attempted = doctest.testmod(import_module(module), extraglobs={"nx": nx}, verbose=False)
    assert (failed, attempted) == (0, PROMPTS[module])


@pytest.mark.parametrize("name", algorithms.__all__)
def test_every_reference_has_an_example(name):
    assert ">>> " in getattr(algorithms, name).__doc__


def test_importing_graphstep_is_enough_to_reach_each_part():
    script = "import graphstep; graphstep.training.sparse_features, graphstep.links.node2vec"
    subprocess.run([sys.executable, "-c", script], check=True, timeout=120)
