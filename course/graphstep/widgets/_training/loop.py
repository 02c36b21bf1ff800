"""A learner's training loop, run one epoch at a time and kept apart from everything else."""

import math
import random
from collections.abc import Callable, Iterator, Mapping
from dataclasses import dataclass
from itertools import chain, islice
from numbers import Real
from typing import Any

import numpy as np
import torch

from graphstep.checks._brief import brief
from graphstep.graphs import MAX_NODES
from graphstep.widgets._learner import Unusable, unusable
from graphstep.widgets._training.record import Epoch


@dataclass(frozen=True)
class GlobalState:
    """What training code shares with the rest of the process without saying so."""

    torch_random: torch.Tensor
    numpy_random: Any
    python_random: Any
    gradients: bool

    @classmethod
    def now(cls) -> "GlobalState":
        randoms = torch.get_rng_state(), np.random.get_state(), random.getstate()
        return cls(*randoms, torch.is_grad_enabled())

    def restore(self) -> None:
        torch.set_rng_state(self.torch_random)
        np.random.set_state(self.numpy_random)
        random.setstate(self.python_random)
        torch.set_grad_enabled(self.gradients)


class TrainingLoop:
    """The epochs of `run`, with random number generators of its own that start as they are now."""

    def __init__(self, run: Callable[[], Iterator[Any]]) -> None:
        self._run = run
        self._state = self._first_state = GlobalState.now()
        self._epochs: Iterator[Any] | None = None
        self.optimizer: Any = None

    @property
    def learning_rate(self) -> float | None:
        return float(self.optimizer.param_groups[0]["lr"]) if self.optimizer else None

    def set_learning_rate(self, rate: float) -> None:
        """Set the first parameter group's rate, and keep the other groups in proportion to it."""
        current = self.learning_rate
        for group in self.optimizer.param_groups if self.optimizer else ():
            group["lr"] = rate * (group["lr"] / current if current else 1)

    def next_epoch(self) -> Epoch | None:
        """Train for an epoch, or return None if the loop is over. Faults raise `Unusable`."""
        outside = GlobalState.now()
        self._state.restore()
        try:
            self._epochs = self._epochs or self._begin()
            return self._read(next(self._epochs))
        except StopIteration:
            return None
        except Unusable:
            raise
        except (Exception, SystemExit) as error:
            raise unusable(error, self._run, "run") from None
        finally:
            self._state = GlobalState.now()
            outside.restore()

    def rewind(self) -> None:
        """Go back to the start. A `with` block left open in the loop undoes nothing outside."""
        outside = GlobalState.now()
        self._epochs = self.optimizer = None
        self._state = self._first_state
        outside.restore()

    def _begin(self) -> Iterator[Any]:
        epochs = self._run()
        first = list(islice(epochs, 1)) if isinstance(epochs, Iterator) else []
        if not first:
            raise Unusable('The training function should `yield {"loss": loss}` once each epoch.')
        return chain(first, epochs)

    def _read(self, report: Any) -> Epoch:
        if not isinstance(report, Mapping) or "loss" not in report:
            raise Unusable(f'Each epoch should yield a dict with a "loss", found {brief(report)}.')
        values = {"loss": None, **report}
        optimizer, embedding = values.pop("optimizer", None), values.pop("embedding", None)
        if optimizer is not None and not hasattr(optimizer, "param_groups"):
            raise Unusable(f'"optimizer" should be a torch optimizer, found {brief(optimizer)}.')
        self.optimizer = optimizer
        metrics = {str(name): _number(name, value) for name, value in values.items()}
        return Epoch(metrics, None if embedding is None else _matrix(embedding))


def _number(name: str, value: Any) -> float:
    if isinstance(value, torch.Tensor | np.ndarray | np.generic) and math.prod(value.shape) == 1:
        value = value.item()
    if value is None and name != "loss":
        return np.nan  # a metric that is not measured every epoch
    if not isinstance(value, Real):
        found = f"shape {list(value.shape)}" if hasattr(value, "shape") else brief(value)
        raise Unusable(f'"{name}" should be a single number, found {found}.')
    return float(value)


def _matrix(embedding: Any) -> np.ndarray:
    if isinstance(embedding, torch.nn.Embedding):
        embedding = embedding.weight
    matrix = torch.as_tensor(embedding).detach().cpu().to(torch.float64, copy=True).numpy()
    matrix = matrix[:, None] if matrix.ndim == 1 else matrix
    if matrix.ndim != 2 or not matrix.size or len(matrix) > MAX_NODES:
        raise Unusable(
            f'"embedding" should have shape [points, dimensions] with at most {MAX_NODES:,} '
            f"points, found {list(matrix.shape)}."
        )
    return matrix
