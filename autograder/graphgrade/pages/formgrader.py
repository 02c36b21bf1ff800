"""Makes `nbgrader generate_feedback`, and so Formgrader's button, write graphgrade's page."""

from functools import cache
from typing import Any

from nbconvert.exporters import Exporter
from traitlets import Unicode

from graphgrade.course import Course
from graphgrade.errors import GraphgradeError
from graphgrade.pages.feedback import render_feedback
from graphgrade.standings import load_standings


class FeedbackExporter(Exporter):
    """For `GenerateFeedback.exporter_class`. nbgrader's own page prints the hidden tests."""

    file_extension = Unicode(".html")

    def __init__(self, parent: Any, **options: Any) -> None:
        super().__init__(parent=parent, **options)
        self.course = Course(parent.coursedir, self.config)
        self.standings = cache(lambda assignment: load_standings(self.course, assignment))

    def from_filename(self, filename: str, resources: Any = None, **_: Any) -> tuple[Any, dict]:
        standings = self.standings(resources["nbgrader"]["assignment"])
        name = resources["nbgrader"]["student"]
        student = next((s for s in standings.students if s.person.id == name and s.record), None)
        if student is None:
            raise GraphgradeError(f"The marks of {name} are out of date. Autograde them first.")
        page = render_feedback(self.course, standings, student)
        return page, {**resources, "output_extension": self.file_extension}
