"""`graphstep start`, as a student meets it."""

import json
import sys

from playwright.sync_api import expect

from tests.browser.lab import Lab, serve


def test_start_opens_a_front_page_that_works(browser, tmp_path):
    # A kernel left by some other install, which Jupyter would otherwise prefer.
    stale = tmp_path / "data/kernels/python3/kernel.json"
    stale.parent.mkdir(parents=True)
    stale.write_text(json.dumps({"argv": ["gone"], "display_name": "Stale", "language": "python"}))
    env = {"JUPYTER_PATH": str(tmp_path / "data")}
    command = [sys.executable, "-m", "graphstep", "start", "--no-browser"]

    with serve(tmp_path, command=command, env=env) as server, Lab(browser, server) as lab:
        page = lab.page
        assert server.root == tmp_path / "my-course"
        lab.goto("")
        expect(page.get_by_role("heading", name="The path through the course")).to_be_visible()
        lab.open("START_HERE.ipynb")
        assert lab.evaluate("__import__('sys').prefix") == sys.prefix
        plugins = page.evaluate(
            "jupyterapp.listPlugins().filter((p) => jupyterapp.isPluginActivated(p))"
        )
        assert "@jupyterlab/notebook-extension:tracker" in plugins
        assert [name for name in plugins if "nbgrader" in name or "announcements" in name] == []

        page.evaluate(
            "(cell) => { jupyterapp.shell.currentWidget.model.sharedModel.insertCell(4, cell); }",
            {"cell_type": "code", "source": "graphstep.submit('colab1')"},
        )
        lab.run_all()
        printed = page.locator(".jp-OutputArea").filter(has_text="○ not written")
        expect(printed).to_contain_text("Packed colab1.ipynb into colab1.zip")
        assert (server.root / "colab1.zip").is_file()
        lab.stepper().press("ArrowRight")
        lab.stepper().wait_for_step(1)

        page.locator(".jp-OutputArea").get_by_role("link", name="tutorials/1_networkx").click()
        expect(page.get_by_role("heading", name="Tutorial 1")).to_be_visible()
        expect(page.locator(".jp-Dialog")).to_have_count(0)
        assert lab.outside == []
        assert "[E " not in server.log.read_text()
