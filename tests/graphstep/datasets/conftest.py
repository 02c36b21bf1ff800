import pytest

from graphstep.datasets import read_graph


@pytest.fixture
def read(tmp_path):
    def read_text(content, name="edges.csv", **options):
        path = tmp_path / name
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return read_graph(path, **options)

    return read_text
