"""One page on the class, for the instructor: it quotes hidden tests."""

import statistics
from collections import Counter, defaultdict
from dataclasses import dataclass

from graphgrade.assignment.generate import Question
from graphgrade.gradebook.results import ClassResults, Status
from graphgrade.reports._markup import TEMPLATES
from graphgrade.reports.feedback import QuestionFeedback, feedback_by_question

BINS = 10
COMMONEST = 12


@dataclass(frozen=True)
class Tally:
    """How the students who have a mark for one question did."""

    question: Question
    verdicts: Counter[str]
    mean: float | None

    @property
    def marked(self) -> int:
        return self.verdicts.total() - self.verdicts["waiting"]


def render_report(results: ClassResults) -> str:
    scored = results.having(Status.GRADED, Status.UNMARKED)
    by_question: dict[Question, list[QuestionFeedback]] = defaultdict(list)
    for student in scored:
        for result in feedback_by_question(results, student):
            by_question[result.question].append(result)
    failures = Counter(
        (result.question, result.check, result.reason)
        for found in by_question.values()
        for result in found
        if result.reason
    )
    totals = [student.total for student in scored]
    return TEMPLATES.get_template("report.html").render(
        results=results,
        Status=Status,
        totals=totals,
        mean=statistics.fmean(totals) if totals else None,
        median=statistics.median(totals) if totals else None,
        histogram=histogram(totals, results.points),
        tallies=[_tally(question, found) for question, found in by_question.items()],
        failures=failures.most_common(COMMONEST),
    )


def histogram(totals: list[float], points: float) -> list[int]:
    """Count marks in tenths of `points`. Full marks and extra credit go in the top tenth."""
    counts = Counter(min(int(total * BINS / (points or 1)), BINS - 1) for total in totals)
    return [counts[index] for index in range(BINS)]


def _tally(question: Question, found: list[QuestionFeedback]) -> Tally:
    scores = [result.score for result in found if result.score is not None]
    verdicts = Counter(result.verdict for result in found)
    return Tally(question, verdicts, statistics.fmean(scores) if scores else None)
