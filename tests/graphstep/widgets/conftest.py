import pytest

from graphstep.widgets import _counterexample
from graphstep.widgets._algorithm import Algorithm


@pytest.fixture(autouse=True)
def forty_cases_with_no_hurry(monkeypatch):
    """A busy machine must try the same cases as an idle one, and forty are quick."""
    monkeypatch.setattr(_counterexample, "SEARCHING_SECONDS", 60)
    monkeypatch.setattr(Algorithm, "enough_cases", 40)
