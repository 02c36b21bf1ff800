from functools import partial

import networkx as nx
import numpy as np
import pytest

from graphstep import widgets
from tests.graphstep.algorithms.cases import PHI, PSI, WEAK, five_node_tree
from tests.graphstep.widgets.steppers.answers import message
from tests.graphstep.widgets.steppers.use import choose, working


def test_the_tree_ends_on_its_exact_marginals():
    stepper = widgets.belief_propagation(five_node_tree(), PHI, PSI)
    assert stepper.values(-1)[3] == pytest.approx([0.153740, 0.846260], abs=1e-6)
    assert stepper.canvas.scene["titles"][-1] == "Exact marginals"
    assert stepper.trace.closing.startswith("Converged after 8 messages. With no cycles")
    choose(stepper, "Send", "round")
    assert stepper.trace.closing.startswith("Converged after 4 rounds.")


def test_the_working_shows_a_belief_and_the_message_just_sent():
    rows = working(widgets.belief_propagation(five_node_tree(), PHI, PSI), 3, step=2)
    assert ("exact", "by enumeration", "[0.1537, 0.8463]") in rows
    assert ("ψ, state 0", "0.1 × 1 + 1 × 0.9", "1") in rows
    assert rows[-1] == ("4 → 3", "each / 2.09", "[0.4785, 0.5215]")


def test_a_cycle_reports_its_gap_and_a_frustrated_graph_its_failure():
    loop = widgets.belief_propagation(nx.cycle_graph(3), {0: [2, 1]}, [[9, 1], [1, 9]])
    gap = loop.values(-1)[0][0] - 2 / 3
    assert loop.trace.closing.endswith(f"the gap is {gap:.2g}.")
    opposed = [[1, 50], [50, 1]]
    stuck = widgets.belief_propagation(nx.complete_graph(4), {0: [2, 1]}, opposed, by="round")
    assert stuck.trace.closing.startswith("Did not converge in 100 rounds.")


@pytest.mark.parametrize(
    ("step", "when", "node", "hint"),
    [
        (partial(message, transpose=True), 1, 1, "transposed"),
        (partial(message, normalise=False), 1, 1, "adds up to 1"),
        (lambda phi, psi, incoming: message(phi, psi, []), 2, 0, "incoming messages are missing"),
        (lambda phi, psi, incoming: message(np.ones(2), psi, incoming), 1, 1, "phi_i, is missing"),
    ],
)
def test_a_wrong_message_is_caught_where_it_arrives(step, when, node, hint):
    psi = dict.fromkeys([(0, 1), (1, 2)], [[4, 1], [2, 5]])
    stepper = widgets.belief_propagation(nx.path_graph(3), {2: [3, 1]}, psi, step)
    assert (stepper.divergence.step, stepper.divergence.node) == (when, node)
    assert hint in stepper.verdict


def test_nodes_may_differ_in_their_number_of_states():
    psi = {(0, 1): [[1, 2, 3], [4, 5, 6]]}
    stepper = widgets.belief_propagation(nx.path_graph(2), None, psi, message)
    assert stepper.verdict_kind == "same"
    assert stepper.values(-1) == {
        0: pytest.approx([6 / 21, 15 / 21]),
        1: pytest.approx([5 / 21, 7 / 21, 9 / 21]),
    }


def test_a_large_graph_goes_by_round_and_its_hub_is_not_held_against_a_plain_product():
    G = nx.star_graph(1200)
    stepper = widgets.belief_propagation(G, {1: [1, 3]}, WEAK, message, pos=nx.circular_layout(G))
    assert stepper.unit == "round" and stepper.verdict_kind == "same"
    with pytest.raises(ValueError, match='up to 100 edges.*Use by="round"'):
        widgets.belief_propagation(G, {}, WEAK, by="message")
