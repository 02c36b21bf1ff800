import numpy as np
import pytest
from scipy.spatial.distance import pdist

from graphstep.widgets._training.projection import HALF_SIZE, Projection


def test_a_flat_embedding_keeps_its_distances():
    random = np.random.default_rng(0)
    flat = random.normal(size=(30, 2)) @ random.normal(size=(2, 16))
    assert pdist(Projection().coordinates(flat)) == pytest.approx(pdist(flat))


def test_the_picture_stays_steady_while_the_principal_components_change_places():
    points = np.random.default_rng(0).normal(size=(200, 4))
    projection, pictures = Projection(), []
    for t in np.linspace(0, 1, 200):
        coordinates = projection.coordinates(points * [3 - 2.5 * t, 2, 1 + 2 * t, 0.2])
        pictures.append(projection.fitted(coordinates))
    assert np.abs(np.diff(pictures, axis=0)).max() < 0.12
    assert (np.abs(pictures) <= HALF_SIZE + 1e-9).all()
    assert np.corrcoef(pdist(coordinates), pdist(points[:, 1:3] * [2, 3]))[0, 1] > 0.99


@pytest.mark.parametrize("shape", [(1, 1), (1, 5), (2, 5), (6, 1), (6, 8)])
def test_a_collapsed_embedding_is_drawn_at_the_centre(shape):
    projection = Projection()
    for _ in range(2):
        picture = projection.fitted(projection.coordinates(np.ones(shape)))
        assert picture.tolist() == [[0, 0]] * shape[0]
