"""From node embeddings to link probabilities, by a random forest."""

import numpy as np
from torch import Tensor

from graphstep.links._split import HeldOut


def forest_probabilities(z: Tensor, known: HeldOut, pairs: Tensor, *, seed: int = 0) -> np.ndarray:
    """Return the chance that each column of `pairs` is an edge, by a random forest.

    Parameters
    ----------
    z
        A row for each node. A pair's features are the element-wise product of its two rows.
    known
        The pairs to fit to. Hide them from `z`, as `split.val` is, so that they resemble `pairs`.
    """
    from sklearn.ensemble import RandomForestClassifier  # a second to import, and needed only here

    if not known.positive.size(1):
        raise ValueError("The forest has no known pairs to learn from. Split with val above 0.")
    forest = RandomForestClassifier(random_state=seed)
    forest.fit(z[known.pairs].prod(0).numpy(force=True), known.labels.numpy())
    return forest.predict_proba(z[pairs].prod(0).numpy(force=True))[:, 1]
