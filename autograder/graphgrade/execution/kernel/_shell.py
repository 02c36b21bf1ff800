"""IPython's shell, wired to a list of outputs where ipykernel has a front end."""

import builtins
import getpass
import re
import subprocess
import sys
import traceback
from typing import Any, NoReturn

from IPython.core.displayhook import DisplayHook
from IPython.core.displaypub import DisplayPublisher
from IPython.core.error import StdinNotImplementedError, UsageError
from IPython.core.interactiveshell import InteractiveShell
from traitlets.config import Config

from graphgrade.execution.kernel._evidence import OS_LIMITS
from graphgrade.execution.kernel._outputs import Outputs

INSTALLER = re.compile(
    r"\b(pip[\d.]*|conda|mamba|micromamba|uv|apt|apt-get)['\"]?\s+(-\S+\s+)*"
    r"(install|uninstall|add|remove|update|upgrade)\b"
)
OWN_FRAMES = re.compile(r"graphgrade.execution|IPython.core.interactiveshell")
# A line that worked on the student's own machine, such as `from google.colab import drive`.
NOT_HERE = (ImportError, OSError, UsageError)

outputs = Outputs()


class Publisher(DisplayPublisher):
    """Where `display` sends its objects."""

    def publish(self, data: Any, metadata: Any = None, *_: Any, **options: Any) -> None:
        display_id = (options.get("transient") or {}).get("display_id")
        if options.get("update"):
            outputs.update(str(display_id), data)
        else:
            outputs.show("display_data", data, metadata, display_id)

    def clear_output(self, wait: bool = False) -> None:
        if wait:
            outputs.clear_before_next = True
        else:
            outputs.clear()


class LastValue(DisplayHook):
    """Where a cell's last expression goes."""

    def write_output_prompt(self) -> None:
        pass

    def write_format_data(self, format_dict: Any, md_dict: Any = None) -> None:
        outputs.show("execute_result", format_dict, md_dict)


class Shell(InteractiveShell):
    """A shell that remembers every error it was asked to show, swallowed ones too."""

    errors: list[BaseException]
    tried_to_install = False
    went_on = False

    async def run_code(self, *arguments: Any, **options: Any) -> bool:
        """Run one statement, and say whether the cell should stop."""
        self.went_on = bool(self.errors) and isinstance(self.errors[0], NOT_HERE)
        if not await super().run_code(*arguments, **options):
            return False
        first, last = (self.errors[0], self.errors[-1]) if self.errors else (None, None)
        is_local = isinstance(first, NOT_HERE) and isinstance(last, (*NOT_HERE, NameError))
        return not is_local or getattr(last, "errno", None) in OS_LIMITS

    def showtraceback(self, exc_tuple: Any = None, *_: Any, **__: Any) -> None:
        error = (exc_tuple or sys.exc_info())[1]
        if error is None:
            return
        self.errors.append(error)
        # Python's own format: IPython's takes longer than most notebooks do.
        try:
            render = getattr(error, "_render_traceback_", None)
            lines = [str(line) for line in render()] if render else _plain_traceback(error)
            outputs.error(type(error).__name__, str(error), lines)
        except Exception:
            outputs.error(type(error).__name__, "", [type(error).__name__])

    def showsyntaxerror(self, *_: Any, **__: Any) -> None:
        self.showtraceback()

    showindentationerror = showsyntaxerror

    def _format_exception_for_storage(self, exception: Any, *_: Any, **__: Any) -> dict[str, Any]:
        """IPython would format each traceback a second time, for its history."""
        return {"ename": type(exception).__name__, "evalue": "", "traceback": []}

    def system(self, cmd: str) -> None:
        """Run `!command`, unless it installs software."""
        command = self.var_expand(cmd, depth=1)
        if INSTALLER.search(command):
            self.tried_to_install = True
            print("Skipped: nothing can be installed while a notebook is marked.", file=sys.stderr)
            return
        with subprocess.Popen(
            command, shell=True, stdout=subprocess.PIPE, stderr=subprocess.STDOUT, errors="replace"
        ) as process:
            assert process.stdout
            try:
                while text := process.stdout.readline(65536):
                    sys.stdout.write(text)
            except KeyboardInterrupt:
                process.kill()
                raise
        self.user_ns["_exit_code"] = process.returncode

    def enable_gui(self, gui: Any = None) -> None:
        """There is no window, so no event loop to start."""

    def enable_matplotlib(self, gui: Any = None) -> Any:
        return super().enable_matplotlib("inline")

    def ask_exit(self) -> NoReturn:
        raise SystemExit


def _plain_traceback(error: BaseException) -> list[str]:
    report = traceback.TracebackException.from_exception(error, limit=-20)
    report.stack[:] = [frame for frame in report.stack if not OWN_FRAMES.search(frame.filename)]
    return "".join(report.format()).splitlines()


def _no_keyboard(*_: Any, **__: Any) -> NoReturn:
    raise StdinNotImplementedError("Nobody is at the keyboard while a notebook is marked.")


def make_shell() -> Shell:
    """Create this process's shell. It starts no thread, so the process can still fork."""
    config = Config({"HistoryManager": {"enabled": False, "hist_file": ":memory:"}})
    shell = Shell.instance(
        config=config,
        displayhook_class=LastValue,
        display_pub_class=Publisher,
        separate_out="",
        separate_out2="",
    )
    shell.errors = []
    builtins.input = getpass.getpass = _no_keyboard
    return shell
