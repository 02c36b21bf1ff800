"""Files as other programs write them."""

import io

import networkx as nx
import numpy as np
import openpyxl
import pandas as pd
import pytest
import scipy

from graphstep.datasets import read_graph
from graphstep.datasets.reader import _files

pytestmark = pytest.mark.filterwarnings("error")

BANNER = "%%MatrixMarket matrix coordinate"


def edges(graph):
    return sorted(graph.edges(data="weight"))


def workbook(rows, **cells):
    book, saved = openpyxl.Workbook(), io.BytesIO()
    for row in rows:
        book.active.append(row)
    for place, value in cells.items():
        book.active[place] = value
    book.save(saved)
    return saved.getvalue()


@pytest.mark.parametrize(
    ("text", "nodes"),
    [
        ("a,Team # red\nb,Team # blue\na,b\n", ["a", "Team # red", "b", "Team # blue"]),
        ("a,Team # red\nb,Team # blue\n", ["a", "Team # red", "b", "Team # blue"]),
        ("from\tto\nTeam # red\tTeam # blue\n", ["Team # red", "Team # blue"]),
        ("C#;F#\nF#;a#b\n", ["C#", "F#", "a#b"]),
        ("1,2 # first\n2,3\n", [1, 2, 3]),
        ("a b # first\nb c\n", ["a", "b", "c"]),
    ],
)
def test_a_hash_in_a_name_is_no_comment(read, text, nodes):
    assert list(read(text)) == nodes


def test_a_hash_after_a_known_name_may_be_a_comment(read):
    text = "a,b # first\nb,a\n"
    with pytest.raises(ValueError, match="line 1.*comments="):
        read(text)
    assert list(read(text, comments="#", directed=True)) == ["a", "b"]
    assert list(read(text, comments="")) == ["a", "b # first", "b"]


@pytest.mark.parametrize(
    ("heading", "directed"),
    [
        ("# Directed graph (each unordered pair of nodes is saved once): Wiki-Vote.txt", True),
        ("% asym unweighted\n% 2 3 3", True),
        ("# directed, weighted", True),
        ("# Citations\n# weighted, directed", True),
        ("# Undirected graph: com-dblp.txt", False),
        ("% sym unweighted", False),
        ("# not directed", False),
        ("# directed: false", False),
        ("# Films directed by women", False),
    ],
)
def test_a_heading_gives_the_direction(read, heading, directed):
    text = f"{heading}\n1\t2\n2\t3\n"
    assert read(text).is_directed() == directed
    assert read(text, directed=not directed).is_directed() != directed


@pytest.mark.parametrize("title", ["type", "Type", "TYPE"])
@pytest.mark.parametrize("kind", ["directed", "Directed", "undirected"])
def test_a_type_column_gives_the_direction(read, title, kind):
    graph = read(f"source,target,{title}\na,b,{kind}\n")
    assert graph.is_directed() == (kind != "undirected")


@pytest.mark.parametrize(
    ("text", "expected"),
    [
        ("3 2\n1 2\n2 3\n", [(1, 2, None), (2, 3, None)]),
        ("9 9 2\n1 2 5\n2 3 6\n", [(1, 2, 5), (2, 3, 6)]),
        ("3 2\n1 2 5\n2 3 6\n", [(1, 2, 5), (2, 3, 6)]),
        ("2 1\na b\n", [("a", "b", None)]),
        ("0,1\na,b\nb,c\n", [("a", "b", None), ("b", "c", None)]),
        ("0,1\na,0\nb,1\n", [("a", "0", None), ("b", "1", None)]),
        ("0,1,2\na,b,5\nb,c,6\n", [("a", "b", 5), ("b", "c", 6)]),
        (",0,1\n0,a,b\n1,b,c\n", [("a", "b", None), ("b", "c", None)]),
        (",0,1\n0,5,6\n1,6,7\n2,7,8\n", [(5, 6, None), (6, 7, None), (7, 8, None)]),
    ],
)
def test_counts_and_numbered_headings_make_no_false_edge(read, text, expected):
    with pytest.raises(ValueError, match="Line 1.*header=True"):
        read(text)
    assert edges(read(text, header=True)) == expected


