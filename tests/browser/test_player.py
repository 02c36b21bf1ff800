"""The player and the canvas in real JupyterLab, driven through PageRank and training."""

import re

import psutil
import pytest
from playwright.sync_api import expect

SETUP = """
import networkx as nx
from graphstep import widgets
karate = nx.karate_club_graph()
"""


def open_stepper(lab, call):
    lab.run(f"{SETUP}stepper = {call}\nstepper")
    return lab.stepper()


def test_keys_buttons_and_slider_all_move_the_picture(lab):
    stepper = open_stepper(lab, "widgets.pagerank(karate)")
    start = stepper.picture()
    stepper.press("ArrowRight")
    stepper.wait_for_step(1)
    expect(stepper.slider).to_have_attribute("aria-valuetext", "step 1 of 45")
    assert stepper.picture() != start
    stepper.button("Step forward").click()
    stepper.wait_for_step(2)
    stepper.drag_slider(1)
    stepper.wait_for_step(45)
    expect(stepper.closing).to_have_text("Converged after 45 steps.")
    stepper.press("Space")  # at the end, playing starts again
    expect(stepper.caption).to_contain_text(re.compile(r"step [1-3]?[1-9] of"))
    stepper.press("Space")
    stepper.press("Home")
    stepper.wait_for_step(0)
    assert stepper.picture() == start
    expect(stepper.button("Play")).to_be_visible()


def test_it_plays_while_the_kernel_is_busy_and_leaves_its_neighbour_alone(lab, tmp_path):
    release = tmp_path / "release"
    lab.run(f"{SETUP}widgets.pagerank(karate)", "widgets.pagerank(karate, 0.5)")
    first, second = lab.stepper(0), lab.stepper(1)
    lab.page.evaluate(
        "(code) => { jupyterapp.shell.currentWidget.sessionContext.session.kernel"
        ".requestExecute({ code }); }",
        f"import os, time\nwhile not os.path.exists({str(release)!r}): time.sleep(0.05)",
    )
    try:
        first.button("Play").click()
        expect(first.caption).not_to_contain_text("step 0 ")
        assert second.step == 0
    finally:
        release.touch()


def test_clicking_a_node_shows_its_arithmetic_and_beta_changes_it(lab):
    stepper = open_stepper(lab, "widgets.pagerank(karate, 0.8)")
    stepper.press("ArrowRight")
    stepper.click_node(11)
    expect(stepper.detail).to_contain_text("0.8 × 0.02941 / 16")
    stepper.hover_node(0)
    expect(stepper.tip).to_have_text("0: 0.1281")
    stepper.press("ArrowLeft")
    expect(stepper.tip).to_have_text("0: 0.02941")
    stepper.press("ArrowRight")
    stepper.drag_slider(0, "β")
    expect(stepper.closing).to_have_text("Converged after 1 step.")
    expect(stepper.detail).to_contain_text("(1 − 0) / 34")


def test_zoom_pan_and_fit(lab):
    stepper = open_stepper(lab, "widgets.pagerank(karate)")
    fitted, home = stepper.picture(), stepper.locate(0)
    stepper.hover_node(0)
    box = stepper.panels.first.bounding_box()
    lab.page.mouse.down()
    lab.page.mouse.move(box["x"] + home["x"] + 60, box["y"] + home["y"], steps=2)
    lab.page.mouse.up()
    panned = stepper.picture()
    lab.page.mouse.wheel(0, -120)
    assert stepper.picture() != panned
    assert stepper.locate(0)["x"] == pytest.approx(home["x"] + 60, abs=2)
    stepper.press("f")
    assert stepper.picture() == fitted


def test_a_bug_is_shown_beside_the_reference_and_names_stay_text(lab):
    G = "nx.path_graph(['<img src=x onerror=alert(1)>', '서울', (1, 2)])"
    stepper = open_stepper(lab, f"widgets.pagerank({G}, step=lambda G, beta, ranks: ranks)")
    expect(stepper.verdict).to_contain_text("differs at step 1, node <img src=x onerror=alert(1)>")
    stepper.wait_for_step(1)
    assert stepper.picture(0) != stepper.picture(1)
    stepper.click_node("서울", panel=1)
    expect(stepper.detail).to_contain_text("from (1, 2)")
    expect(stepper.root.locator("img")).to_have_count(0)


def test_the_still_is_saved_but_hidden_and_shift_enter_still_runs_the_cell(lab):
    lab.run(f"{SETUP}display(widgets.pagerank(karate))\nprint('after')")
    stepper = lab.stepper()
    assert "image/png" in lab.outputs()[1]["data"]
    expect(lab.page.locator(".gs-still img")).to_be_hidden()
    expect(lab.page.locator(".jp-RenderedText", has_text="after")).to_be_visible()
    stepper.click_node(0)
    lab.page.keyboard.press("End")
    stepper.wait_for_step(45)
    lab.page.keyboard.press("Shift+Enter")
    stepper.wait_for_step(0)


