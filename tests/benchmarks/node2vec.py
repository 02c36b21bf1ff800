"""node2vec beside the `node2vec` package and `pecanpy`, its growth, and the GNNs' quality.

The peers need NumPy 1, so they are installed once into an environment of their own under build/.
Times cover the walks and the fit, not imports. pecanpy's include its compilation, as on every run.
"""

import argparse
import multiprocessing
import resource
import subprocess
import tempfile
import time
import venv
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

import numpy as np
import torch
from torch_geometric.data import Data

from graphstep.links import node2vec
from tests.course.link_predictors import forest_auc_and_f1, forest_split, gnn_auc

HERE = Path(__file__).parent
PEERS = {"node2vec": "0.5.0", "pecanpy": "2.0.9"}
ENVIRONMENT = HERE.parents[1] / "build" / "node2vec-peers"


def peers_python():
    python, ready = ENVIRONMENT / "bin" / "python", ENVIRONMENT / "installed"
    if not ready.exists():
        venv.create(ENVIRONMENT, with_pip=True, symlinks=True)
        wanted = [f"{name}=={version}" for name, version in PEERS.items()]
        subprocess.run([python, "-m", "pip", "install", "-q", "numpy<2", *wanted], check=True)
        ready.touch()
    return python


def ours(graph, seed):
    wall, cpu = time.perf_counter(), time.process_time()
    z = node2vec(graph, seed=seed)
    return z, time.perf_counter() - wall, time.process_time() - cpu


def theirs(peer, split, seed):
    with tempfile.TemporaryDirectory() as folder:
        source, target = Path(folder, "graph.npz"), Path(folder, "z.npz")
        np.savez(source, num_nodes=len(split.nodes), edges=split.train.numpy())
        # -I keeps this folder off the path, where this file would hide the node2vec package.
        script = [peers_python(), "-I", HERE / "_node2vec_peer.py"]
        subprocess.run([*script, peer, source, target, str(seed)], check=True)
        with np.load(target) as stored:
            return torch.from_numpy(stored["z"]), float(stored["wall"]), float(stored["cpu"])


def beside_the_peers(seeds):
    print(f"| Cora, {len(seeds)} splits | seconds | CPU seconds | times ours | AUC | F1 |")
    print("|---|---|---|---|---|---|")
    for name in ["graphstep", *PEERS]:
        rows = []
        for seed in seeds:
            split = forest_split(seed)
            z, *times = theirs(name, split, seed) if name in PEERS else ours(split.graph, seed)
            rows.append([*times, *forest_auc_and_f1(z, split)])
        wall, cpu, auc, f1 = np.mean(rows, axis=0)
        if name not in PEERS:
            our_wall = wall
        print(f"| {name} | {wall:.1f} | {cpu:.1f} | {wall / our_wall:.1f} | {auc:.3f} | {f1:.3f} |")


def on_a_random_graph(n):
    """CPU seconds, and megabytes added to the peak, with five edges a node and a few large hubs."""
    generator = torch.Generator().manual_seed(0)
    ends = (torch.rand(2, 5 * n, generator=generator) ** torch.tensor([[1], [3]]) * n).long()
    before = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    cpu = ours(Data(edge_index=ends, num_nodes=n), 0)[2]
    return cpu, (resource.getrusage(resource.RUSAGE_SELF).ru_maxrss - before) / 1024


def growth(sizes):
    print("\n| nodes | edges | CPU seconds | extra memory, MB |\n|---|---|---|---|")
    for n in sizes:
        # Unlike a spawned process, a fork server's child does not start with this process's peak.
        with ProcessPoolExecutor(1, multiprocessing.get_context("forkserver")) as fresh:
            cpu, megabytes = fresh.submit(on_a_random_graph, n).result()
        print(f"| {n:,} | {5 * n:,} | {cpu:.1f} | {megabytes:.0f} |")


def quality(seeds):
    print("\n| model on Cora | test AUC by seed | mean |\n|---|---|---|")
    for name in ["GCN", "GAE", "VGAE"]:
        scores = [gnn_auc(f"train_{name.lower()}", seed) for seed in seeds]
        print(f"| {name} | {', '.join(f'{s:.3f}' for s in scores)} | {np.mean(scores):.3f} |")


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="one seed, and at most 10,000 nodes")
    quick = parser.parse_args().quick
    seeds = [0] if quick else [0, 1, 2]
    beside_the_peers(seeds)
    growth([10_000] if quick else [10_000, 100_000])
    quality(seeds)


if __name__ == "__main__":
    main()
