"""Turn the evidence from a test cell into marks."""

from graphgrade.execution.jobs import Reason, TestResult
from graphgrade.execution.kernel.messages import Reply


def score(reply: Reply, points: float) -> TestResult:
    """Marks only for a cell known to have run to its end, and then as its last value says."""
    claim = reply.claim
    if claim is None:
        return TestResult(0.0, points, reply.failed_line, reply.reason or Reason.ERROR)
    if claim is True or (claim is not False and claim == points):
        return TestResult(points, points)
    if 0 < claim < points:
        return TestResult(claim, points, None, Reason.PARTIAL)
    # A sum of parts such as 0.1 + 0.2 may pass the points by a rounding error.
    if points < claim <= points * (1 + 1e-6):
        return TestResult(points, points)
    return TestResult(0.0, points, None, Reason.BAD_VALUE)


def claims_too_much(reply: Reply, points: float) -> bool:
    """Whether the test ended in more than its points, which may be a slip in the test."""
    return isinstance(reply.claim, float) and points > 0 and reply.claim > points * (1 + 1e-6)
