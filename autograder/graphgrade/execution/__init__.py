"""Run repaired notebooks, fast and isolated, and score them on positive evidence."""

from graphgrade.execution._runner import Runner, run_portably
from graphgrade.execution.jobs import Job, Limits, Outcome, Reason, TestResult

__all__ = ["Job", "Limits", "Outcome", "Reason", "Runner", "TestResult", "run_portably"]
