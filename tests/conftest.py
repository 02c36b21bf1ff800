"""Settings for every test."""

import os

from hypothesis import HealthCheck, settings

# The suite runs one worker a core, where more threads only fight each other.
os.environ.setdefault("OMP_NUM_THREADS", "1")

settings.register_profile(
    "seeded",
    derandomize=True,
    deadline=None,
    database=None,
    max_examples=40,
    suppress_health_check=[HealthCheck.too_slow],
)
settings.load_profile("seeded")
