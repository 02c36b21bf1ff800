import csv
import gzip
import io

import networkx as nx
import pytest
from hypothesis import given
from hypothesis import strategies as st

from graphstep.datasets import read_graph
from graphstep.datasets.reader import _files

pytestmark = pytest.mark.filterwarnings("error")

PLAIN = {("007", "NA"): None, ("NA", "7"): None}
WEIGHTED = {("007", "NA"): 0.5, ("NA", "7"): 2.0}


def weights(graph):
    return {(u, v): weight for u, v, weight in graph.edges(data="weight")}


@pytest.mark.parametrize(
    "text",
    [
        "007,NA\nNA,7",
        "007\tNA\r\nNA\t7\r\n",
        "007 NA\rNA 7\r",
        "  007   NA \nNA\t7\n",
        "007, NA\nNA, 7\n",
        "007,\tNA\nNA,\t7\n",
        "007|NA\nNA|7\n",
        '\ufeff"Source";"Target"\n"007";"NA"\n;\n"NA";"7"\n',
        "sep=;\nfrom;to\n007;NA\nNA;7\n",
        "My graph,,\n,,\nsource,target,\n007,NA,\nNA,7,\n,,\n",
        "Who cites whom, by year, so far\nFrom Node,To Node\n007,NA\nNA,7\n",
        ",source,target\n0,007,NA\n1,NA,7\n",
        ",007,NA\n,NA,7\n",
        "target,source\nNA,007\n7,NA\n",
        "source,target\n007,NA\nsource,target\nNA,7\n",
        "# Directed graph\n# FromNodeId\tToNodeId\n007\tNA\n% half way\nNA\t7\n",
        "#source,target\n007,NA  # the first\nNA,7\n",
        "node1,node2,weight\n007,NA,\nNA,7,\n",
        'source,target,note\n007,NA,"two\nlines"\nNA,7,\n',
        "007 NA {}\nNA 7 {}\n",
    ],
)
def test_edge_lists_as_people_save_them(read, text):
    assert weights(read(text, directed=True)) == PLAIN


@pytest.mark.parametrize(
    "text",
    [
        "007,NA,0.5\nNA,7,2\n",
        "007 NA 5e-1\nNA 7 2\n",
        "007;NA;0,5\nNA;7;2,0\n",
        "007\tNA\t0,5\nNA\t7\t2,0\n",
        'source,target,weight\n007,NA,"0,5"\nNA,7,2\n',
        "WEIGHT,SRC,DST\n.5,007,NA\n2,NA,7\n",
        "caller,callee,weight\n007,NA,0.5\nNA,7,2\n",
        "# source, target, year, weight\n007,NA,1999,0.5\nNA,7,2001,2\n",
        "007 NA {'weight': 0.5, 'kind': 'a, b'}\nNA 7 {'weight': 2}\n",
    ],
)
def test_weights_as_people_save_them(read, text):
    assert weights(read(text, directed=True)) == WEIGHTED


@pytest.mark.parametrize(
    ("text", "nodes"),
    [
        ("1,2\n2,-3\n", [1, 2, -3]),
        ("1,2.0\n2,3.0\n", [1, 2, 3]),
        ("1,2\n2,03\n", ["1", "2", "03"]),
        ("left,right\n1,2\n", [1, 2]),
        ("u,v\nv,w\n", ["u", "v", "w"]),
        ("a,b\nu,v\nv,a\n", ["a", "b", "u", "v"]),
        ("node1,node2\nnode3,node4\n", ["node1", "node2", "node3", "node4"]),
        ("null,nan\nnan,True\n", ["null", "nan", "True"]),
        ("New York,Los Angeles\nNew York,Room # 4\n", ["New York", "Los Angeles", "Room # 4"]),
        ('"Smith, Jr." 서울\n서울 C#\n', ["Smith, Jr.", "서울", "C#"]),
        ("Smith, Jr.\tA, B\nA, B\tC\n", ["Smith, Jr.", "A, B", "C"]),
    ],
)
def test_names(read, text, nodes):
    assert list(read(text)) == nodes


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16-le"])
def test_a_byte_order_mark_is_no_part_of_the_first_name(read, encoding):
    saved = "\ufeff1,2\n2,1\n".encode(encoding.removesuffix("-sig"))
    assert list(read(saved, encoding=encoding, directed=True)) == [1, 2]


