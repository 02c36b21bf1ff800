"""Read a user's own graph from a file."""

import gc
import warnings
from os import PathLike
from pathlib import Path
from typing import Literal

import networkx as nx

from graphstep.datasets.reader import (
    _edge_list,
    _files,
    _formats,
    _graph,
    _header,
    _table,
    _weights,
)


class GraphFileError(ValueError):
    """A graph file is broken, ambiguous or too large."""

    def _render_traceback_(self) -> list[str]:
        return [f"GraphFileError: {self}"]  # IPython shows this in place of a traceback.


def read_graph(
    path: str | PathLike[str],
    *,
    directed: bool | None = None,
    header: bool | None = None,
    separator: str | None = None,
    columns: tuple[str | int, str | int] | None = None,
    weight: str | int | bool = True,
    decimal: Literal[".", ","] | None = None,
    comments: str | None = None,
    repeated: Literal["first", "sum", "keep"] | None = None,
    encoding: str = "utf-8",
) -> nx.Graph:
    """Read an edge list, a matrix, or a GraphML, GML, GEXF, Pajek or adjacency list file.

    Parameters
    ----------
    path : str or path
        A text file or an Excel workbook. It may be gzipped.
    directed, header : bool, optional
        Whether edges have a direction, and whether the first row names the columns.
    separator, decimal, comments, encoding : str, optional
        The character between columns (" " for any blanks), the decimal mark of the weights,
        the characters that start a comment ("" for none), and the encoding of the text.
    columns : pair of str or int, optional
        The columns of an edge's two ends, by title or by position from 0.
    weight : str, int or bool, default True
        The column or attribute that holds the weights, or False for no weights.
    repeated : {"first", "sum", "keep"}, optional
        Take the first of repeated edges, add up their weights, or return a multigraph.

    Returns
    -------
    networkx.Graph
        Names stay as written. If all are plain whole numbers, the nodes are integers.

    Raises
    ------
    ValueError
        If the file is broken, ambiguous or too large. The message gives the remedy.

    Examples
    --------
    ``read_graph("calls.csv", columns=("caller", "callee"))`` takes two columns of a wider table.
    """
    if repeated not in (None, "first", "sum", "keep"):
        raise ValueError(f'repeated must be "first", "sum" or "keep", not {repeated!r}.')
    if header is None and any(isinstance(column, str) for column in (*(columns or ()), weight)):
        header = True
    file = Path(path).expanduser()
    suffix = Path(file.name.lower().removesuffix(".gz")).suffix
    notes: list[str] = []
    collecting = gc.isenabled()
    gc.disable()  # Scanning millions of new edges for cycles would slow the reading down.
    try:
        text = _files.read_text(file, suffix, encoding, notes)
        found = _formats.read(text, suffix, directed)
        if found is None:
            table, remarks = _table.read(text, "\t" if suffix == ".xlsx" else separator, comments)
            found = None if columns else _formats.read_matrix(table, directed, decimal)
        if found is None:
            table = _header.take(table, header, remarks, notes)
            found, edges = _edge_list.read(table, remarks, columns, weight)
        else:
            edges = _formats.list_edges(found)
        _weights.take(edges, weight, decimal)
        directed = found.is_directed() if directed is None else directed
        graph = _graph.build(dict(found.nodes), edges, directed, repeated, notes)
    except ValueError as error:
        raise GraphFileError(f"{file.name}: {error}") from None
    finally:
        if collecting:
            gc.enable()
    for note in notes:
        warnings.warn(f"{file.name}: {note}", stacklevel=2)
    return graph
