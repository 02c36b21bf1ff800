"""The buttons, menus and sliders that change the steppers' settings."""

from collections.abc import Sequence
from typing import Any

import ipywidgets


class Counter(ipywidgets.Button, ipywidgets.ValueWidget):
    """A button whose value goes up by one at each click."""

    def __init__(self, value: int, description: str) -> None:
        super().__init__(value=value, description=description)
        self.on_click(lambda _: setattr(self, "value", self.value + 1))


def menu(description: str, options: Sequence[Any], **value: Any) -> ipywidgets.Dropdown:
    return ipywidgets.Dropdown(
        options=options,
        description=description,
        style={"description_width": "initial"},
        layout={"width": "max-content"},
        **value,
    )


def fraction_slider(name: str, value: float, step: float, tooltip: str) -> ipywidgets.FloatSlider:
    return ipywidgets.FloatSlider(
        value, min=0, max=1, step=step, description=name, tooltip=tooltip, continuous_update=False
    )
