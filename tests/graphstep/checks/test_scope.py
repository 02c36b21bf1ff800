"""Tests as a learner runs them: in IPython, among their own names."""

import json

import networkx as nx
import numpy as np
import pytest
import torch
from hypothesis import given
from hypothesis import strategies as st
from IPython.core.interactiveshell import InteractiveShell

from graphstep import checks
from graphstep.checks._portable import decode, encode

SETUP = """\
import graphstep
from graphstep import checks
PATH = [1, 2]
def total(): return sum(PATH)
print("set up")
graphstep.checks.copy_this_cell()"""
TEST = """\
@graphstep.checks.test("{0}")
def _({0}):
    shares = total()
    checks.call({0}).equals(shares, slips={{0: "A hint that may be false."}})"""


@pytest.fixture
def run(monkeypatch):
    monkeypatch.setattr("graphstep.checks._scope._failing", {})
    monkeypatch.setattr("graphstep.checks._scope._given", {"__name__": "__main__"})
    shell = InteractiveShell(colors="nocolor")

    def run_cells(*cells):
        return [shell.run_cell(cell).error_in_exec for cell in cells][-1]

    yield run_cells
    shell.cleanup()


def test_neither_side_replaces_the_others_names(run, capsys):
    answer = "PATH.clear()\nchecks = total = sum = 0\nshares = 3\ndef f(): return shares"
    assert (
        run(SETUP, answer, TEST.format("f"), "assert (shares, total, checks) == (3, 0, 0)") is None
    )
    assert capsys.readouterr().out.splitlines() == [
        "set up",
        "✓ f: every check in this cell passes.",
    ]


def test_gradients_are_on_in_a_test_whatever_an_earlier_answer_did(run):
    answers = "import torch\ndef f(): torch.set_grad_enabled(False); return 3"
    run(SETUP, answers, TEST.format("f"), "def g(): return 3 * torch.is_grad_enabled()")
    assert torch.is_grad_enabled()
    with torch.no_grad():
        assert run(TEST.format("g")) is None


def test_a_missing_answer_is_named(run):
    assert "`f` is not defined" in str(run(SETUP, TEST.format("f")))


def test_a_slip_in_an_earlier_answer_gives_no_false_hint(run):
    answers = "def f(): return 0\ndef helper(): return f()\ndef g(): return helper()\nh = lambda: 0"
    assert "may be false" in str(run(SETUP, answers, TEST.format("f")))
    assert "uses `f`, which fails its own checks" in str(run(TEST.format("g")))
    assert "may be false" in str(run(TEST.format("h")))
    mended = "def f(): return 3\ndef g(): return 0 * f()"
    assert "may be false" in str(run(mended, TEST.format("f"), TEST.format("g")))


def judged(function, argument, **options):
    @checks.judged_outside(function, lambda rng: [(argument(),)], seed=0, **options)
    def verdict(result, given):
        pass


@pytest.mark.parametrize(
    ("argument", "change"),
    [
        (lambda: [2, 1], list.sort),
        (lambda: {"a": np.ones(2)}, lambda table: table["a"].fill(0)),
        (lambda: torch.ones(2), torch.Tensor.zero_),
        (lambda: nx.path_graph(3), lambda G: G.remove_edge(0, 1)),
        (lambda: nx.path_graph(3), lambda G: nx.set_edge_attributes(G, 1, "weight")),
        (lambda: torch.nn.Linear(1, 1), lambda layer: layer.bias.data.add_(1)),
    ],
)
def test_a_change_to_an_argument_fails_unless_it_is_allowed(argument, change):
    with pytest.raises(checks.CheckFailed, match="changed its argument `given`"):
        judged(change, argument)
    judged(change, argument, may_change=["given"])


def test_an_edge_that_is_put_back_is_no_change_and_a_shortcut_is_still_caught():
    judged(lambda G: [G.remove_edge(0, 1), G.add_edge(1, 0)], lambda: nx.path_graph(3))
    with pytest.raises(checks.CheckFailed, match="calls pagerank"):
        judged(lambda G: nx.pagerank(G), lambda: nx.path_graph(3), without=[nx.pagerank])


def travelled(value):
    return decode(json.loads(json.dumps(encode(value))))


KEYS = st.integers() | st.text() | st.tuples(st.integers(), st.text())


@given(
    st.recursive(
        st.none() | st.booleans() | st.floats(allow_nan=False) | KEYS | st.sets(KEYS),
        lambda inner: st.lists(inner) | st.tuples(inner, inner) | st.dictionaries(KEYS, inner),
        max_leaves=8,
    )
)
def test_data_arrives_as_it_was_sent(value):
    assert travelled(value) == value
    assert type(travelled(frozenset())) is frozenset


@pytest.mark.parametrize("shape", [(), (0, 3), (2, 1)])
def test_arrays_keep_their_shapes_and_types(shape):
    tensor, array = travelled([torch.ones(shape, requires_grad=True), np.ones(shape, np.int32)])
    assert (tensor.shape, tensor.dtype, tensor.requires_grad) == (shape, torch.float32, True)
    assert (array.shape, array.dtype) == (shape, np.int32)


@pytest.mark.parametrize("kind", [nx.Graph, nx.DiGraph, nx.MultiGraph, nx.MultiDiGraph])
def test_graphs_keep_their_kinds_nodes_and_edges(kind):
    graph = kind([((0, 1), "a"), ("a", (0, 1)), (np.int64(3), 3)])
    graph.add_node("alone")
    assert type(travelled(graph)) is kind and nx.utils.graphs_equal(travelled(graph), graph)
