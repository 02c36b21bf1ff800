"""A feature matrix that acts as a dense tensor but does no work on its zeros."""

from collections.abc import Callable
from functools import cached_property
from typing import Any

import numpy as np
import torch
import torch.nn.functional as F
from scipy.sparse import csr_array, sparray
from torch import Tensor

# Layers ask these of every input, and none of them needs the entries.
_METADATA = {Tensor.size, Tensor.dim, Tensor.__len__} | {
    getattr(Tensor, name).__get__ for name in ("shape", "ndim", "dtype", "device", "layout")
}


def sparse_features(x: Tensor) -> Tensor:
    """Return a copy of the feature matrix `x` on which dropout and linear layers skip the zeros.

    Nearly 99% of Cora's features are zero, and a GCN spends most of an epoch on them. The result
    goes wherever `x` went, so the model does not change. Any other operation sees the dense matrix.

    Examples
    --------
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
        # One number gives the tensor its shape and type: NaN, so that reading it raw shows.
        features = torch.tensor(torch.nan, dtype=dtype).expand(matrix.shape).as_subclass(cls)
        features.matrix = matrix
        return features

    @cached_property
    def dense(self) -> Tensor:
        # An inference tensor could not be trained on later.
        with torch.inference_mode(False):
            return torch.from_numpy(self.matrix.toarray())

    @property
    def edited(self) -> bool:
        """Whether the dense matrix has left the sparse one behind.

        Only the entries can tell: torch sees no edit that is made through `.data` or `.numpy()`.
        """
        if "dense" not in vars(self):
            return False
        if self.dense.requires_grad or self.dense.shape != self.matrix.shape:
            return True
        entries, stored = self.dense.numpy(), self.matrix.tocoo()
        if np.count_nonzero(entries != 0) != np.count_nonzero(stored.data):
            return True
        return not np.array_equal(entries[stored.coords], stored.data)

    @classmethod
    def __torch_function__(
        cls, func: Callable[..., Any], types: Any, args: Any = (), kwargs: Any = None
    ) -> Any:
        kwargs = kwargs or {}
        if func in _METADATA and "dense" not in vars(args[0]):
            return super().__torch_function__(func, types, args, kwargs)
        shortcut = func in _SHORTCUTS and args and type(args[0]) is cls
        if shortcut and not (kwargs.get("inplace") or args[0].edited):
            return _SHORTCUTS[func](*args, **kwargs)
        return cls.__torch_dispatch__(func, types, args, kwargs)

    @classmethod
    def __torch_dispatch__(  # type: ignore[override]
        cls, func: Callable[..., Any], types: Any, args: Any = (), kwargs: Any = None
    ) -> Any:
        return func(*_dense(args), **_dense(kwargs or {}))


def _dense(argument: Any) -> Any:
    """The argument, with the dense matrix in place of any sparse features inside it."""
    if type(argument) in (list, tuple):
        return type(argument)(map(_dense, argument))
    if type(argument) is dict:
        return {name: _dense(item) for name, item in argument.items()}
    return argument.dense if isinstance(argument, _SparseFeatures) else argument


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