@pytest.mark.parametrize("delimiter", [" ", ","])
def test_whole_numbers_from_savetxt(tmp_path, delimiter):
    np.savetxt(tmp_path / "g.txt", [[0, 1, 0.5], [1, 123456789, 2]], delimiter=delimiter)
    graph = read_graph(tmp_path / "g.txt")
    assert edges(graph) == [(0, 1, 0.5), (1, 123456789, 2)]
    assert set(map(type, graph)) == {int}


@pytest.mark.parametrize("text", ["1 2\n2 3 x y\n3 4\n", "from,to\n1,2,x\n2,3\n3,4,x,y,z\n"])
def test_extra_columns_may_vary_once_the_ends_are_named(read, text):
    with pytest.raises(ValueError, match=r"Line 2.*columns=\(0, 1\)"):
        read(text)
    assert list(read(text, columns=(0, 1)).edges) == [(1, 2), (2, 3), (3, 4)]


def test_unknown_headings_above_names(read):
    text = "Person,Friend\nAda,Ben\nBen,Cy\n"
    with pytest.raises(ValueError, match="header=True"):
        read(text)
    assert list(read(text, header=True)) == ["Ada", "Ben", "Cy"]


@pytest.mark.parametrize("kind", [nx.Graph, nx.DiGraph])
@pytest.mark.parametrize(
    ("write", "name"), [(nx.write_gexf, "g.gexf"), (nx.write_pajek, "g.net.gz")]
)
def test_gexf_and_pajek(tmp_path, kind, write, name):
    saved = kind([("007", "New York", {"weight": 0.5}), ("New York", "NA", {"weight": 2})])
    saved.add_node("alone")
    write(saved, tmp_path / name)
    graph = read_graph(tmp_path / name)
    assert (type(graph), list(graph), edges(graph)) == (kind, list(saved), edges(saved))


def test_pajek_with_a_comment_and_an_empty_section(read):
    graph = read('*Vertices 2\n1 "a"\n2 "b"\n*Arcs\n*Edges\n% one edge\n1 2 3\n', "g.net")
    assert (type(graph), edges(graph)) == (nx.Graph, [("a", "b", 3)])


@pytest.mark.parametrize("rest", ["b\n*Arcs\n1 2\n*Edges\n2 1", "b\n*Arcslist\n1 2 1", "a\n*Arcs"])
def test_pajek_that_networkx_would_misread(read, rest):
    with pytest.raises(ValueError, match="distinct labels and one section"):
        read(f"*Vertices 2\n1 a\n2 {rest}\n", "g.net")


def test_adjacency_list(read):
    graph = read("# languages\nC# F# Go # new\n \nGo Lua\nalone\n", "g.adjlist", directed=True)
    assert list(graph.edges) == [("C#", "F#"), ("C#", "Go"), ("Go", "Lua")]
    assert "alone" in graph


@pytest.mark.parametrize("name", ["g.mtx", "g.txt"])
def test_matrix_market(read, name):
    graph = read(f"{BANNER} real general\n% note\n4 4 2\n1 2 0.5\n3 2 2\n", name)
    assert (type(graph), list(graph)) == (nx.DiGraph, [1, 2, 3, 4])
    assert edges(graph) == [(1, 2, 0.5), (3, 2, 2)]
    text = f"{BANNER} pattern symmetric\n2 2 1\n2 1\n"
    assert edges(read(text, name)) == [(1, 2, 1)]
    assert edges(read(text, name, directed=True)) == [(1, 2, 1), (2, 1, 1)]


def test_dense_matrix_market(tmp_path):
    scipy.io.mmwrite(tmp_path / "g.mtx", np.array([[0, 2], [0, 0]]))
    assert edges(read_graph(tmp_path / "g.mtx")) == [(1, 2, 2)]


