import itertools
import threading
import time

import networkx as nx
import pytest
import torch

from graphstep import widgets


def descend():
    points = torch.nn.Parameter(torch.randn(4, 3))
    optimizer = torch.optim.SGD([points], lr=0.01)
    while True:
        optimizer.zero_grad()
        loss = (points + 0.1 * torch.randn(4, 3)).square().sum()
        loss.backward()
        optimizer.step()
        yield {"loss": loss, "embedding": points, "optimizer": optimizer, "size": points.norm()}


def reporting(*reports):
    return lambda: iter(reports)


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.01)


def test_it_opens_paused_and_records_what_a_plain_loop_would():
    torch.manual_seed(0)
    stepper = widgets.training(descend, epochs=30)
    assert (len(stepper.trace), stepper.running) == (1, False)
    plain = [report["loss"].item() for report in itertools.islice(descend(), 30)]
    assert stepper.advance(100).history["loss"] == plain
    assert stepper.values(0) != stepper.values(-1)
    assert stepper.canvas.status["closing"] == "Trained for 30 epochs."
    assert [frame["step"] for frame in stepper.canvas.frames] == list(range(30))


def test_two_in_the_background_disturb_neither_each_other_nor_the_notebook():
    alone = widgets.training(descend, epochs=8).advance(8).history
    state = torch.get_rng_state()
    steppers = [widgets.training(descend, epochs=8) for _ in range(2)]
    for stepper in steppers:
        stepper.start()
    wait_until(lambda: not any(stepper.running for stepper in steppers))
    assert [stepper.history for stepper in steppers] == [alone, alone]
    assert torch.equal(torch.get_rng_state(), state)


def test_yielding_inside_no_grad_leaves_the_notebooks_gradients_on():
    def run():
        with torch.no_grad():
            yield {"loss": 1}

    widgets.training(run).reset()
    assert torch.is_grad_enabled()


def test_pause_does_not_wait_for_a_slow_epoch_and_loses_none():
    begun, finish = threading.Event(), threading.Event()

    def run():
        yield {"loss": 0}
        begun.set()
        finish.wait(60)
        yield from ({"loss": epoch} for epoch in itertools.count(1))

    stepper = widgets.training(run)
    stepper.start()
    assert begun.wait(60)
    stepper.pause()
    assert stepper.canvas.status["training"] == "paused"
    finish.set()
    assert stepper.advance(0).history["loss"] == [0]
    assert stepper.advance(2).history["loss"] == [0, 1, 2]


def test_reset_repeats_the_run_and_keeps_a_chosen_learning_rate():
    stepper = widgets.training(descend)
    slow = stepper.advance(10).history["loss"]
    stepper.reset()
    assert len(stepper.canvas.frames) == 1
    assert stepper.advance(10).history["loss"] == slow
    stepper.learning_rate = 0.2
    stepper.reset()
    assert stepper.learning_rate == 0.2
    assert stepper.advance(10).history["loss"][-1] < slow[-1] / 5


def test_a_scheduler_keeps_control_of_the_learning_rate():
    def run():
        optimizer = torch.optim.SGD([torch.zeros(1, requires_grad=True)], lr=1)
        while True:
            yield {"loss": 0, "optimizer": optimizer}
            optimizer.param_groups[0]["lr"] /= 10

    stepper = widgets.training(run).advance(5)
    assert stepper.learning_rate == pytest.approx(1e-5)
    stepper.reset()
    assert stepper.learning_rate == 1


def crashes():
    yield {"loss": 1}
    yield {"loss": torch.ones(2) @ torch.ones(3)}


def unwritten():
    raise NotImplementedError


@pytest.mark.parametrize(
    ("run", "options", "line"),
    [
        (crashes, {}, "Stopped at epoch 1. crashes raised RuntimeError at line"),
        (unwritten, {}, "unwritten is not written yet"),
        (lambda: torch.nn.Module()(0), {}, 'missing the required "forward" function'),
        (lambda: 0.5, {}, "should `yield"),
        (reporting(), {}, "should `yield"),
        (reporting({"loss": 1}, {"loss": torch.nan}), {}, "epoch 1. The loss is NaN"),
        (reporting({"loss": 1, "embedding": [[torch.inf]]}), {}, "embedding holds NaN or infinity"),
        (reporting({"loss": torch.ones(3)}), {}, "single number, found shape [3]"),
        (reporting({"accuracy": 1}), {}, 'a dict with a "loss"'),
        (descend, {"graph": nx.path_graph(3)}, "4 rows, but the graph has 3 nodes"),
        (descend, {"labels": [0, 1]}, "4 rows, but there are 2 labels"),
    ],
)
def test_a_fault_stops_training_and_shows_in_the_widget(run, options, line):
    stepper = widgets.training(run, **options).advance(5)
    assert line in stepper.canvas.status["text"]
    stepper.start()
    assert not stepper.running


def test_names_name_the_points_or_else_the_classes():
    labels = torch.tensor([2, 0, 2, 0])
    by_class = widgets.training(descend, labels=labels, names=["x", "y", "z"])
    assert by_class.canvas.scene["legend"]["names"] == ["x", "z"]
    by_point = widgets.training(descend, labels=labels, names=list("abcd"))
    assert list(by_point.values()) == list("abcd")
    assert [axes.get_title() for axes in by_point.figure().axes] == ["", "loss", "size"]


def test_a_nan_label_is_no_label():
    stepper = widgets.training(descend, labels=torch.tensor([1, torch.nan, 0, torch.nan]), epochs=1)
    assert stepper.entry(0).frame.shade.tolist() == [1, -1, 0, -1]
    assert stepper.canvas.status["closing"] == "Trained for 1 epoch."
