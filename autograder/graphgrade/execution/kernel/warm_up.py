"""Do once, before forking, the set-up that libraries put off until their first use."""

import io
import sys
from contextlib import suppress
from importlib import import_module
from typing import Any


def load(dotted: str) -> Any:
    """The object with this dotted name, or None."""
    found, path = None, ""
    try:
        for part in dotted.split("."):
            path = f"{path}.{part}" if path else part
            found = getattr(found, part) if hasattr(found, part) else import_module(path)
    except (Exception, SystemExit):  # the notebook's own import will show the reason
        return None
    return found


def _torch_optimiser() -> None:
    import torch

    weight = torch.ones(2, requires_grad=True)
    optimiser = torch.optim.Adam([weight])  # the first optimiser imports torch._dynamo
    optimiser.zero_grad()
    weight.sum().backward()
    optimiser.step()


def _figure() -> None:
    from matplotlib import pyplot

    figure, axes = pyplot.subplots()
    axes.plot([0, 1])
    figure.savefig(io.BytesIO(), format="png", bbox_inches="tight")
    pyplot.close(figure)


def _sparse_matrices() -> None:
    import scipy.sparse  # noqa: F401


WARM_UPS = {"torch": _torch_optimiser, "matplotlib.pyplot": _figure, "networkx": _sparse_matrices}


def warm_up() -> None:
    """Use each library that is loaded once."""
    for module in WARM_UPS.keys() & sys.modules.keys():
        with suppress(Exception):  # only speed depends on it
            WARM_UPS.pop(module)()
