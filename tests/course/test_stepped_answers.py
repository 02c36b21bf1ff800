"""Every answer in the bank for a stepped exercise meets the stepper as its notebook calls it."""

import ast
from contextlib import suppress
from functools import cache

import matplotlib
import matplotlib.pyplot as plt
import pytest
from nbgrader.preprocessors import ClearHiddenTests

from graphstep import checks
from graphstep.checks import _scope
from graphstep.widgets import _counterexample
from graphstep.widgets._verdict import hint
from tests.course import bank

matplotlib.use("agg")

# The cell of each stepped exercise's stepper.
STEPPED = {
    "pagerank_step": "demo-23",
    "relational_sweep": "relational-stepper",
    "neighbour_shares": "iterative-stepper",
    "message": "propagation-stepper",
    "refine_colours": "colours-stepper",
    "smooth": "smoothing-stepper",
    "bfs_layer": "bfs-stepper",
    "gcn_layer": "gcn-stepper",
    "sage_layer": "sage-stepper",
    "gat_layer": "gat-stepper",
    "gin_layer": "gin-stepper",
    "common_neighbours": "common-neighbours-stepper",
    "resource_allocation": "resource-allocation-stepper",
    "community_resource_allocation": "community-stepper",
    "step_probabilities": "walk-stepper",
}

DEMOS_WITH_INPUTS = {
    *["homophily-demo", "relational-by-node", "walkers", "draw-seven-nodes"],
    *["gcn-stepper", "sage-stepper"],
}
# Part of the hint that each wrong answer gets, each read against its code. The rest get none.
HINTS = {
    "pagerank_step/loses the rank of dead ends": "The rank on dead ends is lost",
    "pagerank_step/divides by in-degree plus out-degree": "ranks add up to",
    "pagerank_step/allows for one dead end only": "ranks add up to",
    "pagerank_step/calls the given matrix update": "failed its exercise's",
    "pagerank_step/uses G.degree for the shares and for the dead ends": "ranks add up to",
    "relational_sweep/updates simultaneously": "Yours reads only the old beliefs: use",
    "relational_sweep/follows insertion order": "Visit the nodes in ascending order, which",
    "relational_sweep/treats class 0 as unlabelled": "A labelled node keeps its belief",
    "relational_sweep/sorts the nodes as text": "depends on the nodes' names",
    "relational_sweep/resets isolated nodes to 0.5": "A node with no neighbours keeps its",
    "neighbour_shares/returns counts": "Those are counts: divide them by the",
    "neighbour_shares/weights the edges": "Its result depends on edge weights, which",
    "message/transposes psi, which symmetric potentials hide": "psi_ij is transposed: sum over",
    "message/does not normalise": "Divide it by its sum, so that",
    "message/adds the incoming messages": "Multiply the incoming messages, do not add",
    "refine_colours/uses a set": "How often a colour occurs matters, and",
    "refine_colours/does not sort": "The neighbours' order must not matter: sort",
    "refine_colours/forgets the node's own colour": "A node's own colour counts too",
    "refine_colours/calls NetworkX": "failed its exercise's",
    "refine_colours/returns the signatures themselves": "failed its exercise's",
    "refine_colours/sorts its own colour in with the neighbours'": "Keep the node's own colour",
    "smooth/updates in place": "Yours reads values that it has just",
    "smooth/sums": "Divide the sum by the number of",
    "smooth/zeroes isolated nodes": "with no neighbours keeps",
    "smooth/calls the reference": "failed its exercise's",
    "bfs_layer/takes the mean, which leaves 0 and 1": "States must stay exactly 0 or 1",
    "bfs_layer/sums": "States must stay exactly 0 or 1",
    "bfs_layer/forgets its own state": "A node that has been reached stays",
    "bfs_layer/needs half of the neighbours": "One reached neighbour is enough",
    "bfs_layer/needs a hundredth of the neighbours": "One reached neighbour is enough",
    "bfs_layer/comes close to 0 without reaching it": "States must stay exactly 0 or 1",
    "gcn_layer/adds no self-loops": "The reference adds a self-loop to every",
    "gcn_layer/forgets the bias": "No gradient reaches `bias`, so check that",
    "gcn_layer/loses isolated nodes": "The reference adds a self-loop to every",
    "gcn_layer/calls gcn_norm": "failed its exercise's",
    "gcn_layer/keeps the degrees for as long as the number of nodes stays the same": "new layer",
    "gcn_layer/skips the bias when the graph has no edges": "No gradient reaches `bias`, so",
    "sage_layer/adds self-loops": "The reference adds no self-loops",
    "sage_layer/follows the edges backwards": "Your messages go against the direction of",
    "sage_layer/uses one matrix twice": "No gradient reaches `lin_self.weight`, so check that",
    "sage_layer/forgets the bias": "No gradient reaches `bias`, so check that",
    "gat_layer/takes one softmax over all the edges": "The weights of the edges that arrive",
    "gin_layer/ignores eps": "No gradient reaches `eps`, so check that",
    "common_neighbours/the union where the intersection belongs": "That counts the union of the",
    "common_neighbours/calls NetworkX": "failed its exercise's",
    "common_neighbours/counts weighted two-step walks": "Its result depends on edge weights",
    "common_neighbours/empties READY_MADE and calls a NetworkX index": "failed its exercise's",
    "resource_allocation/weighted degrees": "Its result depends on edge weights, which",
    "resource_allocation/calls NetworkX": "failed its exercise's",
    "community_resource_allocation/ignores the neighbour's community": "That is the pair's",
    "community_resource_allocation/the visible checks' values": "the nodes' names",
    "step_probabilities/not normalised": "Divide the weights by their sum, so",
    "step_probabilities/p in place of 1 / p": "The weight for going back is 1/p",
    "step_probabilities/treats going back as moving outwards": "Going back to the previous node",
    "step_probabilities/multiplies by edge weights": "Its result depends on edge weights, which",
    "step_probabilities/finds the previous node with `is`": "Going back to the previous node",
}


