import itertools
from collections import deque
from fractions import Fraction
from functools import partial
from unittest.mock import ANY

import networkx as nx
import numpy as np
import pandas as pd
import pytest
import scipy.sparse
import torch
from hypothesis import given
from hypothesis import strategies as st
from torch_geometric.data import Data
from torch_geometric.nn import GCNConv

from graphstep import checks


class AgreeableFloat(float):
    def __eq__(self, other):
        return isinstance(other, int | float)

    def __sub__(self, other):
        return 0.0

    __hash__ = float.__hash__


def failure_of(claim):
    with pytest.raises(checks.CheckFailed) as caught:
        claim()
    return "\n".join(caught.value._render_traceback_())


def run_as_cell(source):
    exec(compile(source, "<cell>", "exec"), {"__name__": "__main__", "checks": checks})


@pytest.mark.parametrize(
    "value", [0.5, np.float32(0.5), np.array(0.5), torch.tensor(0.5), Fraction(1, 2)]
)
def test_a_number_may_come_in_any_reasonable_type(value):
    assert checks.that("x", value).equals(0.5).between(0, 1).plain() == 0.5
    assert "expected  0.6" in failure_of(lambda: checks.that("x", value).equals(0.6))


@pytest.mark.parametrize(
    "convert",
    [
        np.array,
        iter,
        scipy.sparse.csr_array,
        lambda rows: torch.tensor(rows, requires_grad=True),
        lambda rows: torch.tensor(rows).to_sparse(),
    ],
)
def test_a_matrix_may_come_in_any_reasonable_type(convert):
    rows = [[1.0, 0.0], [0.0, 2.0]]
    result = checks.that("x", convert(rows)).equals(rows)
    assert "at [1][1]: 2.0 where 3 belongs" in failure_of(lambda: result.equals([[1, 0], [0, 3]]))


@pytest.mark.parametrize(
    "value", [ANY, AgreeableFloat(7), float("nan"), float("inf"), "0.5", None, [0.5], object()]
)
def test_no_impostor_passes_for_a_number(value):
    assert "expected" in failure_of(lambda: checks.that("x", value).equals(0.5))
    assert "expected" in failure_of(lambda: checks.that("x", value).between(0, 1))


def test_a_finite_number_is_not_infinity():
    assert "inf" in failure_of(lambda: checks.that("x", 1.0).equals(float("inf")))


@pytest.mark.parametrize("value", [ANY, [1, ANY], {"a": (ANY,)}])
def test_an_object_equal_to_everything_never_reaches_a_predicate(value):
    message = failure_of(lambda: checks.that("x", value).satisfies("anything", lambda _: True))
    assert "equals anything" in message


def test_an_endless_generator_is_refused(monkeypatch):
    monkeypatch.setattr("graphstep.checks._plain.MAX_ITEMS", 100)
    assert "more than 100 items" in failure_of(lambda: checks.call(itertools.count))


def test_a_failure_says_called_expected_found_and_the_slip():
    def degree(G, scale):
        return 2

    result = checks.call(degree, nx.path_graph(3), scale=1)
    assert failure_of(lambda: result.equals(5, slips={2: "Two ends."}, hint="General.")) == (
        "✗ Not right yet.\n"
        "  called    degree(<Graph 0–1, 1–2>, scale=1)\n"
        "  expected  5\n"
        "  found     2\n"
        "  hint      Two ends."
    )


def test_a_failure_on_large_values_stays_short():
    result = checks.call(
        lambda G, x: dict.fromkeys(G, 1.0), nx.path_graph(5000), torch.ones(99, 99)
    )
    message = failure_of(lambda: result.equals(dict.fromkeys(range(5000), 1.0) | {4000: 2.0}))
    assert "at [4000]" in message
    assert len(message) < 450


@pytest.mark.parametrize(
    ("found", "complaint"),
    [
        ([(0, 1)], "missing edge (1, 2)"),
        ([(0, 1), (1, 2), (2, 1)], "repeated edge (1, 2)"),
        ([(0, 1), (1, 2), (2, 10)], "unexpected edge (2, 10)"),
        ([(0, 1, {}), (1, 2, {})], "not a pair"),
        (3, "not a collection"),
    ],
)
def test_edge_faults_are_named(found, complaint):
    assert complaint in failure_of(lambda: checks.that("x", found).has_edges([(0, 1), (1, 2)]))


@given(st.sets(st.tuples(st.integers(0, 30), st.integers(31, 60)), min_size=1), st.randoms())
def test_edge_order_and_direction_matter_only_when_directed(edges, random):
    flipped = [(np.int64(v), u) for u, v in edges]
    random.shuffle(flipped)
    result = checks.that("x", flipped).has_edges(nx.Graph(list(edges)).edges)
    assert "missing" in failure_of(lambda: result.has_edges(edges, directed=True))


@given(
    st.recursive(
        st.integers() | st.floats(allow_nan=False) | st.text(),
        lambda inner: st.lists(inner) | st.dictionaries(st.integers(), inner),
        max_leaves=8,
    )
)
def test_data_equals_itself_and_not_a_wrapped_copy(value):
    result = checks.that("x", value).equals(value)
    assert "expected" in failure_of(lambda: result.equals([value]))


