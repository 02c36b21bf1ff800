"""The reference layer and the learner's, as copies that hold the same weights."""

import copy
from collections.abc import Callable, Mapping
from typing import Any, TypeAlias

import torch
from torch import Tensor, nn
from torch_geometric.nn import MessagePassing

from graphstep.checks._brief import brief
from graphstep.widgets._learner import Unusable

# A layer, or what builds one from its numbers of input and output channels.
Layer: TypeAlias = nn.Module | Callable[[int, int], nn.Module]
Sizes: TypeAlias = list[int]


class LayerPair:
    """`names` pairs the learner's parameters, or modules, with the reference's."""

    def __init__(self, reference: Layer, yours: Layer | None, names: Mapping[str, str]) -> None:
        self._reference, self._yours, self._names = reference, yours, names
        self._built: dict[tuple[Any, ...], nn.Module] = {}
        self.has_weights = isinstance(reference, nn.Module)
        self.has_sizes = self.has_weights or isinstance(yours, nn.Module)

    def sizes(self, width: int | None) -> Sizes:
        """The channels in and out: those of a layer that is already built, or else two."""
        layers = [each for each in (self._reference, self._yours) if isinstance(each, nn.Module)]
        modules = [module for layer in layers for module in layer.modules()]

        def first(*names: str) -> int:
            found = (getattr(module, name, 0) for module in modules for name in names)
            return next((size for size in found if isinstance(size, int) and size > 0), 2)

        return [width or first("in_channels", "in_features"), first("out_channels")]

    def reference(self, sizes: Sizes) -> nn.Module:
        """A fresh copy, which remembers no earlier graph."""
        key = ("reference", *sizes)
        if key not in self._built:
            layer = self._built[key] = _build(self._reference, sizes)
            if not any(isinstance(module, MessagePassing) for module in layer.modules()):
                raise TypeError(f"Expected a PyG MessagePassing layer, found {brief(layer)}.")
        layer = copy.deepcopy(self._built[key])
        for module in layer.modules():
            if hasattr(module, "cached"):
                module.cached = False  # type: ignore[assignment]
                for name in [name for name in vars(module) if name.startswith("_cached")]:
                    setattr(module, name, None)
        return layer

    def yours(self, sizes: Sizes, reference: nn.Module, *, fresh: bool = False) -> nn.Module:
        """Their layer, with the weights of `reference`. One copy meets many graphs, as in use."""
        key = ("yours", *sizes)
        if fresh or key not in self._built:
            assert self._yours
            key = ("fresh",) if fresh else key
            self._built[key] = _build(self._yours, sizes)
        layer, weights = self._built[key], reference.state_dict()
        shared = {}
        for name, own in layer.state_dict().items():
            if (theirs := weights.get(self.partner(name))) is None:
                raise Unusable(
                    f"the reference has nothing named {self.partner(name)!r}. Take {name!r} out of "
                    f"your layer, or use names= to pair it with one of {', '.join(weights)}."
                )
            if not nn.parameter.is_lazy(own) and own.numel() != theirs.numel():
                raise Unusable(
                    f"your layer's {name} has shape {list(own.shape)}, and the reference's "
                    f"{self.partner(name)} has {list(theirs.shape)}. Give both the same sizes."
                )
            shared[name] = theirs if nn.parameter.is_lazy(own) else theirs.reshape(own.shape)
        layer.load_state_dict(shared)
        return layer

    def partner(self, name: str) -> str:
        """The reference's name for one of the learner's parameters."""
        for own in sorted(self._names, key=len, reverse=True):
            if f"{name}.".startswith(f"{own}."):
                return self._names[own] + name.removeprefix(own)
        return name


def drawn(seed: int) -> Callable[[Tensor], Tensor]:
    """Draws weights in the shape of each parameter that it is given."""
    generator = torch.Generator().manual_seed(seed)

    def draw(parameter: Tensor) -> Tensor:
        # In a wide layer, large weights would magnify rounding errors until right layers differ.
        scale = min(0.5, parameter.shape[-1] ** -0.5) if parameter.ndim else 0.5
        return scale * torch.randn(parameter.shape, generator=generator)

    return draw


def _build(layer: Layer, sizes: Sizes) -> nn.Module:
    # Building a layer draws its weights, which must not move the notebook's random numbers.
    with torch.random.fork_rng(devices=[]):
        built = copy.deepcopy(layer) if isinstance(layer, nn.Module) else layer(*sizes)
    if not isinstance(built, nn.Module):
        raise TypeError(f"Expected a layer, or a function that builds one, found {brief(built)}.")
    return built.cpu().float().eval()
