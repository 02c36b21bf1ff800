"""Read the formats that NetworkX and SciPy know."""

import io
import re

import networkx as nx
import numpy as np
import pandas as pd
import scipy

from graphstep.datasets.reader import _weights
from graphstep.datasets.reader._files import check_size

SUFFIXES = {".gexf": "GEXF", ".graphml": "GraphML", ".gml": "GML", ".adjlist": "adjlist"}
SIGNS = r"(?mi)(?P<GEXF><gexf)|(?P<GraphML><graphml)|(?P<GML>^graph\s*\[)|(?P<Pajek>^\*vertices)"


def read(text: str, suffix: str, directed: bool | None) -> nx.Graph | None:
    """The graph, or None if the text is a table. How the text begins outweighs its suffix."""
    if banner := re.match(r"(?i)\s*%+MatrixMarket", text):
        data = f"%%MatrixMarket{text[banner.end() :]}".encode()
        check_size(lines=max(scipy.io.mminfo(io.BytesIO(data))[:3]))
        matrix = scipy.io.mmread(io.BytesIO(data))
        return _from_matrix(matrix, range(1, matrix.shape[0] + 1), directed)
    sign = re.search(SIGNS, text[:5000])
    if not (kind := sign.lastgroup if sign else SUFFIXES.get(suffix)):
        return None
    try:
        graph = _parse(text.lstrip(" \t"), kind)
    except Exception as error:  # On a broken file, NetworkX raises errors of many types.
        cause = re.sub(r"at \((\d+), (\d+)\)", r"at line \1, column \2", str(error))
        raise ValueError(f"It is not valid {kind}: {cause}.") from None
    listed = len(re.findall(r"<edge\s", re.sub(r"(?s)<!--.*?-->", "", text)))
    if listed > (found := graph.number_of_edges()):
        remedy = "Save one graph to a file, with none nested in it and no edge id used twice."
        raise ValueError(f"It lists {listed} edges, but only {found} can be read. {remedy}")
    labels = {node: str(node if label is None else label) for node, label in graph.nodes("label")}
    if kind in ("GML", "GEXF") and len(set(labels.values())) == len(graph):
        for data in graph.nodes.values():
            data.pop("label", None)
        return nx.relabel_nodes(graph, labels)
    return graph


def _parse(text: str, kind: str) -> nx.Graph:
    if kind == "GEXF":
        return nx.read_gexf(io.StringIO(text))
    if kind == "GraphML":
        return nx.parse_graphml(text, force_multigraph=True)
    if kind == "GML":  # Published files repeat edges without declaring it, which NetworkX refuses.
        return nx.parse_gml(re.sub(r"(?m)^\s*graph\s*\[", r"\g<0> multigraph 1 ", text), label=None)
    lines = re.findall(r"(?m)^[ \t]*([^\s#%].*)", text)
    if kind == "adjlist":
        if any(re.match(r'[^#]*[,;"]', line) for line in lines):
            raise ValueError("only blanks may separate the names, without commas or quotes")
        return nx.parse_adjlist(lines, comments=" # ", create_using=nx.MultiGraph)
    # NetworkX misreads a second section or a list of neighbours, and merges equal labels.
    text = re.sub(r"(?mi)^\*(arcs|edges)\w*\s*(?=^\*|\Z)", "", "\n".join(lines))
    graph = nx.parse_pajek(text)
    heads = " ".join(re.findall(r"(?m)^\*.*", text)).lower()
    if not re.search(rf"vertices\s+{len(graph)}\b[^*]*(\*(arcs|edges|matrix)\b[^*]*)?$", heads):
        raise ValueError("it needs distinct labels and one section, of *Arcs or of *Edges")
    return graph


def list_edges(graph: nx.Graph) -> pd.DataFrame:
    defaults = graph.graph.get("edge_default", {})
    rows = [(u, v, defaults | data) for u, v, data in graph.edges(data=True)]
    numbers = pd.RangeIndex(1, len(rows) + 1, name="edge")
    return pd.DataFrame(rows, numbers, ["source", "target", "data"], dtype=object)


def read_matrix(table: pd.DataFrame, directed: bool | None, decimal: str | None) -> nx.Graph | None:
    """The graph, if the table is an adjacency matrix, with or without the nodes' names."""
    titles = np.logical_and.accumulate(~table.to_numpy(bool)[:, 1:].any(axis=1))
    cells, width = table[~titles].to_numpy(), table.shape[1]
    if width < 3 or len(cells) - width not in (0, 1):
        return None
    beside = not cells[0, 0][:1].isdigit() and list(cells[0, 1:]) == list(cells[1:, 0])
    names = list(cells[0, int(beside) :] if beside or len(cells) > width else range(width))
    size = len(set(names))
    try:
        flat = pd.Series(cells[-size:, -size:].ravel(), table.index[-size:].repeat(size))
        values = _weights.read(flat.replace("", "0"), decimal).reshape(len(names), len(names))
    except ValueError:
        if beside and not cells[0, 0] and names[0] != "0":  # pandas numbers an edge list too.
            raise
        return None
    # A short edge list is square too, so ask for another sign of a matrix.
    signs = [beside and names[0] != "0", size > 3 and (values == values.T).all()]
    signs += [not values.diagonal().any(), np.isin(values, (0, 1)).all()]
    return _from_matrix(values, names, directed) if any(signs) else None


def _from_matrix(values: np.ndarray, names: range | list, directed: bool | None) -> nx.Graph:
    matrix = scipy.sparse.coo_array(values)
    if matrix.shape[0] != matrix.shape[1]:
        raise ValueError(f"An adjacency matrix is square, but this one is {matrix.shape}.")
    kind = nx.MultiDiGraph if directed or (matrix != matrix.T).nnz else nx.MultiGraph
    graph = nx.from_scipy_sparse_array(matrix, create_using=kind)
    return nx.relabel_nodes(graph, dict(enumerate(names)))
