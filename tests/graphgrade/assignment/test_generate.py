import json

import pytest

from graphgrade.assignment.generate import generate
from graphgrade.errors import GraphgradeError
from tests.graphgrade import helpers as h


def test_the_release_holds_no_solution_or_hidden_test_and_nothing_is_written(tmp_path):
    course = h.tiny_course(tmp_path)
    before = h.snapshot(tmp_path)
    text = generate(course, "ps1").release_files()["hw1.ipynb"].decode()
    assert "assert add(1, 2) == 3" in text
    assert not any(secret in text for secret in ("a + b", "-33", "commutes"))
    assert h.snapshot(tmp_path) == before


def test_missing_and_repeated_cell_ids_come_out_the_same_each_time(tmp_path):
    nb = h.tiny_notebook()
    del nb.cells[0]["id"]
    h.write(tmp_path / "header.ipynb", h.notebook(h.text_cell("why-text", "Your name:")))
    course = h.tiny_course(tmp_path, hw1=nb, config="c.IncludeHeaderFooter.header = 'header.ipynb'")
    first, second = (generate(course, "ps1").release_files() for _ in range(2))
    assert first == second
    assert len({cell["id"] for cell in json.loads(first["hw1.ipynb"])["cells"]}) == 10


def test_faults_in_the_source_name_the_notebook(tmp_path):
    nb = h.tiny_notebook()
    nb.cells.append(h.answer_cell("add", "x = 1"))
    course = h.tiny_course(tmp_path, hw1=nb)
    with pytest.raises(GraphgradeError, match="source/ps1/hw1.ipynb: Duplicate grade id: add"):
        generate(course, "ps1")
    (course.source("ps1") / "hw1.ipynb").write_text("<<<<<<< HEAD")
    with pytest.raises(GraphgradeError, match="source/ps1/hw1.ipynb is not a readable notebook"):
        generate(course, "ps1")
