"""The buttons, menus and sliders that the player and the steppers share."""

from collections.abc import Callable, Sequence
from typing import Any

import ipywidgets


def button(
    icon: str, tooltip: str, action: Callable[[], object], text: str = ""
) -> ipywidgets.Button:
    widget = ipywidgets.Button(icon=icon, tooltip=tooltip, description=text)
    widget.on_click(lambda _: action())
    return widget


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
