"""Helpers that make training quick on a laptop and leave the model as plain PyG."""

from graphstep.training.features import sparse_features

__all__ = ["sparse_features"]
