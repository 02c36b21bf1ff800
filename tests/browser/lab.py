"""Drive JupyterLab in one browser tab.

with chromium() as browser, serve(folder) as server, Lab(browser, server) as lab:
    lab.run("from graphstep import widgets, datasets", "widgets.pagerank(datasets.karate())")
    lab.stepper().press("ArrowRight")
"""

import itertools
import re
from urllib.parse import urlsplit

import nbformat
from playwright.sync_api import expect

from tests.browser.server import PATIENCE_SECONDS
from tests.browser.stepper import StepperOnPage

expect.set_options(timeout=PATIENCE_SECONDS * 1000)


class Lab:
    """One browser tab. Requests to anywhere but the server are blocked and put in `outside`."""

    def __init__(self, browser, server, *, width=1280, height=1000, scale=1):
        self.server = server
        self.outside = []
        self.errors = []  # uncaught JavaScript errors
        self._scratch = (f"scratch-{number}.ipynb" for number in itertools.count())
        self.context = browser.new_context(
            viewport={"width": width, "height": height}, device_scale_factor=scale
        )
        self.context.set_default_timeout(PATIENCE_SECONDS * 1000)
        elsewhere = re.compile(rf"^(https?|wss?)://(?!{re.escape(urlsplit(server.url).netloc)}/)")
        self.context.route(elsewhere, self._block)
        self.context.route_web_socket(elsewhere, lambda socket: self.outside.append(socket.url))
        self.page = self.context.new_page()
        self.page.on("pageerror", lambda error: self.errors.append(error.stack))

    def __enter__(self):
        return self

    def __exit__(self, *_):
        self.context.close()

    def _block(self, route):
        self.outside.append(route.request.url)
        route.abort()

    def goto(self, path="lab"):
        """Load a page of the server, such as "lab" or "formgrader"."""
        self.page.goto(f"{self.server.url}{path}?token={self.server.token}")

    def command(self, name, **arguments):
        """Run a JupyterLab command, such as "docmanager:save", and wait for it."""
        script = "async ([name, args]) => { await jupyterapp.commands.execute(name, args); }"
        self.page.evaluate(script, [name, arguments])

    def open(self, path):
        """Open a notebook, by its path under the server's root, and wait for its kernel."""
        if "/lab" not in self.page.url:
            self.goto()
        self.page.wait_for_function("window.jupyterapp")
        self.page.evaluate("async () => { await jupyterapp.restored; }")
        self.page.evaluate("jupyterapp.shell.collapseLeft()")
        self.command("docmanager:open", path=str(path))
        self.page.wait_for_function(
            """(path) => jupyterapp.shell.currentWidget?.context?.path === path
                && jupyterapp.shell.currentWidget.sessionContext.kernelDisplayStatus === "idle"
            """,
            arg=str(path),
        )

    def run_all(self):
        self.command("notebook:run-all-cells")

    def run(self, *cells):
        """Replace the cells of a scratch notebook and run them. Its kernel lives on."""
        current = self.page.evaluate("window.jupyterapp?.shell.currentWidget?.context?.path")
        if not (current or "").startswith("scratch-"):
            name = next(name for name in self._scratch if not (self.server.root / name).exists())
            kernel = {"name": "python3", "display_name": "Python 3"}
            notebook = nbformat.v4.new_notebook(metadata={"kernelspec": kernel})
            nbformat.write(notebook, self.server.root / name)
            self.open(name)
        self.page.evaluate(
            """(sources) => {
                const notebook = jupyterapp.shell.currentWidget.model.sharedModel;
                const old = notebook.cells.length;
                notebook.insertCells(old, sources.map((source) => ({ cell_type: "code", source })));
                notebook.deleteCellRange(0, old);
            }""",
            cells,
        )
        self.run_all()
        errors = [out for out in self.outputs() if out["output_type"] == "error"]
        assert not errors, "\n".join(errors[0]["traceback"])

    def run_cell(self, index):
        self.page.evaluate(f"jupyterapp.shell.currentWidget.content.activeCellIndex = {index}")
        self.command("notebook:run-cell")

    def evaluate(self, expression):
        """The value of a Python expression in the notebook's kernel, by way of JSON."""
        reply = self.page.evaluate(
            """async (expression) => {
                const kernel = jupyterapp.shell.currentWidget.sessionContext.session.kernel;
                const request = { code: "", silent: true, user_expressions: { expression } };
                const reply = await kernel.requestExecute(request).done;
                return reply.content.user_expressions.expression;
            }""",
            f"__import__('IPython').display.JSON([({expression})])",
        )
        assert reply["status"] == "ok", reply
        return reply["data"]["application/json"][0]

    def outputs(self):
        """Every output of the current notebook, as it would be saved."""
        cells = self.page.evaluate("jupyterapp.shell.currentWidget.model.toJSON().cells")
        return [output for cell in cells for output in cell.get("outputs", [])]

    def theme(self, name):
        """Switch to "Light" or "Dark"."""
        self.command("apputils:change-theme", theme=f"JupyterLab {name}")
        expect(self.page.locator("body")).to_have_attribute(
            "data-jp-theme-name", f"JupyterLab {name}"
        )
        expect(self.page.locator("#jupyterlab-splash")).to_have_count(0)

    def stepper(self, index=0):
        """A stepper of the current notebook, once it is on screen and drawn."""
        root = self.page.locator(".jp-NotebookPanel:visible .gs-stepper").nth(index)
        root.scroll_into_view_if_needed()
        expect(root.locator(".gs-canvas[data-panels]")).to_be_visible()
        return StepperOnPage(root)
