"""Inputs about random walks. The steppers use them too, so they must not wait for torch."""

from random import Random

from graphstep.inputs._graphs import Inputs, anew, graphs, shuffled


def pagerank_step(rng: Random) -> Inputs:
    for directed in (True, False):
        for G in graphs(rng, 10, nodes=(1, 7), directed=directed, self_loops=True):
            shares = {node: rng.random() for node in G}
            ranks = {node: share / sum(shares.values()) for node, share in shares.items()}
            yield G, rng.choice([0.0, 0.6, 0.85, 1.0, rng.random()]), shuffled(rng, ranks)


def step_probabilities(rng: Random) -> Inputs:
    """The two nodes are named by new objects, since equal names need not be one object."""
    settings = [(1, 1), (2, 3), (0.25, 4), (4, 0.5), (1, 0.3), (0.7, 1), (3, 3), (1e-3, 1e3)]
    for index, G in enumerate(graphs(rng, 24, nodes=(2, 9), connected=True)):
        current = max(G, key=G.degree) if index % 5 else rng.choice(list(G))
        previous = rng.choice(list(G[current]))
        yield G, anew(previous), anew(current), *settings[index % len(settings)]
