"""release/ is what source/ generates, and gives nothing away."""

import re

import pytest

from graphgrade.course import Course
from graphgrade.release.publish import generate_without_leaks
from graphgrade.settings import read_settings
from tests.course import bank

ASSIGNMENTS = sorted({path.parent.name for path in bank.NOTEBOOKS})
HIDDEN = re.compile(r"### BEGIN (SOLUTION|HIDDEN TESTS)\n(.*?)### END \1", re.DOTALL)


@pytest.mark.parametrize("assignment", ASSIGNMENTS)
def test_the_release_is_what_the_source_generates(assignment):
    course = Course.open(bank.ROOT)
    generated = generate_without_leaks(course, assignment, read_settings(course)).release_files()
    files = (bank.ROOT / "release" / assignment).glob("[!.]*")
    committed = {path.name: path.read_bytes() for path in files}
    assert committed == generated, f"run `graphgrade release {assignment}`"


def squeezed(text):
    return "".join(text.split())


@pytest.mark.parametrize("path", bank.GRADED_NOTEBOOKS, ids=bank.name_of)
def test_no_released_notebook_holds_this_ones_solutions_or_hidden_tests(path):
    released = squeezed(
        "".join(
            cell.source
            for notebook in (bank.ROOT / "release").glob("*/*.ipynb")
            for cell in bank.read(notebook).cells
        )
    )
    cells = bank.read(path).cells
    secrets = [body for cell in cells for _, body in HIDDEN.findall(cell.source)]
    secrets += [
        cell.source
        for cell in cells
        if cell.cell_type == "markdown" and bank.flags(cell).get("solution")
    ]
    assert secrets
    assert [secret for secret in secrets if squeezed(secret) in released] == []


@pytest.mark.parametrize("path", bank.NOTEBOOKS, ids=bank.name_of)
def test_links_between_notebooks_lead_somewhere(path):
    text = "\n".join(cell.source for cell in bank.read(path).cells)
    targets = [
        link for link in re.findall(r"\]\(([^)]+\.ipynb)\)", text) if "START_HERE" not in link
    ]
    assert [link for link in targets if not (path.parent / link).exists()] == []


@pytest.mark.parametrize("path", bank.GRADED_NOTEBOOKS, ids=bank.name_of)
def test_every_written_question_has_a_mark_scheme(path):
    cells = bank.read(path).cells
    written = [c for c in cells if c.cell_type == "markdown" and bank.flags(c).get("solution")]
    assert [cell.id for cell in written if "BEGIN MARK SCHEME" not in cell.source] == []
