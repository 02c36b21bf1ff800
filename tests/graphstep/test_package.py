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
WITH_EXAMPLES = [path for path in sorted(PACKAGE.rglob("*.py")) if b">>> " in path.read_bytes()]


@pytest.mark.parametrize("path", WITH_EXAMPLES, ids=lambda path: str(path.relative_to(PACKAGE)))
def test_every_example_in_a_docstring_runs(path):
    name = ".".join(path.relative_to(PACKAGE.parent).with_suffix("").parts)
    module = import_module(name.removesuffix(".__init__"))
    failed, attempted = doctest.testmod(module, extraglobs={"nx": nx}, verbose=False)
    assert (failed, attempted) == (0, path.read_bytes().count(b">>> "))


@pytest.mark.parametrize("name", algorithms.__all__)
def test_every_reference_has_an_example(name):
    assert ">>> " in getattr(algorithms, name).__doc__


def test_importing_graphstep_is_enough_to_reach_each_part():
    script = "import graphstep; graphstep.training.sparse_features, graphstep.links.node2vec"
    subprocess.run([sys.executable, "-c", script], check=True, timeout=120)


def test_start_blocks_no_import_in_the_students_server(tmp_path):
    code = (
        "import sys, graphstep.cli, graphstep.student.lab as lab\n"
        "lab.open_lab = lambda *_: print([n for n, module in sys.modules.items() if not module])\n"
        "graphstep.cli.app(['start'])"
    )
    said = subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, text=True)
    assert said.splitlines()[-1] == "[]"
