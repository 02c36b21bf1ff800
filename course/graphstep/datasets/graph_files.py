"""Read a user's own graph from a file."""

import gc
import gzip
import re
import warnings
import zlib
from itertools import islice
from os import PathLike
from pathlib import Path
from typing import Literal

import networkx as nx
import numpy as np
import pandas as pd

from graphstep.datasets.edge_lists import Column, read_edge_list
from graphstep.datasets.edges import Edges, GraphFileError
from graphstep.datasets.markup import read_gml, read_graphml

MAX_MEGABYTES = 200
MAX_LINES = 5_000_000
OTHER_FORMATS = {
    *(".xlsx", ".xls", ".ods", ".numbers", ".parquet", ".zip"),
    *(".gexf", ".json", ".mtx", ".net", ".dot", ".gv", ".adjlist"),
}
PLAIN_INTEGER = re.compile(r"0|-?[1-9][0-9]{0,18}")


def read_graph(
    path: str | PathLike[str],
    *,
    directed: bool | None = None,
    header: bool | None = None,
    separator: str | None = None,
    columns: tuple[Column, Column] | None = None,
    weight: Column | bool = True,
    decimal: Literal[".", ","] | None = None,
    comments: str | None = None,
    repeated: Literal["first", "sum", "keep"] | None = None,
    encoding: str = "utf-8",
) -> nx.Graph:
    """Read an edge list (CSV, TSV or whitespace), GraphML or GML file, gzipped or not.

    Names stay as written, so `007` and `NA` are two nodes. If every name is a plain whole
    number, the nodes are integers. Most files need no option: where one is ambiguous or broken,
    a `ValueError` names the line, the cause and the option that settles it.

    Args:
        directed: By default as the file says, and undirected if it does not say.
        header: Whether the first row names the columns.
        separator: The character between columns; `" "` stands for any run of blanks.
        columns: The columns of an edge's two ends, by name or by position from 0.
        weight: The column or attribute that holds the weights, or `False` for no weights.
        decimal: The decimal mark of the weights.
        comments: The characters that start a comment; `""` if the file has none.
        repeated: For an edge listed more than once, take the `"first"`, `"sum"` the weights
            (1 each if there are none), or `"keep"` them all in a multigraph. By default repeats
            of equal weight are merged with a warning, and others are refused.
        encoding: The file's text encoding.
    """
    if repeated not in (None, "first", "sum", "keep"):
        raise ValueError(f'repeated must be "first", "sum" or "keep", not {repeated!r}.')
    file = Path(path).expanduser()
    suffix = Path(file.name.lower().removesuffix(".gz")).suffix
    collecting = gc.isenabled()
    gc.disable()  # Scanning millions of new rows for cycles would take longer than reading them.
    try:
        if suffix in OTHER_FORMATS:
            raise GraphFileError(f"{suffix} files cannot be read. Save it as CSV, GraphML or GML.")
        text = _read_text(file, encoding)
        if suffix in (".graphml", ".xml") or re.match(r"\s*<(\?xml|graphml)", text):
            edges = read_graphml(text, weight)
        elif suffix == ".gml" or re.search(r"^graph\s*\[", text[:1000], re.MULTILINE):
            edges = read_gml(text, weight)
        elif text.count("\n") > MAX_LINES:
            raise GraphFileError(f"An edge list may have at most {MAX_LINES:,} lines.")
        else:
            edges = read_edge_list(text, header, separator, columns, weight, decimal, comments)
        graph = _build(edges, edges.directed if directed is None else directed, repeated)
    except GraphFileError as error:
        raise GraphFileError(f"{file.name}: {error}") from None
    finally:
        if collecting:
            gc.enable()
    for note in edges.notes:
        warnings.warn(f"{file.name}: {note}", stacklevel=2)
    return graph


