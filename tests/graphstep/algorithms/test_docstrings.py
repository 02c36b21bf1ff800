import doctest

import networkx as nx
import pytest

from graphstep import algorithms


@pytest.mark.parametrize("name", algorithms.__all__)
def test_the_example_in_the_docstring_runs(name):
    function = getattr(algorithms, name)
    (example,) = doctest.DocTestFinder().find(function, globs={"nx": nx, name: function})
    failed, attempted = doctest.DocTestRunner().run(example)
    assert attempted > 0 and failed == 0
