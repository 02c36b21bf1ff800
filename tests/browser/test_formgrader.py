"""The week without an LMS, by the buttons of the JupyterLab that `graphgrade lab` opens."""

import shutil
from pathlib import Path

from playwright.sync_api import expect

from graphgrade.assignment.generate import generate
from graphgrade.course import Course
from tests.browser.lab import Lab
from tests.browser.server import serve
from tests.graphgrade.downloads import csv_rows
from tests.graphgrade.helpers import graphgrade

REPOSITORY = Path(__file__).parents[2]


def press(page, button):
    """Press one of Formgrader's buttons, and close the log that it shows on success."""
    page.locator(f"td.{button} a").click()
    dialog = page.locator(".modal.in")
    assert dialog.locator(".modal-title").text_content() == "Success", dialog.text_content()
    dialog.locator("button.close").first.click()
    expect(page.locator(".modal-backdrop")).to_have_count(0)


def test_release_fetch_submit_grade_mark_and_export(browser, tmp_path):
    shutil.copytree(REPOSITORY / "source/colab1", tmp_path / "source/colab1")
    shutil.copy(REPOSITORY / "nbgrader_config.py", tmp_path)
    course = Course.open(tmp_path)
    questions = generate(course, "colab1").questions
    written = [question for question in questions if question.by_hand]
    with (
        serve(tmp_path, command=["graphgrade", "lab"]) as at,
        Lab(browser, at) as student,
        Lab(browser, at) as teacher,
    ):
        teacher.goto("formgrader")
        press(teacher.page, "assign")
        press(teacher.page, "release")

        student.goto()
        student.page.get_by_role("menuitem", name="Nbgrader").click()
        student.page.get_by_role("menuitem", name="Assignment List").click()
        student.page.get_by_role("button", name="Fetch", exact=True).click()
        submit = student.page.get_by_role("button", name="Submit", exact=True)
        expect(submit).to_be_visible()
        fetched = tmp_path / "practice/colab1/colab1.ipynb"
        assert fetched.read_bytes() == (course.release("colab1") / "colab1.ipynb").read_bytes()
        graphgrade(course, "solutions", "colab1")
        shutil.copyfile(tmp_path / "solutions/colab1/colab1.ipynb", fetched)
        submit.click()
        fetch_feedback = student.page.get_by_role("button", name="Fetch Feedback")
        expect(fetch_feedback).to_be_visible()

        press(teacher.page, "collect")
        teacher.page.locator("td.num-submissions a").click()
        press(teacher.page, "autograde")
        assert "unfinished" in graphgrade(course, "export", "colab1", status=3)

        teacher.goto("formgrader/gradebook/colab1/colab1")
        with teacher.page.expect_response("**/api/grades*"):
            teacher.page.get_by_role("link", name="Submission #1").click()
        teacher.page.wait_for_load_state("networkidle")
        for question in written:
            for field, text in (("", "0.5"), ("-comment", "Say more about $r_i$.")):
                box = teacher.page.locator(f"[id='{question.name}{field}']")
                box.fill(text)
                with teacher.page.expect_response(lambda reply: reply.request.method == "PUT"):
                    box.blur()

        graphgrade(course, "export", "colab1")
        (row,) = csv_rows(tmp_path / "reports/colab1-csv.csv")
        automatic = sum(question.points for question in questions if not question.by_hand)
        assert float(row["score"]) == automatic + len(written) / 2

        teacher.goto("formgrader")
        press(teacher.page, "generate-feedback")
        press(teacher.page, "release-feedback")
        fetch_feedback.click()
        expect(student.page.get_by_text("view feedback")).to_be_visible()

    (page,) = fetched.parent.glob("feedback/*/colab1.html")
    feedback = page.read_text(encoding="utf-8")
    assert "Say more about" in feedback and "HIDDEN" not in feedback
