import networkx as nx
import pytest

from graphstep import datasets, widgets


def test_a_picture_colours_by_label():
    picture = widgets.picture(nx.DiGraph([("a", "b"), ("a", "c")]), {"a": "y", "b": "x"})
    assert picture.values() == {"a": 1, "b": 0, "c": -1}
    assert [name for name, _ in picture.canvas.scene["legend"]["keys"]] == ["x", "y", "no label"]
    picture.canvas.selected = 0
    assert picture.canvas.detail["rows"] == [("label", "", "y"), ("degree", "", "2")]


def test_a_picture_needs_no_labels_and_has_a_still():
    picture = widgets.picture(datasets.karate())
    assert picture.canvas.scene["legend"]["keys"] == []
    assert picture.figure().get_suptitle() == "34 nodes and 78 edges."


def test_a_label_for_a_stranger_is_refused():
    with pytest.raises(ValueError, match="99"):
        widgets.picture(nx.path_graph(3), {99: "x"})


def test_with_no_labels_a_larger_graph_is_coloured_by_communities_named_after_their_hubs():
    G = nx.les_miserables_graph()
    picture = widgets.picture(G)
    shade = dict(zip(G, picture.entry(0).frame.shade, strict=True))
    names = picture.canvas.scene["legend"]["names"]
    assert names[shade["Napoleon"]] == "Myriel" and names[shade["Zephine"]] == "Fantine"
    assert set(picture.values().values()) == {-1}
