"""A stepper with no kernel behind it: after a restart, on another day, and as a saved page."""

import shutil
from contextlib import suppress

import nbformat
import networkx as nx
import pytest
from playwright.sync_api import expect

from graphstep import widgets
from tests.browser.lab import Lab
from tests.browser.server import serve
from tests.browser.stepper import StepperOnPage
from tests.browser.test_reading import violations
from tests.course import bank

CELLS = [
    "import networkx as nx\nfrom graphstep import widgets\nG = nx.path_graph(['$a$', 'b', '<i>'])",
    "widgets.pagerank(G, step=lambda G, beta, ranks: ranks)",
    "widgets.node2vec_walk(G, 'b')",
]
ADVICE = "Restart Kernel and Run up to Selected Cell"
BROKEN_ICONS = """() => [...document.querySelectorAll(".jupyter-widgets-disconnected")]
    .filter((el) => el.checkVisibility() && getComputedStyle(el, "::before").content !== "none")
    .length"""
HASTY_RUN_ALL = """async (path) => {
    await jupyterapp.restored;
    const panel = await jupyterapp.commands.execute("docmanager:open", { path });
    await panel.context.ready;
    while (!panel.sessionContext.session?.kernel) await new Promise((go) => setTimeout(go, 5));
    await jupyterapp.commands.execute("notebook:run-all-cells");
}"""


def follow_the_advice(lab, cell, confirm=True):
    lab.page.evaluate(f"jupyterapp.shell.currentWidget.content.activeCellIndex = {cell}")
    lab.page.get_by_role("menuitem", name="Kernel").click()
    lab.page.get_by_role("menuitem", name=ADVICE).click()
    if confirm:
        lab.page.get_by_role("button", name="Confirm Kernel Restart").click()


def test_after_a_restart_and_on_a_new_server_there_is_a_picture_and_advice(browser, tmp_path):
    kernel = {"kernelspec": {"name": "python3", "display_name": "Python 3"}}
    cells = list(map(nbformat.v4.new_code_cell, CELLS))
    nbformat.write(nbformat.v4.new_notebook(cells=cells, metadata=kernel), tmp_path / "a.ipynb")
    # Jupyter trusts a saved notebook by a key in this folder.
    same_user = {"JUPYTER_DATA_DIR": str(tmp_path / "data")}
    with serve(tmp_path, env=same_user) as server, Lab(browser, server) as lab:
        lab.open("a.ipynb")
        lab.run_all()
        ranks, _ = lab.stepper(0), lab.stepper(1)
        expect(lab.page.get_by_text(ADVICE).filter(visible=True)).to_have_count(0)
        lab.command("docmanager:save")
        lab.page.evaluate("jupyterapp.shell.currentWidget.sessionContext.restartKernel()")
        expect(lab.page.get_by_text(ADVICE).filter(visible=True)).to_have_count(2)
        assert lab.page.evaluate(BROKEN_ICONS) == 0
        expect(ranks.root.locator(".widget-slider")).to_be_hidden()
        ranks.button("Step forward").click()
        ranks.wait_for_step(2)
        ranks.click_node("b")
        expect(ranks.detail).to_contain_text("Reference 0.")

        advice = lab.page.get_by_text(ADVICE).filter(visible=True)
        follow_the_advice(lab, 2)
        expect(advice).to_have_count(0)
        lab.stepper(1)
        lab.page.evaluate("jupyterapp.shell.currentWidget.sessionContext.shutdown()")
        expect(advice).to_have_count(2)
        lab.stepper(0).click_node("b")
        assert [error for error in lab.errors if "blob:" in error] == []
        follow_the_advice(lab, 2, confirm=False)
        expect(advice).to_have_count(0)

    for env in (same_user, None):
        with serve(tmp_path, env=env) as server, Lab(browser, server) as lab:
            lab.open("a.ipynb")
            notebook = lab.page.locator(".jp-Notebook")
            if env:
                expect(notebook.get_by_text("Error displaying widget")).to_have_count(2)
            expect(notebook.locator(".gs-still img").filter(visible=True)).to_have_count(2)
            expect(notebook.get_by_text(ADVICE).filter(visible=True)).to_have_count(2)
            expect(notebook.get_by_text("Error displaying").filter(visible=True)).to_have_count(0)
            expect(notebook.locator(".gs-still").first).to_contain_text("node $a$: yours is")
            if env:
                follow_the_advice(lab, 2)
                lab.stepper(1).press("ArrowRight")
                lab.stepper(1).wait_for_step(1)
                expect(notebook.locator(".gs-still img").filter(visible=True)).to_have_count(0)


@pytest.mark.parametrize("scheme", ["light", "dark"])
def test_a_saved_page_plays_scrubs_and_hovers_with_no_network(browser, tmp_path, scheme):
    hostile = "</script><img src=x onerror=alert(1)> $css"
    G = nx.relabel_nodes(nx.karate_club_graph(), {33: hostile})
    widgets.pagerank(G, 0.8, lambda G, beta, ranks: ranks).save(tmp_path / "ranks.html")
    with browser.new_context(offline=True, color_scheme=scheme) as context:
        page, requests, errors = context.new_page(), [], []
        page.on("request", lambda request: requests.append(request.url.partition(":")[0]))
        page.on("pageerror", lambda error: errors.append(error))
        page.goto((tmp_path / "ranks.html").as_uri())
        stepper = StepperOnPage(page.locator(".gs-stepper"))
        stepper.wait_for_step(1)
        expect(stepper.canvas).to_have_attribute("data-theme", scheme)
        expect(stepper.verdict).to_contain_text("first differs at step 1")
        stepper.hover_node(0)
        expect(stepper.tip).to_have_text("0: 0.1281")
        stepper.click_node(hostile)
        expect(stepper.detail).to_contain_text(hostile)
        stepper.drag_slider(0)
        stepper.wait_for_step(0)
        first = stepper.picture()
        stepper.root.get_by_label("Playing speed").select_option(label="max")
        stepper.button("Play").click()
        expect(stepper.caption).to_contain_text("step 37 of 37")
        assert stepper.picture() != first
        assert violations(page, page.locator("html")) == []
        assert set(requests) <= {"file", "blob"} and not errors and not page.locator("img").count()


def steppers_missing_after_a_hasty_run_all(browser, folder, rounds):
    """Each round opens tutorial 2 in a new tab, and runs it without waiting for its kernel."""
    tutorial = bank.ROOT / "release/tutorials/2_pytorch_geometric.ipynb"
    with serve(folder) as server:
        for number in range(rounds):
            name = shutil.copy(tutorial, folder / f"{number}.ipynb").name
            with Lab(browser, server) as lab:
                lab.goto(f"lab/workspaces/round-{number}")
                lab.page.wait_for_function("window.jupyterapp")
                lab.page.evaluate(HASTY_RUN_ALL, name)
                stills = sum("gs-still" in str(output.get("data")) for output in lab.outputs())
                assert stills >= 2
                drawn = lab.page.locator(".gs-canvas[data-step]")
                with suppress(AssertionError):
                    expect(drawn).to_have_count(stills)
                yield stills - drawn.count()
                lab.page.evaluate("jupyterapp.shell.currentWidget.sessionContext.shutdown()")


def test_every_stepper_draws_when_run_all_follows_at_once_on_opening(browser, tmp_path):
    assert list(steppers_missing_after_a_hasty_run_all(browser, tmp_path, 1)) == [0]
