import bdb
import importlib
import time

import pytest

from graphstep.widgets._time_limit import TimeIsUp, within


def test_a_bare_except_delays_the_stop_only_for_a_moment():
    swallowed = []

    def stubborn():
        try:
            while True:
                pass
        except BaseException:
            swallowed.append(True)
        while True:
            pass

    with pytest.raises(TimeIsUp):
        within(0.05, stubborn)
    assert swallowed and within(60, lambda: 7) == 7


def test_a_slow_import_is_not_cut_in_half(tmp_path, monkeypatch):
    lines = "import time\nfor _ in range(30): time.sleep(0.02)\nwhole = True"
    (tmp_path / "slow_to_load.py").write_text(lines)
    monkeypatch.syspath_prepend(tmp_path)
    assert within(0.25, lambda: importlib.import_module("slow_to_load").whole)


def test_a_person_in_a_debugger_is_not_hurried():
    class Thinking(bdb.Bdb):
        def user_line(self, frame):
            for _ in range(30):
                time.sleep(0.02)
            self.set_continue()

    assert within(0.25, lambda: Thinking().runcall(lambda: 7)) == 7
