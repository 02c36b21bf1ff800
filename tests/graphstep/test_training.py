import copy
import pickle

import numpy as np
import pytest
import torch
import torch.nn.functional as F
from hypothesis import given, settings
from hypothesis import strategies as st
from torch_geometric.data import Data
from torch_geometric.nn import GATConv, GCNConv, GINConv, SAGEConv

from graphstep.training import sparse_features

EDGE_INDEX = torch.tensor([[0, 1, 1, 2, 3], [1, 0, 2, 1, 0]])


def mostly_zeros(rows=4, columns=6, density=0.4, seed=0):
    torch.manual_seed(seed)
    return torch.randn(rows, columns) * (torch.rand(rows, columns) < density)


def output_and_gradients(layer, *inputs):
    out = layer(*inputs)
    return out, torch.autograd.grad(out.square().sum(), list(layer.parameters()))


@settings(max_examples=30)
@given(st.integers(1, 9), st.integers(1, 9), st.floats(0, 1), st.integers(0, 99), st.booleans())
def test_a_linear_layer_gives_the_dense_values_and_gradients(rows, columns, density, seed, bias):
    x = mostly_zeros(rows, columns, density, seed)
    layer = torch.nn.Linear(columns, 3, bias=bias)
    torch.testing.assert_close(
        output_and_gradients(layer, sparse_features(x)), output_and_gradients(layer, x)
    )


@pytest.mark.parametrize(
    "make", [GCNConv, SAGEConv, GATConv, lambda i, o: GINConv(torch.nn.Linear(i, o))]
)
def test_pyg_layers_give_the_dense_values_and_gradients(make):
    x = mostly_zeros()
    layer = make(6, 3)
    torch.testing.assert_close(
        output_and_gradients(layer, sparse_features(x), EDGE_INDEX),
        output_and_gradients(layer, x, EDGE_INDEX),
    )


def test_a_gcn_never_builds_the_dense_matrix():
    x = sparse_features(mostly_zeros())
    dropped = F.dropout(x, 0.5)
    GCNConv(6, 2)(dropped, EDGE_INDEX).sum().backward()
    assert "dense" not in vars(x) and "dense" not in vars(dropped)


def test_dropout_drops_its_share_and_scales_the_rest():
    x = mostly_zeros(100, 100)
    dropped = torch.nn.Dropout(0.25)(sparse_features(x)).clone()
    kept = dropped != 0
    torch.testing.assert_close(dropped[kept], x[kept] / 0.75)
    assert kept.sum() / (x != 0).sum() == pytest.approx(0.75, abs=0.03)


def test_dropout_leaves_its_input_alone_and_is_off_in_evaluation():
    x = mostly_zeros()
    features = sparse_features(x)
    F.dropout(features, 0.9)
    assert torch.equal(F.dropout(features, 0.9, training=False), x)


@pytest.mark.parametrize(
    "use",
    [
        lambda x: x[[2, 0]],
        lambda x: x @ torch.ones(6, 2),
        lambda x: torch.cat([x, x], dim=1),
        lambda x: torch.from_numpy(x.numpy()),
        lambda x: Data(x=x).clone().x,
        lambda x: pickle.loads(pickle.dumps(x)),
        copy.deepcopy,
        lambda x: torch.stack(tensors=(x, x)),
        lambda x: torch.from_numpy(np.asarray(x)),
        lambda x: torch.as_tensor(x, dtype=torch.float64),
        lambda x: torch.Tensor(x) + 0,
        lambda x: torch.nn.Parameter(x.detach()),
        lambda x: torch.from_dlpack(x),
        lambda x: x.contiguous().view(-1),
    ],
)
def test_any_other_operation_sees_the_dense_matrix(use):
    x = mostly_zeros()
    assert torch.equal(use(sparse_features(x)), use(x))


def test_an_edit_in_place_reaches_the_next_layer():
    x = mostly_zeros()
    features = sparse_features(x)
    features[0][1] = x[0][1] = 7.0
    layer = torch.nn.Linear(6, 2)
    torch.testing.assert_close(layer(features), layer(x))


@pytest.mark.parametrize(
    "handle",
    [
        lambda x: x,
        lambda x: x.data,
        lambda x: x.detach(),
        lambda x: x.numpy(),
        lambda x: x.T[1:],
        lambda x: x.data.view(-1),
        np.asarray,
        torch.from_dlpack,
    ],
)
@pytest.mark.parametrize(("factor", "term"), [(5, 0), (0, 0), (1, 1)])
def test_an_edit_through_any_handle_on_the_memory_reaches_the_next_layer(handle, factor, term):
    x, layer = mostly_zeros(), torch.nn.Linear(6, 2)
    features = sparse_features(x)
    handles = [handle(features), handle(x)]
    layer(features)  # a handle may be kept, and used only after a layer has run
    for entries in handles:
        entries *= factor
        entries += term
    torch.testing.assert_close(layer(features), layer(x))
    torch.testing.assert_close(F.dropout(features, 0.0).sum(), x.sum())


@pytest.mark.parametrize("new", [torch.ones(4, 6), torch.ones(2, 6), torch.ones(4, 6).double()])
def test_replacing_the_data_reaches_the_next_layer(new):
    features = sparse_features(mostly_zeros())
    features.data = new
    assert (features.shape, features.dtype) == (new.shape, new.dtype)
    assert torch.equal(F.linear(features, new), F.linear(new, new))


def test_looking_at_the_entries_keeps_the_zeros_skipped():
    x = sparse_features(mostly_zeros())
    assert x.numpy().sum() == pytest.approx(x.data.sum().item())
    dropped = F.dropout(x, 0.5)
    GCNConv(6, 2)(dropped, EDGE_INDEX).sum().backward()
    assert type(dropped) is type(x) and "dense" not in vars(dropped)


def test_a_gradient_can_be_taken_with_respect_to_the_features():
    features = sparse_features(mostly_zeros())
    features.requires_grad_()
    F.linear(features, torch.ones(2, 6)).sum().backward()
    assert torch.equal(features.grad, torch.full((4, 6), 2.0))


def test_a_layer_of_the_wrong_width_gets_torchs_message():
    with pytest.raises(RuntimeError, match="4x6 and 5x2"):
        torch.nn.Linear(5, 2)(sparse_features(mostly_zeros()))


@pytest.mark.parametrize(
    ("x", "cause"),
    [
        (torch.ones(3), r"shape \[3\]"),
        (torch.ones(2, 2, dtype=torch.long), "int64"),
        (torch.ones(2, 2, requires_grad=True), "being learned"),
    ],
)
def test_unsuitable_features_are_refused_with_the_cause(x, cause):
    with pytest.raises(ValueError, match=cause):
        sparse_features(x)
