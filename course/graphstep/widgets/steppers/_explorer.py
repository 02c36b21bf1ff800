"""A stepper with settings to change, and a menu of what a click on a node does."""

from collections.abc import Callable, Mapping, Sequence
from functools import cached_property

import ipywidgets
import numpy as np

from graphstep.graphs import IndexedGraph, merged
from graphstep.widgets._stepper import Stepper
from graphstep.widgets.drawing._controls import menu

EXPLAIN: Mapping[str, Callable[[int], None]] = {"explain": lambda row: None}


class Explorer(Stepper):
    """Subclasses add controls in `settings`, and things to do to a node in `actions`."""

    click_menu: ipywidgets.Dropdown

    @cached_property
    def graph(self) -> IndexedGraph:
        return merged(self._source, self._weight)

    def settings(self) -> Sequence[ipywidgets.Widget]:
        return ()

    def actions(self) -> Mapping[str, Callable[[int], None]]:
        """What a click can do with a node's row, by name. The first is the default."""
        return EXPLAIN

    def controls(self) -> Sequence[ipywidgets.Widget]:
        if len(self.actions()) == 1:
            return self.settings()
        self.click_menu = menu("Click to", list(self.actions()))
        return [*self.settings(), self.click_menu]

    def clicked(self, row: int) -> None:
        if row >= 0 and len(actions := self.actions()) > 1:
            actions[self.click_menu.value](row)

    def neighbours(self, row: int) -> tuple[np.ndarray, np.ndarray]:
        """The rows of `G[node]`, and the weights of the edges to them."""
        edges = self.graph.adjacency
        span = slice(edges.indptr[row], edges.indptr[row + 1])
        used = edges.data[span] > 0
        return edges.indices[span][used], edges.data[span][used]
