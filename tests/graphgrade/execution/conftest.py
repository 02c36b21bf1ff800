import pytest

from graphgrade.execution import Runner


@pytest.fixture(scope="session")
def isolated_runner():
    preload = ["math", "numpy", "ipywidgets", "networkx", "graphstep.checks"]
    with Runner(preload=preload, workers=2) as runner:
        yield runner


@pytest.fixture
def run(isolated_runner):
    def run_one(job):
        (outcome,) = isolated_runner.run([job])
        return outcome

    return run_one