def test_other_columns_become_attributes(read):
    graph = read("Source,Target,Type,Label,Weight\na,b,Directed,007,3\n")
    assert graph.is_directed()
    assert graph.edges["a", "b"] == {"Type": "Directed", "Label": "007", "weight": 3}


@pytest.mark.parametrize(
    ("text", "message", "option", "expected"),
    [
        ("x,y\na,b\n", "Line 1.*header=True", {"header": True}, {("a", "b"): None}),
        ("x,y\na,b\n", "header=False", {"header": False}, {("x", "y"): None, ("a", "b"): None}),
        ("a,b\n#c,a\n", "Line 2.*comments=", {"comments": "#"}, {("a", "b"): None}),
        ("#a,#b\n", "Line 1.*comments=", {"comments": ""}, {("#a", "#b"): None}),
        ("a;b;1,500\n", "line 1.*decimal=", {"decimal": ","}, {("a", "b"): 1.5}),
        ("a;b;1,500\n", "1500 or 1.5", {"decimal": "."}, {("a", "b"): 1500}),
        ("a, b;c, d\n", "separator=", {"separator": ";"}, {("a, b", "c, d"): None}),
        ("a b 0,5\n", "separator=", {"separator": " "}, {("a", "b"): 0.5}),
        ("1 2 3 4\n", "columns=", {"columns": (0, 1), "weight": 3}, {(1, 2): 4}),
        ("n,x,y\n1,a,b\n", "columns=", {"columns": ("x", "y")}, {("a", "b"): None}),
        ("a,b,likes\n", "Line 1.*weight=False", {"weight": False}, {("a", "b"): None}),
        ("a,b,1\nb,a,2\n", r"line 2.*line 1", {"repeated": "sum"}, {("a", "b"): 3}),
        ("a,b,1\nb,a,2\n", "repeated=", {"repeated": "first"}, {("a", "b"): 1}),
        ("a,b,1\nb,a,2\n", "directed=True", {"directed": True}, {("a", "b"): 1, ("b", "a"): 2}),
        (b"a,caf\xe9\n", "Line 1.*encoding=", {"encoding": "cp1252"}, {("a", "café"): None}),
        ("a\tb".encode("utf-16"), "encoding=", {"encoding": "utf-16"}, {("a", "b"): None}),
    ],
)
def test_an_ambiguity_names_the_option_that_settles_it(read, text, message, option, expected):
    with pytest.raises(ValueError, match=message):
        read(text)
    assert weights(read(text, **option)) == expected


@pytest.mark.parametrize(
    ("text", "name", "message"),
    [
        ("", "g.csv", "g.csv: It holds no edges"),
        ("source,target\n", "g.csv", "no edges"),
        ("a\nb\n", "g.csv", "Line 1 has one name"),
        ("a,b\n\n# note\nb\nb,c\n", "g.csv", "Line 4 has a name missing"),
        ("a,\na,b\nb,c\n", "g.csv", "Line 1 has a name missing"),
        ("a,b\nb,c\nc,d,e\n", "g.csv", "Line 3 has 3 columns"),
        ("a,b,1\nb,c\nc,d,1\n", "g.csv", "Line 2 has no weight"),
        ("a,b,1\nb,c,nan\n", "g.csv", "Line 2 has 'nan'"),
        ('a,b\n"b,c\nc,d\n', "g.csv", "Line 2.*quote"),
        ('a,b\n"b,c\nc",a\n', "g.csv", "Line 2.*quote"),
        ('from,to,note\na,b,"x\ny"\nb,,z\n', "g.csv", "Line 4"),
        ("a,b\n", "g.csv.gz", "unzipped"),
        ("PK", "g.xlsx", "Save it as CSV"),
        ("<graphml>\n<graph>\n</graphml>", "g.graphml", "GraphML.*line 3"),
        ("graph [\nnode [ id 1 ]\n? ]", "g.gml", "GML.*line 3"),
        ("graph [ node [ id 1 ] edge [ source 1 target 2 ] ]", "g.gml", "undefined target 2"),
    ],
)
def test_a_broken_file_is_refused_with_its_cause(read, text, name, message):
    with pytest.raises(ValueError, match=message):
        read(text, name)


def test_repeated_edges_are_never_merged_in_silence(read):
    text = "a,b\nb,c\nb,a\n"
    with pytest.warns(UserWarning, match=r"1 in all: b - a \(line 3\) repeats a - b \(line 1\)"):
        assert read(text).number_of_edges() == 2
    assert read(text, repeated="keep").number_of_edges() == 3
    assert weights(read(text, repeated="sum")) == {("a", "b"): 2, ("b", "c"): 1}