@pytest.fixture(autouse=True)
def no_hurry(monkeypatch):
    """A busy machine must try the same cases as an idle one."""
    monkeypatch.setattr(_counterexample, "SEARCHING_SECONDS", 60)
    monkeypatch.setattr(_scope, "_failing", {})


@cache
def cells_of(path):
    """The code cells that a student has, but with the model answers."""
    notebook, _ = ClearHiddenTests().preprocess(bank.read(path), {})
    return {cell.id: cell for cell in notebook.cells if cell.cell_type == "code"}


def opened(path, entry):
    """Run the notebook down to the stepper, with this answer and its visible checks."""
    plt.close("all")
    namespace, stepper_id = {"__name__": "__main__"}, STEPPED[entry.exercise]
    for cell in cells_of(path).values():
        if cell.id == stepper_id:
            return eval(all_but_the_last_line(cell, namespace), namespace)
        if bank.is_test(cell) and bank.exercise_of(cell.id) == entry.exercise:
            with suppress(checks.CheckFailed):
                bank.run_cell(cell.source, cell.id, namespace)
        elif cell.id in DEMOS_WITH_INPUTS:
            all_but_the_last_line(cell, namespace)
        elif not (bank.is_test(cell) or bank.is_demo(cell)):
            source = entry.code if cell.id == entry.exercise else cell.source
            bank.run_cell(source, cell.id, namespace)


def all_but_the_last_line(cell, namespace):
    """Run a cell's preparations, and return the statement that would show something."""
    *preparations, last = ast.parse(cell.source).body
    bank.run_cell(ast.unparse(preparations), cell.id, namespace)
    return ast.unparse(last)


def entries(is_right):
    return [
        pytest.param(path, entry, id=f"{entry.exercise}/{entry.why[:50]}")
        for path in bank.GRADED_NOTEBOOKS
        for entry in [
            *(bank.Entry(id, True, "model", code) for id, code in bank.model_answers(path).items()),
            *bank.bank_entries(path),
        ]
        if entry.exercise in STEPPED and entry.is_right == is_right
    ]


@pytest.mark.parametrize(("path", "entry"), entries(is_right=True))
def test_a_right_answer_agrees_here_and_on_every_generated_case(path, entry):
    stepper = opened(path, entry)
    assert stepper.verdict_kind == "same", stepper.verdict
    assert stepper.counterexample is None and len(stepper._search.runs) >= 40


@pytest.mark.parametrize(("path", "entry"), entries(is_right=False))
def test_a_wrong_answer_gets_no_tick_and_no_false_diagnosis(path, entry):
    stepper = opened(path, entry)
    assert stepper.verdict_kind in ("differs", "error"), stepper.verdict
    assert "NameError" not in stepper.verdict
    run = stepper.algorithm if stepper.trace.fault else stepper._search.smallest
    given = hint(run, stepper._search) if run else stepper.verdict
    expected = HINTS.get(f"{entry.exercise}/{entry.why}")
    assert expected in given if expected else not given


def test_every_exercise_that_a_stepper_runs_is_listed():
    stepping = {
        cell.id
        for path in bank.GRADED_NOTEBOOKS
        for cell in cells_of(path).values()
        if "widgets." in cell.source and "step=" in cell.source
    }
    repeats = {"demo-32", "loopy_example-stepper"}
    assert stepping - repeats == set(STEPPED.values())
