"""The same work draws the same random numbers in every run."""

import pytest

from graphgrade.execution import run_portably
from tests.graphgrade.execution.notebooks import answer, job, shown


@pytest.mark.parametrize("mode", ["autograde", "validate"])
def test_unseeded_code_draws_the_same_numbers_in_every_run(run, mode):
    draws = answer(
        """
        import multiprocessing, random, secrets
        import numpy as np
        def draw(_=None): return np.random.default_rng().random()
        random.seed()
        found = [random.random(), random.Random().random(), secrets.randbits(50), np.random.rand()]
        found += [draw(), draw(), hash("a")]
        for _ in range(2):
            with multiprocessing.get_context("fork").Pool(1) as pool:
                found += pool.map(draw, [0])
        print(*found)
        """
    )
    first, second = (
        shown((run if mode == "autograde" else run_portably)(job(draws))) for _ in "ab"
    )
    assert first == second and len(set(first.split())) == 9
