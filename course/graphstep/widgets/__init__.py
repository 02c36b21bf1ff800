"""Steppers: watch an algorithm run on any graph, with your own version beside the reference."""

import lazy_loader

from graphstep.widgets import _notebook

_load, __dir__, __all__ = lazy_loader.attach_stub(__name__, __file__)


def __getattr__(name: str) -> object:
    if name not in __all__:
        raise AttributeError(f"There is no stepper {name!r}. Choose from: {', '.join(__all__)}.")
    return _load(name)


if _notebook.is_watched():
    from graphstep.widgets._stepper import preload

    preload()
