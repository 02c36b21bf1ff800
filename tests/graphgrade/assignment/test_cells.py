import pytest

from graphgrade.assignment import cells
from graphgrade.assignment.template import Template
from tests.graphgrade import damage
from tests.graphgrade import helpers as h


@pytest.mark.parametrize("kind", ["markdown", "code"])
def test_a_task_is_locked_and_marked_by_hand_whatever_its_cell_type(kind):
    notebook = damage.retype(h.notebook(h.task_cell("plot", 2, "# Plot it.")), "plot", kind)
    (slot,) = Template("hw1", notebook).slots
    assert slot.is_manual and cells.is_locked(slot.cell) and not cells.is_test(slot.cell)
