"""Colab 1 as a student meets it: released, in JupyterLab, with no network."""

import nbformat
from playwright.sync_api import expect

from tests.browser.lab import Lab
from tests.browser.server import serve
from tests.course import bank

COLAB1 = bank.ROOT / "source" / "colab1" / "colab1.ipynb"


def test_run_all_then_step_through_pagerank_and_find_a_bug(browser, tmp_path):
    leaky = next(each for each in bank.bank_entries(COLAB1) if each.exercise == "pagerank_step")
    answers = {"average_degree": bank.model_answers(COLAB1)["average_degree"]}
    notebook = bank.answered(COLAB1, answers | {"pagerank_step": leaky.code})
    nbformat.write(notebook, tmp_path / COLAB1.name)

    with serve(tmp_path) as server, Lab(browser, server) as lab:
        lab.open(COLAB1.name)
        lab.run_all()
        shown = lab.page.locator(".jp-Notebook")
        expect(shown).to_contain_text("✓ average_degree")
        expect(shown).to_contain_text("The rank of the dead end C has vanished.")
        expect(shown).to_contain_text("○ train is not written yet.")

        kite = lab.stepper(1)
        before = kite.picture()
        kite.drag_slider(0.5)
        expect(kite.canvas).not_to_have_attribute("data-step", "0")
        assert kite.picture() != before

        lab.stepper(3).wait_for_step(1)
        expect(lab.stepper(3).verdict).to_contain_text("step 1")
        assert lab.outside == []
