from graphgrade.grading.batch import grade
from graphgrade.grading.grader import load_grader
from tests.graphgrade import helpers as h
from tests.graphgrade.execution import test_cluster

cluster = test_cluster.cluster


def test_a_class_is_graded_on_dask_although_a_worker_dies(cluster, tmp_path):
    address, workers = cluster
    course = h.released_course(tmp_path / "course")
    expected = {}
    for number in range(10):
        answers, score = (h.RIGHT, 5) if number % 2 else (h.WRONG, 0)
        slow = "import time; time.sleep(0.2)\n" + answers["add"]
        h.submit(course, f"student-{number:02}", h.answered(course, **answers | {"add": slow}))
        expected[f"student-{number:02}"] = score

    def kill_a_worker(done, total):
        if done == 3:
            workers[0].kill()

    summary = grade(load_grader(course, "ps1", scheduler=address), progress=kill_a_worker)
    assert not summary.held
    assert h.scores(course) == expected
    assert "10 graded" in h.graphgrade(course, "grade", "ps1", "--force", "--scheduler", address)
    assert h.scores(course) == expected
