"""Start a real JupyterLab on loopback, with Jupyter's folders private."""

import json
import os
import secrets
import subprocess
import sys
import tempfile
import time
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import psutil

PATIENCE_SECONDS = 120  # long enough for a machine that is busy with other tests
SETTINGS = {
    "@jupyterlab/apputils-extension/notification": {"fetchNews": "false", "checkForUpdates": False},
    "@jupyterlab/notebook-extension/tracker": {"windowingMode": "none"},
}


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
