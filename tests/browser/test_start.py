"""`graphstep start`, as a student meets it."""

import json
import shutil
import sys

from playwright.sync_api import expect

from graphstep.student import _release
from tests.browser.lab import Lab
from tests.browser.server import serve
from tests.graphgrade.helpers import read, write
from tests.graphstep.student.helpers import graphstep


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


def test_the_terminal_finds_the_command_and_packs_the_open_course(browser, tmp_path):
    graphstep("init", tmp_path / "my-course")
    # A login shell may reset PATH, as Debian's does. `serve` sends the server's output to a file.
    (tmp_path / ".profile").write_text("PATH=/usr/bin:/bin\n")
    env = {"HOME": str(tmp_path), "SHELL": "/bin/sh"}
    command = [sys.executable, "-m", "graphstep", "start", "this term", "--no-browser"]

    with serve(tmp_path, command=command, env=env) as server, Lab(browser, server) as lab:
        lab.open("START_HERE.ipynb")
        lab.command("terminal:create-new")  # File → New → Terminal
        lab.page.wait_for_function(
            """() => {
                const session = jupyterapp.shell.currentWidget.content.session;
                if (session?.connectionStatus !== "connected") return false;
                window.printed = "";
                session.messageReceived.connect((_, message) => { printed += message.content; });
                return true;
            }"""
        )
        lab.page.locator(".jp-Terminal .xterm-screen").click()
        lab.page.keyboard.type("graphstep submit colab1; echo status $?\n")
        lab.page.wait_for_function(r"/status \d/.test(printed)")
        assert "status 0" in lab.page.evaluate("printed")
    assert list(tmp_path.rglob("*.zip")) == [tmp_path / "this term/colab1.zip"]


def test_a_correction_that_an_open_notebook_overwrites_is_made_again(
    browser, tmp_path, monkeypatch
):
    name, course = "colab1/colab1.ipynb", tmp_path / "my-course"
    command = [sys.executable, "-m", "graphstep", "start", "--no-browser"]
    monkeypatch.setattr(
        _release, "RELEASE", shutil.copytree(_release.RELEASE, tmp_path / "release")
    )
    corrected = read(_release.RELEASE / name)
    corrected.cells[0].source += "\n\nThis is corrected."
    write(_release.RELEASE / name, corrected)

    with serve(tmp_path, command=command) as server, Lab(browser, server) as lab:
        lab.open(name)
        stamp = read(course / name).metadata.graphstep
        graphstep("init", course)
        assert read(course / name).metadata.graphstep != stamp
        lab.page.evaluate(
            """(cell) => {
                jupyterapp.shell.currentWidget.model.sharedModel.insertCell(1, cell);
                window.saved = jupyterapp.commands.execute("docmanager:save");
            }""",
            {"cell_type": "code", "source": "mine = 1"},
        )
        lab.page.get_by_role("button", name="Overwrite").click()
        lab.page.evaluate("async () => { await saved; }")
    assert read(course / name).metadata.graphstep == stamp
    assert "your work carried over" in graphstep("init", course)
    opening = [cell.source for cell in read(course / name).cells[:2]]
    assert opening == [corrected.cells[0].source, "mine = 1"]