def _read_text(file: Path, encoding: str) -> str:
    limit = MAX_MEGABYTES * 1_000_000
    try:
        with gzip.open(file) if file.suffix.lower() == ".gz" else file.open("rb") as stream:
            data = stream.read(limit + 1)
        if len(data) > limit:
            raise GraphFileError(f"A graph file may hold at most {MAX_MEGABYTES} MB of text.")
        return (
            data.decode(encoding).removeprefix("\ufeff").replace("\r\n", "\n").replace("\r", "\n")
        )
    except (gzip.BadGzipFile, EOFError, zlib.error) as error:
        raise GraphFileError(f"It cannot be unzipped: {error}.") from None
    except UnicodeDecodeError as error:
        line = error.object.count(b"\n", 0, error.start) + 1
        raise GraphFileError(
            f'Line {line} is not {error.encoding} text. Save the file as "CSV UTF-8", or name its '
            'encoding, such as encoding="cp1252" or encoding="utf-16".'
        ) from None


def _build(edges: Edges, directed: bool, repeated: str | None) -> nx.Graph:
    if not edges.names:
        raise GraphFileError("It holds no nodes and no edges.")
    nodes = np.array(edges.names, dtype=object)
    if all(map(PLAIN_INTEGER.fullmatch, edges.names)):
        nodes[:] = list(map(int, edges.names))
    if repeated == "keep":
        graph = nx.MultiDiGraph() if directed else nx.MultiGraph()
        kept = np.arange(len(edges.ends))
    else:
        graph = nx.DiGraph() if directed else nx.Graph()
        kept = _merge_repeats(edges, directed, repeated)
    graph.add_nodes_from(nodes)
    for node, attributes in zip(nodes, edges.node_attributes, strict=False):
        graph.nodes[node].update(attributes)

    ends = edges.ends[kept]
    data = [edges.attributes[row] for row in kept] if edges.attributes else [{} for _ in kept]
    if edges.weights is not None:
        for attributes, value in zip(data, edges.weights[kept].tolist(), strict=True):
            attributes["weight"] = value
    if repeated == "keep":
        graph.add_edges_from(zip(*nodes[ends].T, data, strict=True))
    elif directed:
        _fill(graph._succ, nodes, ends, np.array(data))
        _fill(graph._pred, nodes, ends[:, ::-1], np.array(data))
    else:
        _fill(
            graph._adj,
            nodes,
            np.hstack([ends, ends[:, ::-1]]).reshape(-1, 2),
            np.array(data).repeat(2),
        )
    return graph


def _fill(adjacency: dict, nodes: np.ndarray, ends: np.ndarray, data: np.ndarray) -> None:
    """Do what add_edges_from does, but node by node, which is much kinder to the CPU's cache."""
    order = ends[:, 0].argsort(kind="stable")
    entries = zip(nodes[ends[order, 1]].tolist(), data[order].tolist(), strict=True)
    degrees = np.bincount(ends[:, 0], minlength=len(nodes))
    for neighbours, degree in zip(adjacency.values(), degrees.tolist(), strict=True):
        neighbours.update(islice(entries, degree))


def _merge_repeats(edges: Edges, directed: bool, repeated: str | None) -> np.ndarray:
    """The rows at which each distinct edge is first listed; sums the weights into them if asked."""
    ends = edges.ends if directed else np.sort(edges.ends, axis=1)
    pairs = ends[:, 0] * len(edges.names) + ends[:, 1]
    is_repeat = pd.Index(pairs).duplicated()
    kept = np.flatnonzero(~is_repeat)
    if repeated == "sum" or (repeated is None and is_repeat.any()):
        first = kept[pd.factorize(pairs)[0]]
        if repeated == "sum":
            edges.weights = np.bincount(first, edges.weights, len(first)).astype(float)
        else:
            _report_repeats(edges, first, is_repeat)
    return kept


def _report_repeats(edges: Edges, first: np.ndarray, is_repeat: np.ndarray) -> None:
    differs = np.zeros_like(is_repeat)
    if edges.weights is not None:
        differs = edges.weights != edges.weights[first]
    row = int((differs if differs.any() else is_repeat).argmax())
    choices = 'repeated="first", "sum" or "keep"'
    if (edges.ends[row] != edges.ends[first[row]]).any():
        choices = f"directed=True if direction matters, or {choices}"
    if differs.any():
        raise GraphFileError(
            f"The edge {edges.describe(row)} repeats {edges.describe(first[row])} with another "
            f"weight. Pass {choices}."
        )
    edges.notes.append(
        f"Repeated edges were merged, {is_repeat.sum():,} in all: {edges.describe(row)} repeats "
        f"{edges.describe(first[row])}. To choose yourself, pass {choices}."
    )
