import json

import pytest
from nbformat import v4

from graphgrade.errors import GraphgradeError
from graphgrade.repair import read_notebook
from graphgrade.repair._reading import MAX_CELLS
from tests.graphgrade.helpers import notebook, text_cell

SAVED = v4.writes(notebook(text_cell("a", "그래프 é\nsecond line")))


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
def test_any_unicode_encoding_is_read(encoding):
    (cell,) = read_notebook(SAVED.replace("\n", "\r\n").encode(encoding)).cells
    assert (cell.id, cell.source) == ("a", "그래프 é\nsecond line")


@pytest.mark.parametrize(
    ("data", "cause"),
    [
        (b"", "empty"),
        (SAVED.encode()[:90], "cut short"),
        (b"<!DOCTYPE html><html>", "not a notebook"),
        (b"%PDF-1.7\n\xe2\xe3\xcf\xd3", "not JSON text"),
        (b"[" * 100_000, "not a notebook"),
        (b"[1, 2]", "not a Jupyter notebook"),
        (b'{"worksheets": []}', "version 4"),
        (b'{"cells": [{"cell_type": "code", "source": 7}]}', "not a Jupyter notebook"),
        (json.dumps({"cells": [{}] * (MAX_CELLS + 1)}).encode(), "more than 5,000 cells"),
    ],
    ids=lambda value: value if isinstance(value, str) else "",
)
def test_a_broken_file_is_refused_with_its_cause(data, cause):
    with pytest.raises(GraphgradeError, match=cause):
        read_notebook(data)


def test_a_sloppy_editors_cell_is_read():
    cell = {"cell_type": "code", "source": ["x = 1 # \ud83d"], "metadata": {"id": "colab"}}
    (read,) = read_notebook(json.dumps({"cells": [cell]}).encode()).cells
    assert (read.id, read.source, read.outputs) == ("colab", "x = 1 # ?", [])
