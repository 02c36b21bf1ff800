"""A stepper can be read: on a large graph, in a small window, and by a screen reader."""

import os
from itertools import combinations
from pathlib import Path

import networkx as nx
import pytest
from playwright.sync_api import expect

from tests.browser.test_player import TRAINING
from tests.browser.test_steppers import SETUP

AXE = Path(__file__).parents[2] / ".venv/node_modules/axe-core/axe.min.js"
PEOPLE = "nx.relabel_nodes(nx.barabasi_albert_graph(500, 4, seed=0), lambda n: f'Mémber {n}')"
G = eval(PEOPLE, {"nx": nx})
HUB = max(G, key=G.degree)
VARIED = [
    "widgets.belief_propagation(five_node_tree(), PHI, PSI, partial(message, normalise=False))",
    "widgets.node2vec_walk(nx.karate_club_graph(), 0, 1, 0.25, chances).find(1)",
    "widgets.picture(nx.les_miserables_graph()).find('Fantine')",
    "widgets.gnn_layer(nx.star_graph(4), partial(GATConv, heads=2), partial(GATConv, heads=2))",
    "widgets.training(run, nx.karate_club_graph()).advance(3)",
]


def names(stepper):
    return {caption["text"].partition("\n")[0] for caption in stepper.captions()}


def test_hubs_are_named_and_zooming_names_more(lab):
    lab.run(f"{SETUP}widgets.bfs({PEOPLE}, 'Mémber 499')")
    stepper = lab.stepper()
    first = names(stepper)
    assert {HUB, "Mémber 499"} <= first
    stepper.press("+")
    stepper.press("+")
    assert len(names(stepper) - first) > 10


def test_a_node_is_found_centred_shown_alone_and_listed_in_full(lab):
    lab.run(f"{SETUP}stepper = widgets.picture({PEOPLE})\nstepper")
    stepper = lab.stepper()
    stepper.search.press_sequentially("no such name")
    stepper.search.press("Enter")
    expect(stepper.search).to_have_js_property(
        "validationMessage", "No node's name has “no such name” in it."
    )
    stepper.search.clear()
    stepper.search.press_sequentially(HUB.replace("Mé", "me"))
    stepper.search.press("Enter")
    expect(stepper.detail).to_contain_text(f"Node {HUB}")
    box = stepper.panels.first.bounding_box()
    assert HUB in names(stepper)
    assert stepper.locate(HUB) == pytest.approx(
        {"x": box["width"] / 2, "y": box["height"] / 2}, abs=1
    )
    listed = stepper.root.locator(".gs-neighbours button")
    expect(listed).to_have_count(G.degree[HUB])
    assert set(listed.all_text_contents()) == set(G[HUB])

    stepper.button("Show alone").click()
    stepper.picture()
    shown = stepper.panels.first.evaluate("(c, all) => all.filter(c.locate)", list(G))
    assert set(shown) == {HUB, *G[HUB]}

    lab.evaluate("stepper.find('Mémber 321') and None")
    expect(stepper.detail).to_contain_text("Node Mémber 321")
    stepper.press("+")
    assert "Mémber 321" in names(stepper)
    while "reach" not in lab.evaluate("stepper.canvas.camera"):
        lab.page.wait_for_timeout(50)
    drawn = lab.evaluate("[text.get_text() for text in stepper.figure().axes[0].texts]")
    assert "Mémber 321" in drawn


@pytest.fixture(params=VARIED, ids=lambda call: call.partition("(")[0])
def varied(request, lab):
    lab.page.set_viewport_size({"width": 1024, "height": 700})
    lab.run(f"{SETUP}{TRAINING}from torch_geometric.nn import GATConv\n{request.param}")
    stepper = lab.stepper()
    stepper.press("ArrowRight")
    stepper.press("ArrowRight")
    yield stepper
    lab.page.set_viewport_size({"width": 1280, "height": 1000})


def test_in_a_small_window_all_is_in_view_no_text_is_covered_and_axe_finds_nothing(varied, lab):
    panel = varied.panels.first.bounding_box()
    for index in range(varied.panels.count()):
        captions = varied.captions(index)
        for each in captions:
            assert each["halfWidth"] <= each["x"] <= panel["width"] - each["halfWidth"] + 1
            assert each["halfHeight"] <= each["y"] <= panel["height"] - each["halfHeight"] + 1
        for a, b in combinations(captions, 2):
            across = abs(a["x"] - b["x"]) - a["halfWidth"] - b["halfWidth"]
            assert max(across, abs(a["y"] - b["y"]) - a["halfHeight"] - b["halfHeight"]) >= 0
    top, body = varied.root.bounding_box(), varied.root.locator(".gs-body").bounding_box()
    notebook = lab.page.locator(".jp-NotebookPanel:visible .jp-Notebook").bounding_box()
    assert body["y"] + body["height"] - top["y"] <= notebook["height"]
    assert violations(lab.page, varied.root) == []


def violations(page, root):
    if not AXE.exists():
        (pytest.fail if os.environ.get("CI") else pytest.skip)("`make test` installs axe-core.")
    page.evaluate(f"window.axe || (() => {{ {AXE.read_text('utf-8')} }})()")
    found = root.evaluate("async (root) => (await axe.run(root)).violations")
    return [(each["id"], [node["html"] for node in each["nodes"]]) for each in found]


def test_axe_finds_nothing_in_the_dark_theme(lab):
    lab.run(SETUP + VARIED[0])
    lab.theme("Dark")
    try:
        expect(lab.stepper().canvas).to_have_attribute("data-theme", "dark")
        assert violations(lab.page, lab.stepper().root) == []
    finally:
        lab.theme("Light")


def test_each_verdict_step_and_node_is_announced(lab):
    lab.run(
        f"{SETUP}widgets.smoothing(nx.path_graph(3), [4, 0, 0], lambda G, h, _: smooth(G, h, 0))"
    )
    stepper = lab.stepper()
    expect(stepper.announcer).to_contain_text("right here, but wrong")
    stepper.press("ArrowRight")
    expect(stepper.announcer).to_contain_text("layer 1 of 20. The values run from 0 to 2.")
    stepper.press("]")
    stepper.press("]")
    expect(stepper.announcer).to_have_text("Node 1: Reference 2, Yours 2.")
    stepper.drag_slider(0.5, "skip")
    expect(stepper.announcer).to_contain_text("first differs at layer 1")
