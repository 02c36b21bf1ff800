"""What all the steppers on top of graphstep.algorithms promise."""

import networkx as nx
import numpy as np
import pytest
from hypothesis import given, settings

from graphstep import widgets
from tests.graphstep.algorithms.cases import WEAK
from tests.graphstep.strategies import graphs
from tests.graphstep.widgets.steppers import answers


def nodes(G):
    return list(G) if isinstance(G, nx.Graph) else list(range(G.num_nodes))


def ends(G):
    return {nodes(G)[0]: 0, nodes(G)[-1]: 1}


def ascending(G):
    try:
        return sorted(G)
    except TypeError:
        return list(G)


def sweep(G, labels, beliefs):
    return answers.sweep(G, labels, beliefs, order=ascending)


def features(G):
    return np.random.default_rng(0).normal(size=(len(nodes(G)), 2))


# How to open each stepper on any graph, and a right answer for it.
STEPPERS = {
    "by sweep": (lambda G, step: widgets.relational_classification(G, ends(G), step), sweep),
    "by node, three classes": (
        lambda G, step: widgets.relational_classification(
            G, dict(zip(nodes(G), "abc", strict=False)), step, by="node", tol=0.02
        ),
        sweep,
    ),
    "iterative": (
        lambda G, step: widgets.iterative_classification(G, features(G), ends(G), step),
        answers.shares,
    ),
    "by message": (
        lambda G, step: widgets.belief_propagation(G, {nodes(G)[0]: [1, 0]}, WEAK, step),
        answers.message,
    ),
    "by round": (
        lambda G, step: widgets.belief_propagation(
            G, {nodes(G)[0]: [1, 3]}, WEAK, step, by="round"
        ),
        answers.message,
    ),
    "colours": (widgets.weisfeiler_leman, answers.refine),
    "smoothing": (lambda G, step: widgets.smoothing(G, None, step, skip=0.3), answers.smooth),
    "bfs": (lambda G, step: widgets.bfs(G, nodes(G)[0], step), answers.search),
    "walk": (lambda G, step: widgets.node2vec_walk(G, nodes(G)[0], 2, 0.25, step), answers.chances),
    "links": (lambda G, step: widgets.link_scores(G, None, step), answers.jaccard),
    "field": (lambda G, step: widgets.receptive_field(G, nodes(G)[0]), None),
}
CHECKING = [name for name, (_, answer) in STEPPERS.items() if answer]
KITE = nx.krackhardt_kite_graph()


@pytest.mark.parametrize("name", STEPPERS)
@settings(max_examples=8)
@given(G=graphs())
def test_any_graph_plays_explains_every_node_and_accepts_a_right_answer(name, G):
    if name == "iterative" and len(G) == 1:
        G.add_node("a second class")
    open_stepper, answer = STEPPERS[name]
    stepper = open_stepper(G, answer)
    assert stepper.divergence is None and stepper.verdict_kind in ("same", "")
    assert list(stepper.values(0)) == list(stepper.values(-1)) == list(G)
    entries = stepper.trace.entries
    for entry in [*entries[:2], entries[-1]]:
        assert entry.frame.caption
        for row in range(len(G)):
            lines = stepper.detail(row, entry)
            assert lines and "nan" not in str(lines) and "np." not in str(lines)


@pytest.mark.parametrize("name", STEPPERS)
def test_a_pyg_graph_gives_the_same_values_as_its_networkx_twin(name):
    from torch_geometric.utils import from_networkx

    open_stepper, answer = STEPPERS[name]
    stepper = open_stepper(from_networkx(KITE), answer)
    assert stepper.verdict_kind == ("same" if answer else "")
    assert stepper.values(-1) == open_stepper(KITE, None).values(-1)


def unwritten(*_):
    raise NotImplementedError


@pytest.mark.parametrize("name", CHECKING)
@pytest.mark.parametrize(
    ("step", "line"),
    [
        (unwritten, "unwritten is not written yet"),
        (lambda *_: 1 / 0, "raised ZeroDivisionError"),
        (lambda *_: "text", "step should"),
    ],
)
def test_a_broken_function_gets_one_line_and_the_reference_still_plays(name, step, line):
    open_stepper, _ = STEPPERS[name]
    stepper = open_stepper(KITE, step)
    assert line in stepper.verdict and stepper.divergence is None
    assert stepper.values(-1) == open_stepper(KITE, None).values(-1)
    assert "yours" not in str(stepper.detail(0, stepper.entry(0)))


def spoilt(result, value):
    if isinstance(result, dict):
        return {node: spoilt(item, value) for node, item in result.items()}
    return value if isinstance(result, tuple) else np.full(np.shape(result), value)


@pytest.mark.parametrize("name", CHECKING)
@pytest.mark.parametrize("value", [0.0, float("nan"), -float("inf")])
@pytest.mark.filterwarnings("error")
def test_nonsense_values_are_a_divergence_that_can_be_drawn_and_explained(name, value):
    open_stepper, answer = STEPPERS[name]
    stepper = open_stepper(KITE, lambda *arguments: spoilt(answer(*arguments), value))
    assert stepper.verdict_kind == "differs"
    assert stepper.canvas.position == stepper.divergence.step
    assert "✗ differs" in str(stepper.canvas.detail["rows"])


@pytest.mark.parametrize("name", STEPPERS)
def test_there_is_a_still(name):
    figure = STEPPERS[name][0](KITE, STEPPERS[name][1]).figure(1)
    assert any(axes.collections for axes in figure.axes)


@pytest.mark.parametrize("make", [widgets.weisfeiler_leman, widgets.smoothing, widgets.link_scores])
def test_an_empty_graph_is_refused(make):
    with pytest.raises(ValueError, match="empty"):
        make(nx.Graph())


@pytest.mark.parametrize("name", STEPPERS)
def test_nothing_runs_while_grading(name, monkeypatch):
    monkeypatch.setenv("NBGRADER_EXECUTION", "autograde")
    stepper = STEPPERS[name][0](KITE, lambda *_: pytest.fail("called"))
    assert "graph" not in vars(stepper.algorithm) and not stepper.children
    assert list(stepper.values(-1)) == list(KITE)
