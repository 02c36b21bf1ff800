"""Step functions as a learner might write them. A keyword argument puts a slip into each."""

import math
from collections import Counter

import networkx as nx
import numpy as np


def sweep(G, labels, beliefs, in_place=True, order=sorted, clamp=True):
    new = dict(beliefs)
    seen = new if in_place else beliefs
    for node in order(G):
        if G[node] and not (clamp and node in labels):
            new[node] = sum(seen[other] for other in G[node]) / len(G[node])
    return new


def shares(G, predicted, num_classes, divide=True):
    counts = {node: Counter(predicted[other] for other in G[node]) for node in G}
    return {
        node: [count[c] / max(divide * count.total(), 1) for c in range(num_classes)]
        for node, count in counts.items()
    }


def message(phi, psi, incoming, transpose=False, normalise=True):
    for vector in incoming:
        phi = phi * vector
    sums = psi @ phi if transpose else phi @ psi
    return sums / sums.sum() if normalise else sums


def refine(G, colours, bag=lambda heard: tuple(sorted(heard))):
    return {node: (colours[node], bag(colours[other] for other in G[node])) for node in G}


def smooth(G, values, skip):
    means = {node: np.mean([values[other] for other in G[node] or [node]]) for node in G}
    return {node: skip * values[node] + (1 - skip) * means[node] for node in G}


def search(G, states, aggregate=max):
    senders = G.pred if G.is_directed() else G
    return {node: aggregate([states[other] for other in [node, *senders[node]]]) for node in G}


def chances(G, previous, current, p, q):
    odds = {x: 1 / p if x == previous else 1 if x in G[previous] else 1 / q for x in G[current]}
    return {x: value / sum(odds.values()) for x, value in odds.items()}


def jaccard(G, u, v):
    return len(set(G[u]) & set(G[v])) / max(len(set(G[u]) | set(G[v])), 1)


def adamic_adar(G, u, v, log=math.log):
    return sum(1 / log(G.degree(w)) for w in nx.common_neighbors(G, u, v))
