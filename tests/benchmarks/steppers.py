"""Seconds from running a cell to each stepper's first picture in JupyterLab, on three sizes."""

import sys
import tempfile
from pathlib import Path

from tests.benchmarks.widgets import SETUP, WATCH, seconds_to_open
from tests.browser.chromium import chromium
from tests.browser.lab import Lab
from tests.browser.server import serve

INPUTS = """
from torch_geometric.nn import GATConv
labels = lambda G: {node: node // 5 % 3 for node in range(0, len(G), 5)}
features = lambda G: np.random.default_rng(0).normal(size=(len(G), 16))
alike = lambda G: dict.fromkeys(G.edges, [[2, 1], [1, 2]])
"""
ARGUMENTS = {
    "picture": "labels(G)",
    "pagerank": "",
    "relational_classification": "labels(G)",
    "iterative_classification": "features(G), labels(G)",
    "belief_propagation": "{0: [1, 3]}, alike(G)",
    "receptive_field": "0",
    "weisfeiler_leman": "",
    "smoothing": "",
    "bfs": "0",
    "node2vec_walk": "0",
    "link_scores": "",
    "gnn_layer": "GATConv",
}


def main():
    sizes = [200] if "--quick" in sys.argv else [200, 2_000, 20_000]
    print(f"| nodes, with 5 edges each | {' | '.join(f'{size:,}' for size in sizes)} |")
    print("|---|" + "--:|" * len(sizes))
    with (
        tempfile.TemporaryDirectory() as root,
        chromium() as browser,
        serve(Path(root)) as server,
        Lab(browser, server) as lab,
    ):
        lab.run(SETUP, INPUTS)
        lab.page.evaluate(WATCH)
        for seed, (name, arguments) in enumerate(ARGUMENTS.items()):
            seconds = []
            for size in sizes:
                # A new graph each time, so that its layout is counted.
                lab.run(f"G = nx.barabasi_albert_graph({size}, 5, seed={seed})")
                seconds.append(seconds_to_open(lab, f"widgets.{name}(G, {arguments})"))
            print(f"| `{name}` | {' | '.join(f'{each:.1f}' for each in seconds)} |", flush=True)


if __name__ == "__main__":
    main()
