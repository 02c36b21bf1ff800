"""Run repaired notebooks, fast and isolated, and score them on positive evidence."""

from graphgrade.execution.jobs import Job, Limits, Outcome, Reason, TestResult

__all__ = ["Job", "Limits", "Outcome", "Reason", "TestResult"]
