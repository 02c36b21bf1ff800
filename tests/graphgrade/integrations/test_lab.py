"""The refusals of `graphgrade lab`. tests/browser/test_formgrader.py uses the lab itself."""

from graphgrade.course import Course
from tests.graphgrade.helpers import graphgrade, tiny_course


def test_a_student_must_name_an_exchange_that_exists(tmp_path):
    folder = Course.open(tmp_path)
    assert "--exchange FOLDER" in graphgrade(folder, "lab", status=1)
    assert "There is no exchange at" in graphgrade(folder, "lab", "--exchange", "typo", status=1)
    assert not list(tmp_path.iterdir())


def test_an_exchange_that_the_settings_would_override_is_refused(tmp_path):
    course = tiny_course(tmp_path, config="c.Exchange.root = '/srv/exchange'")
    assert "already sets the exchange" in graphgrade(course, "lab", "--exchange", "x", status=1)
