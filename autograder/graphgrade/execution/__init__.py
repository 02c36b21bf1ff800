"""Run repaired notebooks, fast and isolated, and score them on positive evidence."""

from graphgrade.execution.jobs import Job, Limits, Outcome, Reason, TestResult
from graphgrade.execution.names import preload_for
from graphgrade.execution.runner import Runner, run_portably

__all__ = [
    "Job",
    "Limits",
    "Outcome",
    "Reason",
    "Runner",
    "TestResult",
    "preload_for",
    "run_portably",
]
