"""The harmless things that students and their editors do to a notebook."""

from copy import deepcopy

from hypothesis import strategies as st
from nbformat import v4

from tests.graphgrade.helpers import cell_named


def strip(nb, *, ids=True):
    """As an editor does that keeps nothing but the text."""
    for number, cell in enumerate(nb.cells):
        cell.metadata = {}
        if ids:
            cell.id = f"other-editor-{number}"
    return nb


def duplicate(nb, name, source=None, to=None):
    """As JupyterLab pastes a cell: the same metadata under a new id."""
    original = cell_named(nb, name)
    copy = deepcopy(original)
    copy.id = f"pasted-{len(nb.cells)}"
    copy.source = original.source if source is None else source
    nb.cells.insert(nb.cells.index(original) + 1 if to is None else to, copy)
    return nb


def delete(nb, *names):
    nb.cells = [cell for cell in nb.cells if cell.id not in names]
    return nb


def move(nb, name, to):
    cell = cell_named(nb, name)
    delete(nb, name).cells.insert(to, cell)
    return nb


def retype(nb, name, kind):
    old = cell_named(nb, name)
    new = getattr(v4, f"new_{kind}_cell")(old.source, id=name, metadata=old.metadata)
    nb.cells[nb.cells.index(old)] = new
    return nb


def insert(nb, after, source, kind="code"):
    cell = getattr(v4, f"new_{kind}_cell")(source, id=f"own-{len(nb.cells)}")
    nb.cells.insert(nb.cells.index(cell_named(nb, after)) + 1, cell)
    return nb


def edit(nb, name, source):
    cell_named(nb, name).source = source
    return nb


def tag(nb, name, *tags):
    cell_named(nb, name).metadata.tags = list(tags)
    return nb


@st.composite
def damaged(draw, nb):
    """Any mix of harmless damage. The answers keep their text."""
    nb = deepcopy(nb)
    flags = {cell.id: cell.metadata.get("nbgrader", {}) for cell in nb.cells}
    locked = [name for name in flags if flags[name].get("locked")]
    answers = [c.id for c in nb.cells if flags[c.id].get("solution") and c.cell_type == "code"]
    for _ in range(draw(st.integers(1, 6))):
        name = draw(st.sampled_from(locked + answers))
        if not any(cell.id == name for cell in nb.cells):
            continue
        place = draw(st.integers(0, len(nb.cells)))
        kinds = ["copy", "move", "retype", "tag"] + ["delete", "edit"] * (name in locked)
        match draw(st.sampled_from(kinds)):
            case "copy":
                duplicate(nb, name, to=place)
            case "move":
                move(nb, name, place)
            case "retype":
                retype(nb, name, draw(st.sampled_from(["markdown", "raw"])))
            case "tag":
                tag(nb, name, "skip-execution")
            case "delete":
                delete(nb, name)
            case "edit":
                edit(nb, name, draw(st.sampled_from(["", "pass", "assert False"])))
    if draw(st.booleans()):
        strip(nb, ids=draw(st.booleans()))
    return nb
