"""The kernel replaces two private names, for which there is no public switch."""

import random
import secrets

from IPython.core.interactiveshell import InteractiveShell


def test_ipython_still_formats_errors_for_its_history_in_the_method_that_is_overridden():
    called = []

    class Shell(InteractiveShell):
        def _format_exception_for_storage(self, exception, *_, **__):
            called.append(exception)
            return {}

    shell = Shell(colors="nocolor")
    try:
        shell.run_cell("1 / 0", store_history=True)
    finally:
        shell.cleanup()
    assert [type(error) for error in called] == [ZeroDivisionError]


def test_secrets_still_takes_its_bytes_from_the_name_that_is_replaced(monkeypatch):
    monkeypatch.setattr(random, "_urandom", bytes)
    assert secrets.randbits(64) == 0
