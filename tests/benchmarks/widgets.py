"""The steppers in real JupyterLab, beside `ipywidgets.interact` with `nx.draw`."""

import sys
import tempfile
from pathlib import Path
from statistics import median

from playwright.sync_api import expect

from tests.browser.chromium import chromium
from tests.browser.lab import Lab
from tests.browser.server import serve

SETUP = """
import ipywidgets, matplotlib.pyplot as plt, networkx as nx, numpy as np
from graphstep import datasets, widgets
from graphstep.algorithms import pagerank_steps
from graphstep.graphs import indexed
from graphstep.widgets.drawing._layout import positions

def peer(G):
    # The peer is given our layout and our ranks, so that only showing them is compared.
    pos, ranks = dict(zip(G, positions(indexed(G)))), list(pagerank_steps(G))
    @ipywidgets.interact(step=ipywidgets.IntSlider(max=len(ranks) - 1))
    def show(step):
        nx.draw(G, pos, node_color=ranks[step], node_size=10, width=0.3)
        plt.show()

def planted(nodes, edges):
    random, G = np.random.default_rng(0), nx.empty_graph(nodes)
    while (missing := edges - G.number_of_edges()) > 0:
        u, anywhere = random.integers(nodes, size=(2, missing))
        v = np.where(random.random(missing) < 0.9, u // 500 * 500 + anywhere % 500, anywhere)
        G.add_edges_from(zip(u.tolist(), v.tolist()))
    return G

cora = nx.Graph(datasets.cora().edge_index.T.tolist())
"""
TRAINING = """
import torch
from torch_geometric.nn import GCN
data = datasets.cora()
def run():
    model = GCN(1433, 16, 2, 7, dropout=0.5)
    optimizer = torch.optim.Adam(model.parameters(), lr=0.01)
    while True:
        optimizer.zero_grad()
        z = model(data.x, data.edge_index)
        loss = torch.nn.functional.cross_entropy(z[data.train_mask], data.y[data.train_mask])
        loss.backward()
        optimizer.step()
        yield {"loss": loss, "embedding": z, "optimizer": optimizer}
widgets.training(run, labels=data.y, epochs=5000)
"""
# `pictures` gets the time at which each new picture, ours or the peer's, has been painted.
WATCH = """() => {
    Object.assign(window, { pictures: [], inputs: [] });
    const painted = () => setTimeout(() => pictures.push(performance.now()));
    for (const type of ["keydown", "click"]) {
        addEventListener(type, (event) => inputs.push(event.timeStamp), true);
    }
    new MutationObserver((changes) => {
        for (const { target, oldValue, attributeName } of changes) {
            if (attributeName === "data-step" && target.dataset.step !== oldValue) painted();
        }
    }).observe(document.body, {
        subtree: true, attributeFilter: ["data-step"], attributeOldValue: true,
    });
    document.addEventListener("load", ({ target }) => {
        if (target.matches?.(".widget-interact img")) requestAnimationFrame(painted);
    }, true);
}"""
PEER_SLIDER = ".widget-interact .noUi-handle"


def seconds_to_open(lab, code):
    lab.run("pass")
    lab.page.wait_for_timeout(300)
    started = lab.page.evaluate("pictures.length = 0, performance.now()")
    lab.run(code)
    lab.page.wait_for_function("pictures.length")
    return (lab.page.evaluate("pictures[0]") - started) / 1000


def milliseconds_a_key(lab, selector, presses):
    lab.page.locator(selector).focus()
    delays = []
    for _ in range(presses):
        lab.page.wait_for_timeout(150)
        lab.page.evaluate("pictures.length = inputs.length = 0")
        lab.page.keyboard.press("ArrowRight")
        lab.page.wait_for_function("pictures.length", polling=50)
        delays.append(lab.page.evaluate("pictures[0] - inputs[0]"))
    return median(delays)


def frames_a_second(lab):
    """Play from the start at the player's top speed."""
    lab.stepper().press("Home")
    lab.stepper().root.locator(".gs-speed").select_option(label="max")
    last = lab.evaluate("len(stepper.trace) - 1")
    lab.page.wait_for_timeout(500)
    lab.page.evaluate("pictures.length = 0")
    lab.stepper().press("Space")
    lab.stepper().wait_for_step(last)
    times = lab.page.evaluate("pictures")
    return 1000 * (len(times) - 1) / (times[-1] - times[0])


def milliseconds_to_pause(lab, trials):
    """From the click until the button has changed and the last picture has been painted."""
    lab.run(TRAINING)
    stepper, delays = lab.stepper(), []
    toggle = stepper.root.locator(".gs-toggle")
    toggle.evaluate(
        """(button) => new MutationObserver(() => pictures.push(performance.now()))
            .observe(button, { childList: true })"""
    )
    for _ in range(trials):
        toggle.click()
        expect(toggle).to_have_text("Pause")
        lab.page.wait_for_timeout(700)
        toggle.click()
        expect(toggle).to_contain_text("Resume")
        lab.page.wait_for_timeout(1500)
        delays.append(lab.page.evaluate("pictures.at(-1) - inputs.at(-1)"))
    return median(delays), max(delays)


def main():
    quick = "--quick" in sys.argv
    nodes, presses = (4_000, 5) if quick else (20_000, 15)
    rows = []

    def compare(what, ours, theirs, unit, digits):
        ours_text, theirs_text = (f"{value:,.{digits}f} {unit}" for value in (ours, theirs))
        rows.append((what, ours_text, theirs_text, f"{theirs / ours:.1f}x"))

    with (
        tempfile.TemporaryDirectory() as root,
        chromium() as browser,
        serve(Path(root)) as server,
        Lab(browser, server) as lab,
    ):
        lab.run(SETUP, f"large = planted({nodes}, {5 * nodes})")
        lab.page.evaluate(WATCH)
        # The first slider makes JupyterLab load its scripts, which would count against either side.
        lab.run("ipywidgets.IntSlider(description='step')")
        lab.page.wait_for_timeout(2000)
        for name, graph in (("Cora", "cora"), (f"{nodes:,} nodes, {5 * nodes:,} edges", "large")):
            ours, theirs = f"stepper = widgets.pagerank({graph})\nstepper", f"peer({graph})"
            openings = [
                [seconds_to_open(lab, code) for code in (ours, theirs)]
                for _ in range(presses if graph == "cora" else 3)
            ]
            compare(f"{name}: first picture, the first time", *openings[0], "s", 2)
            compare(f"{name}: first picture", *map(median, zip(*openings, strict=True)), "s", 2)
            seconds_to_open(lab, ours)
            key = milliseconds_a_key(lab, ".gs-canvas", presses)
            rate = frames_a_second(lab)
            seconds_to_open(lab, theirs)
            peer_key = milliseconds_a_key(lab, PEER_SLIDER, presses if graph == "cora" else 3)
            compare(f"{name}: key press to new frame", key, peer_key, "ms", 0)
            speeds = f"{rate:.0f}", f"{1000 / peer_key:.1f}", f"{rate * peer_key / 1000:.0f}x"
            rows.append((f"{name}: frames a second", *speeds))
        usual, worst = milliseconds_to_pause(lab, 3 if quick else 8)
        rows.append(("Pausing a GCN on Cora", f"{usual:.0f} ms (worst {worst:.0f})", "", ""))

    print("| | Graphstep | `interact` + `nx.draw` | ratio |\n|---|---|---|---|")
    for row in rows:
        print(f"| {' | '.join(row)} |")


if __name__ == "__main__":
    main()
