"""A real JupyterLab on loopback, driven through headless Chromium.

with chromium() as browser, serve(folder) as server, Lab(browser, server) as lab:
    lab.run("from graphstep import widgets, datasets", "widgets.pagerank(datasets.karate())")
    lab.stepper().press("ArrowRight")
"""

import itertools
import json
import os
import re
import secrets
import shutil
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path
from urllib.parse import urlsplit

import nbformat
import psutil
from playwright.sync_api import expect, sync_playwright

PATIENCE_SECONDS = 120  # long enough for a machine that is busy with other tests
NO_CHROMIUM = (
    "Chromium was not found. Install it (sudo apt-get install chromium), "
    "or set GRAPHSTEP_CHROMIUM to its path."
)
SETTINGS = {
    "@jupyterlab/apputils-extension/notification": {"fetchNews": "false", "checkForUpdates": False},
    "@jupyterlab/notebook-extension/tracker": {"windowingMode": "none"},
}

expect.set_options(timeout=PATIENCE_SECONDS * 1000)


def find_chromium():
    if setting := os.environ.get("GRAPHSTEP_CHROMIUM"):
        return shutil.which(setting)
    names = ("chromium", "chromium-browser", "google-chrome", "chrome")
    return next(filter(None, map(shutil.which, names)), None)


@contextmanager
def chromium():
    if not find_chromium():
        raise RuntimeError(NO_CHROMIUM)
    with sync_playwright() as playwright:
        browser = playwright.chromium.launch(executable_path=find_chromium())
        yield browser
        browser.close()


@dataclass
class Server:
    root: Path
    url: str
    token: str
    log: Path


@contextmanager
def serve(root, *, command=None, env=None):
    """Run `command` (plain JupyterLab by default) in `root`, with Jupyter's folders private.

    The port, token and so on are set by a config file, so any command that starts a server will do.
    """
    with tempfile.TemporaryDirectory(prefix="lab-", ignore_cleanup_errors=True) as folder:
        home, token = Path(folder), secrets.token_hex()
        environment = {**os.environ, **_private_folders(home, token), **(env or {})}
        log = home / "server.log"
        with log.open("w") as output:
            process = psutil.Popen(
                command or [sys.executable, "-m", "jupyterlab"],
                cwd=root,
                env=environment,
                stdin=subprocess.DEVNULL,
                stdout=output,
                stderr=output,
            )
        try:
            runtime = Path(environment["JUPYTER_RUNTIME_DIR"])
            info = _wait_for_server(process, runtime, log)
            yield Server(Path(info["root_dir"]), info["url"], info["token"], log)
        finally:
            family = [process]
            with suppress(psutil.NoSuchProcess):
                family += process.children(recursive=True)
            for member in family:
                with suppress(psutil.NoSuchProcess):
                    member.kill()
            process.wait()


def _private_folders(home, token):
    config = {
        "ServerApp": {"ip": "127.0.0.1", "port": 0, "open_browser": False, "allow_root": True},
        "IdentityProvider": {"token": token},
        "LabApp": {
            "open_browser": False,
            "expose_app_in_browser": True,
            "news_url": None,
            "extension_manager": "readonly",
            "check_for_updates_class": "jupyterlab.NeverCheckForUpdate",
        },
    }
    files = {f"settings/{name}.jupyterlab-settings": value for name, value in SETTINGS.items()}
    for name, content in {**files, "config/jupyter_server_config.json": config}.items():
        (home / name).parent.mkdir(parents=True, exist_ok=True)
        (home / name).write_text(json.dumps(content))
    return {
        "JUPYTER_CONFIG_DIR": str(home / "config"),
        "JUPYTER_DATA_DIR": str(home / "data"),
        "JUPYTER_RUNTIME_DIR": str(home / "runtime"),
        "JUPYTERLAB_SETTINGS_DIR": str(home / "settings"),
        "JUPYTERLAB_WORKSPACES_DIR": str(home / "workspaces"),
        "IPYTHONDIR": str(home / "ipython"),
        "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
    }


def _wait_for_server(process, runtime, log):
    deadline = time.monotonic() + PATIENCE_SECONDS
    while process.poll() is None and time.monotonic() < deadline:
        for path in runtime.glob("jpserver-*.json"):
            with suppress(json.JSONDecodeError):
                return json.loads(path.read_text())
        time.sleep(0.1)
    raise RuntimeError(f"JupyterLab did not start:\n{log.read_text()}")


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


class StepperOnPage:
    """What a person can see of a stepper, and do to it."""

    def __init__(self, root):
        self.root = root
        self.canvas = root.locator(".gs-canvas")
        self.panels = root.locator(".gs-graph")
        self.slider = root.locator(".gs-player .noUi-handle")
        self.verdict, self.caption, self.closing, self.legend, self.detail, self.tip = (
            root.locator(f".gs-{part}")
            for part in ("verdict", "caption", "closing", "legend", "detail", "tip")
        )

    @property
    def step(self):
        return int(self.canvas.get_attribute("data-step"))

    def wait_for_step(self, step):
        expect(self.canvas).to_have_attribute("data-step", str(step))

    def press(self, key):
        self.canvas.press(key)

    def button(self, name):
        """A button, by its text or the start of its tooltip."""
        titled = self.root.locator(f"button[title^='{name}']")
        return self.root.get_by_role("button", name=name).or_(titled).first

    def locate(self, node, panel=0):
        return self.panels.nth(panel).evaluate("(canvas, name) => canvas.locate(name)", str(node))

    def click_node(self, node, panel=0):
        self.panels.nth(panel).click(position=self.locate(node, panel))

    def hover_node(self, node, panel=0):
        self.panels.nth(panel).hover(position=self.locate(node, panel))

    def drag_slider(self, share, label=None):
        """Drag the player's slider, or the one with this label, a share of the way along."""
        sliders = self.root.locator(".widget-slider")
        slider = sliders.filter(has_text=label) if label else sliders.first
        slider.locator(".noUi-handle").hover()
        track, mouse = slider.locator(".noUi-base").bounding_box(), self.root.page.mouse
        mouse.down()
        mouse.move(track["x"] + share * track["width"], track["y"], steps=2)
        mouse.up()

    def picture(self, panel=0):
        """A panel's pixels once they have stopped moving, for comparing with other pictures."""
        return self.panels.nth(panel).evaluate(
            """async (canvas) => {
                let last;
                while (last !== canvas.toDataURL()) {
                    last = canvas.clientWidth && canvas.toDataURL();
                    await new Promise((go) => setTimeout(() => requestAnimationFrame(go), 150));
                }
                return last;
            }"""
        )

    def screenshot(self, path):
        if self.panels.first.is_visible():
            self.picture()
        self.root.screenshot(path=path)
