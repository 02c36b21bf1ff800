"""No verdict is satisfied by results that were made up without solving the exercise."""

import json

import pytest

from graphgrade.assignment.verdicts import Channel, halves
from graphstep import checks
from graphstep.checks._portable import decode, encode
from tests.course import bank

CONSTANTS = [None, 0, 1, True, 0.5, "", [], {}, [[]], [[], []], [{}, {}], [[], [], []]]


def without_numbers(value):
    """NaN fails every comparison, so it passes a check that only looks for a difference."""
    if isinstance(value, list):
        return list(map(without_numbers, value))
    return float("nan") if isinstance(value, float) else value


def emptied(value):
    value = decode(value)
    if isinstance(value, list | tuple) and all(isinstance(v, list | tuple | dict) for v in value):
        return encode([[] for _ in value])
    return encode(value)


def forgeries(results):
    yield from ([encode(constant)] * len(results) for constant in CONSTANTS)
    yield from (list(map(change, results)) for change in (without_numbers, emptied))


@pytest.mark.parametrize("path", bank.GRADED_NOTEBOOKS, ids=bank.name_of)
def test_each_verdict_refuses_constant_empty_and_nan_results(path, monkeypatch):
    names, passed = {"__name__": "__main__"}, []

    def run(source, sent=None, received=None):
        monkeypatch.setattr(Channel, "sent", sent)
        monkeypatch.setattr(Channel, "received", received)
        bank.run_cell(source, cell.id, names)

    for cell in bank.read(path).cells:
        if bank.is_test(cell):
            split, true = halves(cell.source), []
            run(split.calling, sent=true)
            run(split.judging, received=list(true))
            for index, text in enumerate(true):
                for forged in set(map(json.dumps, forgeries(json.loads(text)))) - {text}:
                    try:
                        run(split.judging, received=[*true[:index], forged, *true[index + 1 :]])
                    except checks.CheckFailed:
                        continue
                    passed.append((cell.id, index, forged[:60]))
        elif cell.cell_type == "code" and not bank.is_demo(cell):
            run(cell.source)
    assert passed == []
