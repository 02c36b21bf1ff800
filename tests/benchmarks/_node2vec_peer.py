"""Embed a graph with a peer, inside the peers' own environment: PEER GRAPH.npz OUT.npz SEED."""

import os
import sys
import time

import numpy as np


def with_node2vec(num_nodes, edges, seed):
    import networkx as nx
    from node2vec import Node2Vec

    graph = nx.empty_graph(num_nodes)
    graph.add_edges_from(edges.T.tolist())

    def embed():
        walks = Node2Vec(graph, 128, walk_length=80, num_walks=10, quiet=True, seed=seed)
        # One pass, like pecanpy. gensim's default of five would flatter our ratio.
        model = walks.fit(window=10, min_count=1, epochs=1, seed=seed, workers=os.cpu_count())
        return model.wv[[str(node) for node in graph]]

    return embed


def with_pecanpy(num_nodes, edges, seed):
    from pecanpy.pecanpy import SparseOTF

    adjacency = np.zeros((num_nodes, num_nodes))
    adjacency[edges[0], edges[1]] = adjacency[edges[1], edges[0]] = 1
    names = [str(node) for node in range(num_nodes)]
    return SparseOTF.from_mat(adjacency, names, workers=os.cpu_count(), random_state=seed).embed


if __name__ == "__main__":
    peer, source, target, seed = sys.argv[1:]
    stored = np.load(source)
    prepare = {"node2vec": with_node2vec, "pecanpy": with_pecanpy}[peer]
    embed = prepare(int(stored["num_nodes"]), stored["edges"], int(seed))
    wall, cpu = time.perf_counter(), time.process_time()
    z = embed()
    np.savez(target, z=z, wall=time.perf_counter() - wall, cpu=time.process_time() - cpu)
