"""What `.figure()` shows of a graph that is too large to name whole."""

from itertools import combinations

import networkx as nx
import pytest

from graphstep import widgets

PEOPLE = nx.relabel_nodes(nx.barabasi_albert_graph(500, 4, seed=0), lambda n: f"Member {n}")
HUB = max(PEOPLE, key=PEOPLE.degree)


def names(figure):
    return {text.get_text().partition("\n")[0] for text in figure.axes[0].texts}


def nodes_drawn(figure):
    return max(len(dots.get_offsets()) for dots in figure.axes[0].collections)


def test_hubs_and_the_nodes_under_discussion_are_named_and_no_name_covers_another():
    figure = widgets.bfs(PEOPLE, "Member 499").figure(0)
    assert {HUB, "Member 499"} <= names(figure) and len(names(figure)) >= 15
    figure.draw_without_rendering()
    boxes = [text.get_window_extent().padded(-1) for text in figure.axes[0].texts]
    assert not any(one.overlaps(other) for one, other in combinations(boxes, 2))


def test_a_figure_keeps_the_view_and_the_selection():
    picture = widgets.picture(PEOPLE)
    whole = picture.figure()
    close = picture.find("Member 321").figure()
    assert "Member 321" in names(close) - names(whole)
    assert nodes_drawn(close) < nodes_drawn(whole) == 500
    centre = [sum(limits) / 2 for limits in (close.axes[0].get_xlim(), close.axes[0].get_ylim())]
    assert centre == pytest.approx(picture.scene().geometry.positions[321])
    alone = picture.find("Member 321", alone=True).figure()
    assert names(alone) == {"Member 321", *PEOPLE["Member 321"]}


def test_a_figure_is_of_the_step_on_show():
    stepper = widgets.pagerank(nx.karate_club_graph())
    assert stepper.figure().get_suptitle().startswith("Step 45:")
    stepper.seek(3)
    assert stepper.figure().get_suptitle().startswith("Step 3:")


def test_bad_arguments_are_named(tmp_path):
    picture = widgets.picture(PEOPLE)
    with pytest.raises(ValueError, match="no node 'member 1'. Its first nodes are 'Member 0'"):
        picture.find("member 1")
    with pytest.raises(ValueError, match=r"must end in \.html"):
        picture.save(tmp_path / "notes.ipynb")
    assert not list(tmp_path.iterdir())


def test_long_names_keep_what_tells_them_apart():
    pages = [f"https://example.org/wiki/{title}" for title in ("Graph", "Tree", "A" * 30 + "_2")]
    assert names(widgets.picture(nx.path_graph(pages)).figure()) == {
        *["Graph", "Tree", "A" * 12 + "…" + "A" * 7 + "_2"]
    }
