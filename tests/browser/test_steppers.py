"""Each algorithm's stepper, used as a learner would in JupyterLab. One kernel serves them all."""

from pathlib import Path

import pytest
from playwright.sync_api import expect

SETUP = f"""
import sys
sys.path.insert(0, {str(Path(__file__).parents[2])!r})
from functools import partial
import networkx as nx
from graphstep import widgets
from tests.graphstep.algorithms.cases import *
from tests.graphstep.widgets.steppers.answers import *
"""


@pytest.fixture
def show(lab):
    def run(code):
        lab.run(SETUP + code)
        stepper = lab.stepper()
        expect(stepper.legend).not_to_be_empty()
        return stepper

    return run


def choose(stepper, menu, option):
    dropdown = stepper.root.locator(".widget-dropdown").filter(has_text=menu)
    dropdown.locator("select").select_option(label=option.replace(" ", "\xa0"))


def advance(stepper):
    """Take one step by keyboard, and see that the picture changes."""
    step, picture = stepper.step, stepper.picture()
    stepper.press("ArrowRight")
    stepper.wait_for_step(step + 1)
    assert stepper.picture() != picture


def test_relational_classification(show):
    stepper = show("widgets.relational_classification(ten_nodes(), LABELS, sweep)")
    expect(stepper.verdict).to_contain_text("sweep agrees")
    expect(stepper.closing).to_contain_text("Converged after 7 sweeps")
    choose(stepper, "Step by", "node")
    expect(stepper.caption).to_contain_text("of 42")
    advance(stepper)
    expect(stepper.caption).to_contain_text("node 1 goes from 0.5 to 0.75")
    choose(stepper, "Click to", "label as class 0")
    stepper.click_node(1)
    expect(stepper.detail).to_contain_text("labelled as class 0")
    stepper.click_node(1)
    expect(stepper.detail).to_contain_text("1.5 / 2")


def test_iterative_classification_shows_names_and_classes_as_text(show):
    stepper = show(
        "G = nx.relabel_nodes(nx.barbell_graph(4, 0), {2: '<i>서울</i>'})\n"
        "labels = {0: '<b>a</b>', 1: '<b>a</b>', 6: 'b', 7: 'b'}\n"
        "widgets.iterative_classification(G, [0, 0, 0.6, 0, 1, 1, 1, 1], labels)"
    )
    advance(stepper)
    expect(stepper.caption).to_contain_text("1 node changed class")
    stepper.click_node("<i>서울</i>")
    expect(stepper.detail).to_contain_text("<i>서울</i>")
    expect(stepper.detail).to_contain_text("P(<b>a</b>)")
    expect(stepper.legend).to_contain_text("<b>a</b>")
    choose(stepper, "Click to", "label as <b>a</b>")
    stepper.click_node(5)
    expect(stepper.detail).to_contain_text("labelled<b>a</b>")


def test_belief_propagation(show):
    stepper = show("widgets.belief_propagation(five_node_tree(), PHI, PSI, message)")
    expect(stepper.panels).to_have_count(3)
    advance(stepper)
    expect(stepper.caption).to_contain_text("Node 5 sends [0.5, 0.5] to node 3")
    stepper.press("End")
    stepper.click_node(1)
    expect(stepper.detail).to_contain_text("scaled to sum 1[0.5218, 0.4782]")


def test_receptive_field(show):
    stepper = show("widgets.receptive_field(nx.karate_club_graph(), 16)")
    advance(stepper)
    expect(stepper.caption).to_contain_text("node 16 hears from 3 of 34")
    choose(stepper, "Click to", "move the target")
    stepper.click_node(33)
    expect(stepper.caption).to_contain_text("node 33 hears from 18 of 34")


def test_weisfeiler_leman_opens_where_the_learner_goes_wrong(show):
    stepper = show("widgets.weisfeiler_leman(nx.path_graph(5), partial(refine, bag=tuple))")
    stepper.wait_for_step(2)
    expect(stepper.verdict).to_contain_text("round 2, node 1: yours tells it from node 3")
    expect(stepper.detail).to_contain_text("differs")
    assert stepper.picture(0) != stepper.picture(1)


def test_smoothing(show):
    stepper = show("widgets.smoothing(nx.cycle_graph(4), [1, 0, 1, 0])")
    expect(stepper.closing).to_contain_text("back and forth")
    advance(stepper)
    stepper.drag_slider(0.5, "skip")
    expect(stepper.closing).to_contain_text("degree-weighted mean of the start, 0.5")


def test_bfs_plays_to_the_end(show):
    stepper = show("widgets.bfs(nx.path_graph(3), 0, search)")
    stepper.press("Space")
    stepper.wait_for_step(3)
    stepper.click_node(2)
    expect(stepper.detail).to_contain_text("max(own 1, 1)")


def test_node2vec_walk(show):
    stepper = show("widgets.node2vec_walk(nx.path_graph(3), 0)")
    advance(stepper)
    stepper.click_node(2)
    expect(stepper.detail).to_contain_text("1 / 20.5")
    stepper.drag_slider(0, "q")
    expect(stepper.detail).to_contain_text("8 / 90.8889")
    stepper.press("End")
    stepper.wait_for_step(19)
    walk = stepper.caption.text_content()
    stepper.button("Another walk").click()
    expect(stepper.caption).not_to_have_text(walk)


def test_link_scores(show):
    stepper = show("widgets.link_scores(seven_nodes(), (2, 1), communities=COMMUNITIES)")
    advance(stepper)
    stepper.click_node(6)
    expect(stepper.caption).to_contain_text("Nodes 2 and 6: Jaccard 0.")
    stepper.click_node(1)
    choose(stepper, "Rank by", "Community common neighbours")
    expect(stepper.caption).to_contain_text("Nodes 2 and 1: Community common neighbours 2.")


def test_one_click_opens_the_counterexample_at_its_step_and_node_and_one_goes_back(show):
    stepper = show(
        "widgets.belief_propagation(five_node_tree(), PHI, PSI, partial(message, transpose=True))"
    )
    expect(stepper.verdict).to_contain_text("right here, but wrong on this 2-node graph")
    stepper.button("Show the 2-node graph").click()
    stepper.wait_for_step(1)
    expect(stepper.detail).to_contain_text("your 1 → 0✗ differs")
    expect(stepper.root.locator(".gs-bar")).to_be_hidden()
    stepper.button("Back to your graph").click()
    expect(stepper.caption).to_contain_text("message 0 of 8")
    expect(stepper.root.locator(".gs-bar")).to_be_visible()


def test_an_endless_loop_gives_the_cell_back(show):
    stepper = show("def stuck(*_):\n    while True: pass\nwidgets.bfs(nx.path_graph(3), 0, stuck)")
    expect(stepper.verdict).to_contain_text("stuck was stopped after 4 seconds")


def test_gnn_layer_opens_at_the_attention_weights_that_differ(show):
    stepper = show(
        "from torch_geometric.nn import GATConv\n"
        "widgets.gnn_layer(nx.path_graph(4), GATConv, partial(GATConv, negative_slope=0.9))"
    )
    expect(stepper.verdict).to_contain_text("the attention weights differ")
    stepper.wait_for_step(2)
    assert stepper.captions(0) and stepper.captions(0) != stepper.captions(1)
    stepper.click_node(3)
    expect(stepper.caption).to_contain_text("edges into node 3 add up to 1")
    advance(stepper)
    expect(stepper.detail).to_contain_text("from 2[")