def test_a_crowd_is_drawn_in_both_themes(lab):
    stepper = open_stepper(lab, "widgets.pagerank(nx.barabasi_albert_graph(1000, 2, seed=0))")
    start = stepper.picture()
    stepper.press("ArrowRight")
    stepper.wait_for_step(1)
    light = stepper.picture()
    lab.theme("Dark")
    expect(stepper.canvas).to_have_attribute("data-theme", "dark")
    assert len({start, light, stepper.picture()}) == 3
    lab.theme("Light")
    expect(stepper.canvas).to_have_attribute("data-theme", "light")


TRAINING = """
import itertools, torch
def run():
    points = torch.nn.Parameter(torch.randn(34, 4))
    optimizer = torch.optim.SGD([points], lr=0.003)
    for epoch in itertools.count():
        optimizer.zero_grad()
        loss = (points - points.flip(1)).square().sum()
        loss.backward()
        optimizer.step()
        yield {"loss": loss, "embedding": points, "optimizer": optimizer}
"""


def test_training_steps_runs_pauses_scrubs_and_resets(lab):
    lab.run(SETUP + TRAINING, "stepper = widgets.training(run, karate, epochs=10**6)\nstepper")
    stepper = lab.stepper()
    start = stepper.picture()
    stepper.button("1 epoch").click()
    stepper.wait_for_step(1)
    stepper.button("Resume").click()
    expect(stepper.caption).to_contain_text(re.compile(r"epoch \d\d"))
    stepper.button("Pause").click()
    expect(stepper.button("Resume")).to_be_visible()
    stepper.wait_for_step(lab.evaluate("len(stepper.trace) - 1"))
    assert stepper.picture() != start
    stepper.drag_slider(0)
    stepper.wait_for_step(0)
    assert stepper.picture() == start
    assert lab.evaluate("stepper.learning_rate") == 0.003

    stepper.drag_slider(1, "learning rate")
    stepper.press("Space")
    expect(stepper.verdict).to_contain_text("The loss is infinite")
    stepper.button("Reset").click()
    expect(stepper.verdict).to_be_hidden()
    stepper.wait_for_step(0)
    assert stepper.picture() == start


def test_running_the_cell_again_stops_its_training(lab):
    cell = "runs.append(widgets.training(run, epochs=10**6))\nruns[-1].start()\nruns[-1]"
    lab.run(f"{SETUP}{TRAINING}runs = []", cell)
    expect(lab.stepper().caption).to_contain_text(re.compile(r"epoch \d\d"))
    lab.run_cell(1)
    assert lab.evaluate("[stepper.running for stepper in runs]") == [False, True]
    expect(lab.stepper().caption).to_contain_text(re.compile(r"epoch \d\d"))
    lab.command("notebook:clear-all-cell-outputs")
    assert any(not lab.evaluate("runs[-1].running") for _ in range(2000))


def test_a_finished_training_replays_and_a_pause_is_heard_while_the_kernel_is_busy(lab):
    lab.run(SETUP + TRAINING, "widgets.training(run, epochs=5).advance(5)")
    stepper = lab.stepper()
    stepper.wait_for_step(4)
    stepper.press("Space")
    stepper.wait_for_step(1)

    lab.run("widgets.training(run, epochs=10**6)")
    stepper = lab.stepper()
    stepper.button("Train").click()
    expect(stepper.caption).to_contain_text(re.compile(r"epoch \d\d"))
    kernel = psutil.Process(lab.evaluate("__import__('os').getpid()"))
    kernel.suspend()
    try:
        stepper.button("Pause").click()
        expect(stepper.button("Pausing…")).to_be_visible()
    finally:
        kernel.resume()
    expect(stepper.button("Resume")).to_be_visible()


def test_inside_another_widget_it_asks_for_the_pictures_that_it_lacks(lab):
    lab.run(f"{SETUP}import ipywidgets\nipywidgets.HBox([widgets.pagerank(karate)])")
    stepper = lab.stepper()
    assert stepper.root.bounding_box()["width"] > 800
    stepper.press("End")
    stepper.wait_for_step(45)


def test_keys_in_a_menu_and_the_wheel_after_a_button_do_nothing_unexpected(lab):
    stepper = open_stepper(lab, "widgets.relational_classification(karate, {0: 0, 33: 1})")
    menu = stepper.root.get_by_label("Update")
    for key in "add":
        menu.press(key)
    expect(menu).to_have_value("all at once")
    assert lab.page.evaluate("jupyterapp.shell.currentWidget.model.cells.length") == 1
    stepper.button("Step forward").click()
    stepper.hover_node(0)
    before = stepper.picture()
    lab.page.mouse.wheel(0, 120)
    assert stepper.picture() == before
