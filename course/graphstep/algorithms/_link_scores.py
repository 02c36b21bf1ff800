"""Similarity indices: how likely a link looks, judged by the neighbours that two nodes share."""

from collections.abc import Hashable, Mapping
from typing import Any

import numpy as np

from graphstep.algorithms._inputs import in_node_order, numbered
from graphstep.graphs import AnyGraph, IndexedGraph, indexed


def link_scores(G: AnyGraph, u: Hashable, communities: Any = None) -> dict[str, np.ndarray]:
    r"""Return each index's score between ``u`` and every node, in the order of ``list(G)``.

    Direction, weights and self-loops are ignored. With $C = N(u) \cap N(v)$, and $S$ those
    nodes of $C$ that are in one community with both $u$ and $v$:

    =============================  ==================================
    common_neighbours              $|C|$
    jaccard                        $|C| / |N(u) \cup N(v)|$
    adamic_adar                    $\sum_{w \in C} 1 / \ln |N(w)|$
    resource_allocation            $\sum_{w \in C} 1 / |N(w)|$
    community_common_neighbours    $|C| + |S|$
    community_resource_allocation  $\sum_{w \in S} 1 / |N(w)|$
    =============================  ==================================

    The last two need ``communities``: a dict of node -> community, a list of sets of nodes, or
    the name of a node attribute. The score of ``u`` with itself is 0.

    Examples
    --------
    >>> link_scores(nx.path_graph(4), 0)["jaccard"].tolist()
    [0.0, 0.0, 0.5, 0.0]

    References
    ----------
    .. [1] D. Liben-Nowell and J. Kleinberg. The link prediction problem for social networks.
       CIKM, 2003.
    .. [2] T. Zhou, L. Lü and Y.-C. Zhang. Predicting missing links via local information.
       European Physical Journal B 71, 2009.
    .. [3] S. Soundarajan and J. Hopcroft. Using community information to improve the precision
       of link prediction methods. WWW Companion, 2012.
    """
    graph = indexed(G)
    edges = graph.links
    degree = edges.sum(axis=1)
    own = graph.row(u)
    near = edges[[own]].toarray().ravel()
    # A neighbour of degree 1 is shared with no other node, so its weight never counts.
    shared_degree = np.maximum(degree, 2)
    common = edges @ near
    scores = {
        "common_neighbours": common,
        "jaccard": common / np.maximum(degree + degree[own] - common, 1),
        "adamic_adar": edges @ (near / np.log(shared_degree)),
        "resource_allocation": edges @ (near / shared_degree),
    }
    if communities is not None:
        community = numbered(community_of(graph, communities).values())
        inside = community == community[own]
        scores["community_common_neighbours"] = common + inside * (edges @ (near * inside))
        scores["community_resource_allocation"] = inside * (edges @ (near * inside / shared_degree))
    return {
        index: np.where(np.arange(len(graph)) == own, 0, score) for index, score in scores.items()
    }


def community_of(graph: IndexedGraph, communities: Any) -> dict[Hashable, Hashable]:
    """Read any form of ``communities`` as a dict of node -> community, in node order."""
    name = "communities"
    if isinstance(communities, str):
        name = f"The node attribute {communities!r}"
        communities = graph.attribute(communities)
    elif not isinstance(communities, Mapping):
        groups = communities.tolist() if hasattr(communities, "tolist") else list(communities)
        communities = groups
        if all(isinstance(group, set | frozenset | list) for group in groups):
            communities = {node: number for number, group in enumerate(groups) for node in group}
            if len(communities) < sum(map(len, groups)):
                raise ValueError("communities overlap: each node must be in exactly one.")
    return dict(zip(graph.nodes, in_node_order(graph, communities, name), strict=True))
