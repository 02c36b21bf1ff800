"""The kernel overrides one private method of IPython's, for which there is no public switch."""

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
