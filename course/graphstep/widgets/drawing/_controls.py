"""The controls that several steppers offer for their settings."""

from collections.abc import Sequence
from typing import Any

import ipywidgets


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
