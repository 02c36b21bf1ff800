import doctest
import pkgutil
import re
import subprocess
import sys
from importlib import import_module
from pathlib import Path

import networkx as nx
import pytest

import graphstep
from graphstep import algorithms, checks, links, widgets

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


@pytest.mark.parametrize("package", [algorithms, checks, links, widgets])
def test_no_module_has_a_name_that_could_be_taken_for_a_function(package):
    modules = {module.name for module in pkgutil.iter_modules(package.__path__)}
    assert {name for name in modules if not name.startswith("_")} <= {"drawing", "steppers"}


def test_every_algorithms_stepper_has_a_reference_of_the_same_name():
    for name in set(widgets.__all__) - {"gnn_layer", "picture", "training"}:
        assert callable(getattr(widgets, name)) and callable(getattr(algorithms, name))


def test_a_wrong_stepper_name_gets_the_right_ones():
    with pytest.raises(AttributeError, match="no stepper 'page_rank'. Choose from: .*pagerank"):
        widgets.page_rank  # noqa: B018


def test_a_type_checker_sees_the_real_signature_of_every_lazy_name(tmp_path):
    names = [f"widgets.{name}" for name in widgets.__all__]
    names += ["check", "progress", "submit", "datasets.cora", "datasets.read_graph"]
    code = "import graphstep\n" + "".join(f"reveal_type(graphstep.{name})\n" for name in names)
    code += "graphstep.widgets.pagerank(graphstep.datasets.karate(), beta='high')"
    # Away from the checkout, mypy finds the package as a user's does, and so needs py.typed.
    command = [sys.executable, "-m", "mypy", "-c", code]
    output = subprocess.run(command, cwd=tmp_path, capture_output=True, text=True).stdout
    assert len(re.findall('Revealed type is "def ', output)) == len(names), output
    assert 'Argument "beta" to "pagerank" has incompatible type "str"; expected "float"' in output
    assert "Found 1 error" in output
