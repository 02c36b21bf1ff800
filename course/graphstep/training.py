"""A feature matrix that acts as a dense tensor but does no work on its zeros."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

import torch
import torch.nn.functional as F
from scipy.sparse import csr_array, sparray
from torch import Tensor
from torch.utils._pytree import tree_map_only

# Layers ask these of every input, and none of them needs the entries.
_METADATA = {Tensor.size, Tensor.dim, Tensor.__len__} | {
    getattr(Tensor, name).__get__ for name in ("shape", "ndim", "dtype", "device", "layout")
}


def sparse_features(x: Tensor) -> Tensor:
    """Return a copy of the feature matrix `x` on which dropout and linear layers skip the zeros.

    Nearly 99% of Cora's features are zero, and a GCN spends most of an epoch on them. The result
    goes wherever `x` went, so the model does not change. Any other operation sees the dense matrix.

    >>> x = sparse_features(torch.eye(3))
    >>> F.linear(x, torch.tensor([[1.0, 2.0, 3.0]])).flatten()
    tensor([1., 2., 3.])
    """
    if x.dim() != 2 or x.dtype not in (torch.float32, torch.float64):
        raise ValueError(
            "Expected a float32 or float64 matrix with one row a node, "
            f"but found {x.dtype} of shape {list(x.shape)}."
        )
    if x.requires_grad:
        raise ValueError("These features are being learned, so their zeros cannot be skipped.")
    return _SparseFeatures(csr_array(x.to_dense().numpy()), x.dtype)


class _SparseFeatures(Tensor):
    matrix: csr_array

    def __new__(cls, matrix: csr_array, dtype: torch.dtype) -> "_SparseFeatures":
        features = Tensor._make_wrapper_subclass(cls, matrix.shape, dtype=dtype)
        features.matrix = matrix
        return features

    @cached_property
    def dense(self) -> Tensor:
        # An inference tensor would have no version counter, and could not be trained on later.
        with torch.inference_mode(False):
            return torch.from_numpy(self.matrix.toarray())

    @property
    def edited(self) -> bool:
        """Whether an in-place operation on the dense matrix has left the sparse one behind."""
        return "dense" in vars(self) and (self.dense._version > 0 or self.dense.requires_grad)

    @classmethod
    def __torch_function__(
        cls, func: Callable[..., Any], types: Any, args: Any = (), kwargs: Any = None
    ) -> Any:
        kwargs = kwargs or {}
        if func in _METADATA:
            with torch._C.DisableTorchFunctionSubclass():
                return func(*args, **kwargs)
        in_place = kwargs.get("inplace")
        if (
            func in _SHORTCUTS
            and args
            and type(args[0]) is cls
            and not (args[0].edited or in_place)
        ):
            return _SHORTCUTS[func](*args, **kwargs)
        return cls.__torch_dispatch__(func, types, args, kwargs)

    @classmethod
    def __torch_dispatch__(  # type: ignore[override]
        cls, func: Callable[..., Any], types: Any, args: Any = (), kwargs: Any = None
    ) -> Any:
        args, kwargs = tree_map_only(cls, lambda features: features.dense, (args, kwargs or {}))
        return func(*args, **kwargs)


class _Product(torch.autograd.Function):
    """`matrix @ weight`. SciPy transposes for free, which torch's sparse backward pass does not."""

    @staticmethod
    def forward(ctx: Any, matrix: sparray, weight: Tensor) -> Tensor:
        ctx.matrix = matrix
        return torch.from_numpy(matrix @ weight.detach().numpy())

    @staticmethod
    def backward(ctx: Any, gradient: Tensor) -> tuple[None, Tensor]:
        return None, _Product.apply(ctx.matrix.T, gradient)


def _linear(x: _SparseFeatures, weight: Tensor, bias: Tensor | None = None) -> Tensor:
    if weight.dtype != x.dtype or weight.shape[1:] != x.shape[1:]:
        return F.linear(x.dense, weight, bias)  # so that a mistake gets torch's own message
    product = _Product.apply(x.matrix, weight.t())
    return product if bias is None else product + bias


def _dropout(x: _SparseFeatures, p: float, training: bool, inplace: bool) -> Tensor:
    if not training:
        return x
    kept = F.dropout(torch.from_numpy(x.matrix.data), p).numpy()
    return _SparseFeatures(csr_array((kept, x.matrix.indices, x.matrix.indptr), x.shape), x.dtype)


_SHORTCUTS: dict[Callable[..., Any], Callable[..., Tensor]] = {
    F.linear: _linear,
    F.dropout: _dropout,
}