@pytest.mark.parametrize(
    ("text", "warning", "nodes"),
    [
        ("x,y\nsource,target\na,b\n", "Line 1 is above the header", ["a", "b"]),
        ("My graph,\n,\n1,2\n", "above line 3 was taken for a title", [1, 2]),
        ("a,cy\nCY,a\n", "'cy' and 'CY'", ["a", "cy", "CY"]),
    ],
)
def test_a_doubtful_reading_is_pointed_out(read, text, warning, nodes):
    with pytest.warns(UserWarning, match=warning):
        assert list(read(text)) == nodes


@pytest.mark.parametrize("name", ["g.graphml", "g.gml", "g.graphml.gz", "g.edgelist"])
def test_what_networkx_writes(tmp_path, name):
    karate = nx.karate_club_graph()
    kind = name.split(".")[1]
    getattr(nx, f"write_{kind}")(karate, tmp_path / name)
    graph = read_graph(tmp_path / name)
    assert type(graph) is nx.Graph
    assert nx.utils.edges_equal(graph.edges(data="weight"), karate.edges(data="weight"))
    assert kind == "edgelist" or dict(graph.nodes) == dict(karate.nodes)


def test_gml_without_labels_and_with_an_undeclared_repeat(read):
    text = "graph\n[ directed 1 node [ id 1 ] node [ id 2 ]" + " edge [ source 2 target 1 ]" * 2
    with pytest.warns(UserWarning, match="Repeated edges"):
        graph = read(text + "]", "g.gml")
    assert graph.is_directed()
    assert list(graph.edges) == [(2, 1)]


def test_graphml_edges_that_networkx_would_drop(read):
    graph = '<graph edgedefault="undirected"><edge source="a" target="b"/></graph>'
    with pytest.raises(ValueError, match="lists 2 edges, but only 1"):
        read(f'<graphml xmlns="http://graphml.graphdrawing.org/xmlns">{graph * 2}</graphml>')


def test_limits(read, monkeypatch):
    monkeypatch.setattr(_files, "MAX_LINES", 2)
    with pytest.raises(ValueError, match="at most 2 lines"):
        read("1,2\n" * 3)
    monkeypatch.setattr(_files, "MAX_MEGABYTES", 1)
    with pytest.raises(ValueError, match="at most 1 MB"):
        read(gzip.compress(b"1" * 2_000_000), "g.txt.gz")


names = st.sampled_from(["007", "NA", "1e3", "null"]) | st.text(
    "aZ09 ,;|'\".-é서", min_size=1, max_size=6
).filter(lambda name: name == name.strip() and name.strip("-.09"))


@given(
    edges=st.dictionaries(
        st.tuples(names, names), st.floats(allow_nan=False, allow_infinity=False), min_size=1
    ),
    separator=st.sampled_from(",;\t| "),
    newline=st.sampled_from(["\n", "\r\n"]),
    quoting=st.sampled_from([csv.QUOTE_MINIMAL, csv.QUOTE_ALL]),
)
def test_a_saved_graph_is_read_back_exactly(tmp_path_factory, edges, separator, newline, quoting):
    text = io.StringIO()
    writer = csv.writer(text, delimiter=separator, lineterminator=newline, quoting=quoting)
    writer.writerows([("source", "target", "weight"), *((*ends, w) for ends, w in edges.items())])
    path = tmp_path_factory.getbasetemp() / "round-trip.csv"
    path.write_bytes(text.getvalue().encode())
    assert weights(read_graph(path, directed=True)) == edges


@given(st.lists(st.tuples(st.integers(0, 6), st.integers(0, 6)), min_size=1), st.booleans())
def test_the_graph_is_the_one_networkx_builds(tmp_path_factory, edges, directed):
    path = tmp_path_factory.getbasetemp() / "numbers.txt"
    path.write_text("".join(f"{u} {v}\n" for u, v in edges))
    graph = read_graph(path, directed=directed, repeated="first")
    expected = nx.DiGraph(edges) if directed else nx.Graph(edges)
    for each in graph, expected:
        each.edges[edges[0]]["seen from both ends"] = True
    assert repr(graph.adj) == repr(expected.adj)
    assert not directed or repr(graph.pred) == repr(expected.pred)
