import networkx as nx
import pytest
from hypothesis import given

from graphstep.algorithms import weisfeiler_leman
from tests.graphstep.algorithms.cases import graphs, rngs, run


def partition(G, colours):
    groups = nx.utils.groups(dict(zip(G, colours, strict=True)))
    return set(map(frozenset, groups.values()))


@pytest.mark.filterwarnings("ignore:The hashes produced")
@given(graphs(kinds=[nx.Graph]), rngs)
def test_the_colours_group_nodes_as_networkx_hashes_do(G, rng):
    start = {node: "ab"[int(rng.random() < 0.2)] for node in G}
    nx.set_node_attributes(G, start, "colour")
    states, stable = run(weisfeiler_leman(G, start))
    hashes = nx.weisfeiler_lehman_subgraph_hashes(G, node_attr="colour", iterations=len(states))
    assert stable
    for k, colours in enumerate(states[1:]):
        assert partition(G, colours) == partition(G, [hashes[node][k] for node in G])
    assert partition(G, states[-1]) == partition(G, [hashes[node][-1] for node in G])


def test_no_depth_tells_two_triangles_from_a_hexagon():
    G = nx.disjoint_union_all([nx.cycle_graph(3), nx.cycle_graph(3), nx.cycle_graph(6)])
    *_, colours = weisfeiler_leman(G)
    assert set(colours) == {0}


def test_a_directed_graph_uses_successors():
    *_, colours = weisfeiler_leman(nx.DiGraph([(0, 2), (1, 2), (3, 4)]))
    assert colours.tolist() == [0, 1, 0, 0, 1]