def test_tensor_claims_say_wanted_and_found():
    result = checks.that("x", torch.zeros(3, 2)).is_tensor([3, 2], torch.float32)
    assert "shape [3, 2]" in failure_of(lambda: result.is_tensor([2, 3]))
    assert "torch.int64" in failure_of(lambda: result.is_tensor(dtype=torch.long))
    assert "of type list" in failure_of(lambda: checks.that("x", [1]).is_tensor())


def test_a_predicate_that_cannot_read_the_value_fails_the_claim():
    message = failure_of(lambda: checks.that("x", 3).satisfies("two items", lambda v: len(v) == 2))
    assert "two items" in message


STUB = "def answer():\n    raise NotImplementedError()\n"


@pytest.mark.parametrize("use", ["checks.call(answer)", "answer()"])
def test_a_stub_gives_one_line(use):
    message = failure_of(lambda: run_as_cell(f"{STUB}with checks.exercise('a'):\n    {use}"))
    assert message == "○ answer is not written yet."


@pytest.mark.parametrize(
    ("body", "raised"),
    [
        ("1 / 0", "ZeroDivisionError"),
        ("raise SystemExit", "SystemExit"),
        ("raise NotImplementedError('no sparse kernel')", "no sparse kernel"),
    ],
)
def test_an_error_points_at_the_learners_line(body, raised):
    cell = f"def answer():\n    {body}\nwith checks.exercise('a'):\n    checks.call(answer)"
    message = failure_of(lambda: run_as_cell(cell))
    assert raised in message
    assert "answer, line 2" in message


def test_a_demonstration_waits_for_a_stub_but_shows_a_real_error(capsys):
    run_as_cell(f"{STUB}with checks.once_written():\n    z = answer()")
    run_as_cell("with checks.once_written():\n    print(z)")
    first, second = capsys.readouterr().out.splitlines()
    assert "answer is not written yet" in first
    assert "`z`" in second
    typo = "def answer():\n    return zz\nwith checks.once_written():\n    answer()"
    assert "NameError" in failure_of(lambda: run_as_cell(typo))


def quietly(function, *args):
    try:
        return function(*args)
    except Exception:
        return None


@pytest.mark.parametrize(
    ("shortcut", "use"),
    [
        (nx.pagerank, lambda alias=nx.pagerank: quietly(alias, nx.path_graph(3))),
        (nx.algorithms.link_analysis, lambda: nx.google_matrix(nx.path_graph(3))),
        (GCNConv, lambda: GCNConv(2, 2)),
        (torch.cdist, lambda: torch.cdist(torch.ones(2, 2), torch.ones(2, 2))),
        (torch.softmax, lambda: torch.softmax(torch.ones(2), 0)),
    ],
)
def test_a_shortcut_is_caught_under_any_name(shortcut, use):
    def attempt():
        with checks.without(shortcut), checks.without(nx.hits):
            use()

    assert f"your code calls {shortcut.__name__}" in failure_of(attempt)


def test_a_namesake_of_the_shortcut_is_allowed():
    def pagerank(G):
        return dict(G.degree)

    with checks.without(nx.pagerank):
        assert pagerank(nx.path_graph(2)) == {0: 1, 1: 1}


@pytest.mark.parametrize(
    ("one", "other"),
    [
        (nx.complete_graph(3), nx.empty_graph(3)),
        (nx.DiGraph([(0, 1), (1, 0)]), nx.Graph([(0, 1)])),
        (nx.MultiGraph([(0, 1), (0, 1)]), nx.MultiGraph([(0, 1)])),
        (nx.Graph([(0, 1, {"weight": 2})]), nx.Graph([(0, 1)])),
        (pd.DataFrame({"a": [1, 2]}), pd.DataFrame({"a": [1, 3]})),
        (pd.Series({"a": 1, "b": 2}), pd.Series({"b": 1, "a": 2})),
    ],
)
def test_containers_are_compared_by_all_that_they_hold(one, other):
    checks.that("x", one).equals(one.copy())
    assert "differs" in failure_of(lambda: checks.that("x", one).equals(other))


def test_an_unknown_container_is_refused():
    data = Data(x=torch.ones(2))
    assert "an object of type Data" in failure_of(lambda: checks.that("x", data).equals([]))


@pytest.mark.parametrize(
    "view",
    [nx.path_graph(2).degree, {"a": (0, 1), "b": (1, 1)}.values(), deque([(0, 1), (1, 1)])],
)
def test_a_view_or_another_sequence_is_a_list(view):
    assert checks.that("x", view).plain() == [(0, 1), (1, 1)]


def test_a_rounded_number_may_take_a_tie_either_way():
    for found in (0.12, 0.13):
        checks.that("x", found).rounded_from(0.125, 2)
    for found in (0.125, 0.1, 0.14):
        assert "0.12" in failure_of(partial(checks.that("x", found).rounded_from, 0.125, 2))