@pytest.mark.parametrize(
    "saved", [nx.path_graph(3), nx.path_graph(150), nx.DiGraph([(0, 1), (1, 2), (3, 2)])]
)
@pytest.mark.parametrize(
    "options", [{}, {"index": False}, {"index": False, "header": False}, {"decimal": ","}]
)
def test_adjacency_matrix(read, saved, options):
    graph = read((nx.to_pandas_adjacency(saved) / 2).to_csv(sep=";", **options))
    assert type(graph) is type(saved)
    assert edges(graph) == [(u, v, 0.5) for u, v in saved.edges]


def test_a_matrix_with_names_and_empty_cells(read):
    assert edges(read("Who,a,b\na,1,2\nb,,\n")) == [("a", "a", 1), ("a", "b", 2)]


def test_a_matrix_under_a_title_and_with_a_bad_cell(read):
    assert edges(read("Calls\n\n,a,b\na,0,2\nb,2,0\n")) == [("a", "b", 2)]
    with pytest.raises(ValueError, match="Line 3 has 'n/a'"):
        read(",a,b\na,0,2\nb,n/a,0\n")


@pytest.mark.parametrize(
    ("text", "name", "message"),
    [
        ('{"a": 1, "b": 2}', "g.json", "Save it as CSV"),
        ("a,b,c\n", "g.adjlist", "only blanks"),
        (f"{BANNER} real general\n2 3 1\n1 2 1\n", "g.mtx", "square"),
        ("<gexf>\n<graph>\n</gexf>", "g.gexf", "GEXF.*line 3"),
    ],
)
def test_other_files_are_refused_with_their_cause(read, text, name, message):
    with pytest.raises(ValueError, match=message):
        read(text, name)


def test_sheets_that_are_not_read_are_pointed_out(tmp_path):
    with pd.ExcelWriter(tmp_path / "g.xlsx") as book:
        for name in "May", "June":
            pd.DataFrame({"from": [name], "to": ["b"]}).to_excel(book, sheet_name=name)
    with pytest.warns(UserWarning, match="first sheet, 'May'"):
        assert list(read_graph(tmp_path / "g.xlsx")) == ["May", "b"]


def test_a_square_edge_list_is_no_matrix(read):
    assert edges(read("1 2 3\n2 3 1\n3 1 2\n")) == [(1, 2, 3), (1, 3, 2), (2, 3, 1)]


def test_workbooks(read, tmp_path):
    rows = [["My graph"], [], ["from", "to", "weight"], ["007", "NA", 0.5], ["NA", 7, 2]]
    assert edges(read(workbook(rows), "g.xlsx")) == [("007", "NA", 0.5), ("NA", "7", 2)]
    with pytest.raises(ValueError, match="Line 6 has a name missing"):
        read(workbook([*rows, ["x"]]), "g.xlsx")
    pd.DataFrame([[0, 3], [3, 0]], ["a", "b"], ["a", "b"]).to_excel(tmp_path / "matrix.xlsx")
    assert edges(read_graph(tmp_path / "matrix.xlsx")) == [("a", "b", 3)]


def test_sizes_are_checked_before_a_file_is_expanded(read, monkeypatch):
    with pytest.raises(ValueError, match="at most 5,000,000"):
        read(f"{BANNER} real general\n1000000000 1000000000 1\n1 2 1\n", "g.mtx")
    with pytest.raises(ValueError, match="101 columns"):
        read("1," * 101)
    with pytest.raises(ValueError, match="16384 columns"):
        read(workbook([[1, 2]], XFD1048576=1), "g.xlsx")
    monkeypatch.setattr(_files, "MAX_MEGABYTES", 1)
    with pytest.raises(ValueError, match="at most 1 MB"):
        read(workbook([[1, f"{row}" + "x" * 30_000] for row in range(40)]), "g.xlsx")
