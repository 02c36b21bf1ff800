import networkx as nx
import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from graphstep import widgets
from graphstep.algorithms import pagerank_steps
from graphstep.widgets import _trace as trace_module
from graphstep.widgets._trace import MAX_BYTES, MAX_FRAMES, Entry, Frame, Trace


@given(st.integers(1, 3000), st.sampled_from([1, 20_000, 500_000]), st.integers(0, 3000))
def test_a_trace_stays_within_its_bounds_and_keeps_what_matters(steps, nodes, pinned):
    trace, frame = Trace(), Frame(np.empty(nodes))
    for step in range(steps):
        trace.add(Entry(step, frame, frame, pinned=step == pinned))
    kept = [entry.step for entry in trace.entries]
    assert len(trace) == steps
    assert kept == sorted(set(kept))
    assert {0, steps - 1, min(pinned, steps - 1)} <= set(kept)
    assert len(kept) <= MAX_FRAMES
    assert len(kept) * frame.nbytes <= MAX_BYTES


def test_a_step_that_was_not_kept_is_worked_out_again(monkeypatch):
    monkeypatch.setattr(trace_module, "MAX_FRAMES", 20)
    G = nx.karate_club_graph()
    stepper = widgets.pagerank(G)
    assert len(stepper.canvas.frames) <= 20
    assert "one in every" in stepper.canvas.status["closing"]
    for step, ranks in enumerate(pagerank_steps(G)):
        assert list(stepper.values(step).values()) == pytest.approx(ranks)
