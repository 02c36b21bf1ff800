"""Steppers: watch an algorithm run on any graph, with your own version of it beside the reference.

Each is imported when first used, so that importing this package costs nothing.
"""

from importlib import import_module
from typing import Any

# Each name is a function in the module of the same name under steppers/.
__all__ = [
    "belief_propagation",
    "bfs",
    "iterative_classification",
    "link_scores",
    "node2vec_walk",
    "pagerank",
    "picture",
    "receptive_field",
    "relational_classification",
    "smoothing",
    "training",
    "weisfeiler_leman",
]


def __getattr__(name: str) -> Any:
    if name not in __all__:
        raise AttributeError(f"There is no stepper {name!r}. Choose from: {', '.join(__all__)}.")
    return getattr(import_module(f"{__name__}.steppers.{name}"), name)


def __dir__() -> list[str]:
    return __all__
