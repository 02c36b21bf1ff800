"""Every notebook runs top to bottom in a real kernel, as a learner would run it."""

import re
import textwrap
from itertools import pairwise

import pytest
from nbclient import NotebookClient
from nbgrader.preprocessors import ClearHiddenTests, ClearSolutions

from tests.course import bank

STUB = "    raise NotImplementedError()"


def run_all(notebook, folder):
    """Like JupyterLab's Run All, it stops at an error unless the cell is tagged to go on."""
    NotebookClient(notebook, timeout=300, resources={"metadata": {"path": folder}}).execute()
    return [output for cell in notebook.cells for output in cell.get("outputs", [])]


def complaints(outputs):
    return [
        output.text
        for output in outputs
        if output.get("name") == "stderr" and re.search("Warning|Traceback", output.text)
    ]


def type_in_the_folded_answers(tutorial):
    for text, cell in pairwise(tutorial.cells):
        if answer := re.search(r"One answer</summary>\s*```python\n(.*?)```", text.source, re.S):
            cell.source = cell.source.replace(STUB, textwrap.indent(answer[1], "    "))


@pytest.mark.parametrize("path", bank.NOTEBOOKS, ids=bank.name_of)
def test_solved_it_runs_with_no_error_warning_or_waiting_cell(path, tmp_path):
    notebook = bank.read(path)
    type_in_the_folded_answers(notebook)
    outputs = run_all(notebook, tmp_path)
    assert [output.evalue for output in outputs if output.output_type == "error"] == []
    assert complaints(outputs) == []
    assert [output.text for output in outputs if "○" in output.get("text", "")] == []
    steppers = notebook.metadata.get("widgets", {})
    assert "not written yet" not in str(steppers)


@pytest.mark.parametrize("path", bank.GRADED_NOTEBOOKS, ids=bank.name_of)
def test_blank_it_says_only_what_is_not_written_yet(path, tmp_path):
    notebook = bank.read(path)
    for step in (ClearSolutions(), ClearHiddenTests()):
        notebook, _ = step.preprocess(notebook, {})
    outputs = run_all(notebook, tmp_path)
    errors = ["\n".join(output.traceback) for output in outputs if output.output_type == "error"]
    assert len(errors) == sum(map(bank.is_test, notebook.cells))
    assert [text for text in errors if not re.fullmatch(r"○ \S+ is not written yet\.", text)] == []
    assert complaints(outputs) == []
