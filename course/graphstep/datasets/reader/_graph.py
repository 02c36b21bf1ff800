"""Build the graph from a table of edges."""

import re
from collections.abc import Iterable
from decimal import Decimal
from unicodedata import normalize

import networkx as nx
import numpy as np
import pandas as pd

# pandas may save a whole number as 1.0, and NumPy as 1.000000000000000000e+00.
WHOLE = re.compile(r"(0|-?[1-9][0-9]{0,18})(\.0+)?|-?[0-9]\.[0-9]+e\+[01][0-9]")
CHOICES = 'repeated="first", "sum" or "keep", or directed=True if direction matters'


def build(
    nodes: dict, edges: pd.DataFrame, directed: bool, repeated: str | None, notes: list
) -> nx.Graph:
    """The graph of the edges, and of any `nodes` that the file declares with their attributes."""
    written = np.append(np.array(list(nodes), object), edges[["source", "target"]].to_numpy())
    codes, names = pd.factorize(written)
    if not len(names):
        raise ValueError("It holds no nodes and no edges.")
    spellings: dict[str, str] = {}
    for name in map(str, names):
        other = spellings.setdefault(normalize("NFKC", name).casefold(), name)
        if other != name and len(name) > 1:
            notes.append(f"{other!r} and {name!r} are spelled differently, so they are two nodes.")
            break
    if all(WHOLE.fullmatch(str(name)) and Decimal(name) % 1 == 0 for name in names):
        merged, names = pd.factorize(np.array([int(Decimal(name)) for name in names], object))
        codes = merged[codes]
    ends = codes[len(nodes) :].reshape(-1, 2)
    kept = slice(None) if repeated == "keep" else _merge(edges, ends, directed, repeated, notes)
    data: Iterable[dict]
    data = edges["data"].iloc[kept].tolist() if "data" in edges else [{}] * len(ends[kept])
    if "weight" in edges:
        weights = edges["weight"].iloc[kept].tolist()
        data = ({**d, "weight": w} for d, w in zip(data, weights, strict=True))
    kinds = (nx.MultiGraph, nx.MultiDiGraph) if repeated == "keep" else (nx.Graph, nx.DiGraph)
    graph = kinds[bool(directed)]()
    graph.add_nodes_from(zip(names[codes[: len(nodes)]], nodes.values(), strict=True))
    graph.add_nodes_from(names)
    graph.add_edges_from(zip(*names[ends[kept]].T.tolist(), data, strict=True))
    return graph


def _merge(
    edges: pd.DataFrame, ends: np.ndarray, directed: bool, how: str | None, notes: list
) -> np.ndarray:
    """The rows that list an edge for the first time. If asked, they get the summed weights."""
    pairs = ends if directed else np.sort(ends)
    groups = pd.factorize(pairs[:, 0] * ends.size + pairs[:, 1])[0]
    kept = np.unique(groups, return_index=True)[1]
    first, weights = kept[groups], np.asarray(edges.get("weight", np.ones(len(ends))))
    if how == "sum":
        edges["weight"] = np.bincount(first, weights, len(first))
    elif how is None and len(kept) < len(ends):
        differs = weights != weights[first]
        row = (differs if differs.any() else first != np.arange(len(first))).argmax()
        both = edges.iloc[[row, first[row]]].itertuples()
        later, earlier = (f"{e.source} - {e.target} ({edges.index.name} {e.Index})" for e in both)
        repeat = f"{later} repeats {earlier}. Pass {CHOICES}."
        if differs.any():
            raise ValueError(f"An edge has two different weights: {repeat}")
        notes.append(f"Repeated edges were merged, {len(ends) - len(kept):,} in all: {repeat}")
    return kept
