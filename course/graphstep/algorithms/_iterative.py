"""Iterative classification: a node's features and its neighbours' classes, together."""

from collections.abc import Generator
from typing import Any, NamedTuple

import numpy as np
from scipy import sparse

from graphstep.algorithms._inputs import Labels, class_codes, node_array
from graphstep.graphs import AnyGraph, merged, transition_matrix

# A classifier that went on being refitted would never let the classes settle.
FITTED_ROUNDS = 5


class Round(NamedTuple):
    """The classifier's view of every node after one round, in the order of ``list(G)``."""

    predicted: np.ndarray  # [n] class numbers
    probabilities: np.ndarray  # [n, classes], the opinion that led to `predicted`
    shares: np.ndarray  # [n, classes] of the neighbours, in the round before; 0 in round 0


def iterative_classification(
    G: AnyGraph, features: Any, labels: Labels, *, weight: str | None = None, max_rounds: int = 50
) -> Generator[Round, None, bool]:
    r"""Yield each round of iterative classification, and return whether it converged.

    Round 0 is a logistic regression on the features $x_v$ alone. Each later round applies a
    second one to $(x_v, z_v)$, where $z_v$ is the share of $v$'s neighbours in each class:

    .. math:: z_{vc} = \frac{|\{u \in N(v) : y_u = c\}|}{|N(v)|}

    Both are fitted to the labelled nodes, which keep their labels; the second is fitted afresh
    in each of the first five rounds, as their neighbours' classes improve. When two neighbours
    want to change class in the same round only the surer does, or they could swap for ever.

    Parameters
    ----------
    features : dict of node -> vector, or array with a row for each node
    labels : dict of node -> class
        Classes are numbered in ascending order.

    Examples
    --------
    Node 2 looks like class 1, but its neighbours win it over.

    >>> G = nx.disjoint_union(nx.complete_graph(4), nx.complete_graph(4))
    >>> features = [0, 0, 0.6, 0, 1, 1, 1, 1]
    >>> rounds = list(iterative_classification(G, features, {0: 0, 1: 0, 4: 1, 5: 1}))
    >>> rounds[0].predicted.tolist(), rounds[-1].predicted.tolist()
    ([0, 0, 1, 0, 1, 1, 1, 1], [0, 0, 0, 0, 1, 1, 1, 1])

    References
    ----------
    .. [1] J. Neville and D. Jensen. Iterative classification in relational data. AAAI
       Workshop on Learning Statistical Models from Relational Data, 2000.
    """
    # scikit-learn takes a second to import, and only this method needs it.
    from sklearn.linear_model import LogisticRegression

    graph = merged(G, weight)
    classes, codes = class_codes(graph, labels)
    known = codes >= 0
    if len(np.unique(codes[known])) < 2:
        raise ValueError("labels must hold at least two classes to fit a classifier to.")
    x = _on_the_scale_of_shares(node_array(graph, features, "features").reshape(len(graph), -1))
    walk = transition_matrix(graph)
    one_hot = np.eye(len(classes))

    def fitted(inputs: sparse.csr_array) -> LogisticRegression:
        return LogisticRegression(max_iter=1000).fit(inputs[known], codes[known])

    probabilities = fitted(x).predict_proba(x)
    predicted = np.where(known, codes, probabilities.argmax(axis=1))
    yield Round(predicted, probabilities, np.zeros_like(probabilities))

    source, target = walk.nonzero()
    for number in range(max_rounds):
        shares = walk @ one_hot[predicted]
        inputs = sparse.hstack([x, sparse.csr_array(shares)], format="csr")
        if number < FITTED_ROUNDS:
            classifier = fitted(inputs)
        probabilities = classifier.predict_proba(inputs)
        gain = probabilities.max(axis=1) - probabilities[np.arange(len(graph)), predicted]
        wants = (gain > 0) & ~known
        sureness = np.argsort(np.argsort(gain, kind="stable"))
        rivals = wants[source] & wants[target]
        changes = wants.copy()
        changes[source[rivals & (sureness[source] < sureness[target])]] = False
        predicted = np.where(changes, probabilities.argmax(axis=1), predicted)
        yield Round(predicted, probabilities, shares)
        if not wants.any():
            return True
    return False


def _on_the_scale_of_shares(x: np.ndarray) -> sparse.csr_array:
    """Give the rows a total variance of 1, so that the features' units cannot drown the shares."""
    if (x != 0).mean() > 0.5:  # centring helps the solver, but would fill in a sparse matrix
        x = x - x.mean(axis=0)
    spread = np.sqrt(x.var(axis=0).sum())
    return sparse.csr_array(x) / (spread or 1.0)
