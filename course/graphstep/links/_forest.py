"""From node embeddings to link probabilities, by a random forest."""

import numpy as np
from torch import Tensor

from graphstep.links._split import HeldOut


def forest_probabilities(z: Tensor, known: HeldOut, pairs: Tensor, *, seed: int = 0) -> np.ndarray:
    """The chance that each column of `pairs` is an edge, by a forest fitted on the `known` pairs.

    A pair's features are the element-wise product of its two rows of `z`. The known pairs should
    have been hidden from the embedding, as `split.val` is, to resemble the pairs to be scored.
    """
    from sklearn.ensemble import RandomForestClassifier  # a second to import, and needed only here

    if not known.positive.size(1):
        raise ValueError("The forest has no known pairs to learn from. Split with val above 0.")
    forest = RandomForestClassifier(random_state=seed)
    forest.fit(z[known.pairs].prod(0).numpy(force=True), known.labels.numpy())
    return forest.predict_proba(z[pairs].prod(0).numpy(force=True))[:, 1]
