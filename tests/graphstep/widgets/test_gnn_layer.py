from functools import partial

import networkx as nx
import numpy as np
import pytest
import torch
from hypothesis import given, settings
from torch import nn
from torch_geometric import nn as pyg
from torch_geometric.data import Data
from torch_geometric.utils import degree, scatter

from graphstep import widgets
from tests.graphstep.strategies import graphs
from tests.graphstep.widgets.steppers.use import working

PATH, X = nx.path_graph(3), [1, 2, 4]
EDGE_INDEX = torch.tensor([[0, 1, 1, 2, 3, 0], [1, 0, 2, 1, 2, 3]])


def with_weights(layer, **weights):
    for name, parameter in layer.named_parameters():
        nn.init.constant_(parameter, weights.get(name.split(".")[0], 0))
    return layer


def stages(stepper):
    return [entry.frame.caption.partition(":")[0] for entry in stepper.trace.entries]


def test_a_gcn_shows_the_numbers_that_the_notebook_works_out_on_paper():
    stepper = widgets.gnn_layer(PATH, with_weights(pyg.GCNConv(1, 1), lin=1), x=X, node=0)
    assert stages(stepper) == [
        "Features",
        "Edges",
        "Edge weights",
        "Messages",
        "Aggregate",
        "Update",
    ]
    assert working(stepper, 0, step=2) == [("from 0", "", "0.5"), ("from 1", "", "0.4082")]
    assert stepper.entry(3).frame.arrow_notes == ["0.5", "0.816"]
    assert np.ravel([*stepper.values(-1).values()]) == pytest.approx([1.3165, 2.7079, 2.8165], 1e-4)
    stepper.find(1)
    assert stepper.entry(3).frame.arrow_notes == ["0.408", "0.667", "1.63"]


def test_attention_weights_are_those_on_paper_and_pygs_own():
    layer = with_weights(pyg.GATConv(1, 1), lin=1, att_src=1, att_dst=-1)
    stepper = widgets.gnn_layer(PATH, layer, x=X)
    assert stages(stepper)[2] == "Attention weights"
    into = stepper.values(2)[1]
    assert [into[node][0] for node in range(3)] == pytest.approx([0.089, 0.109, 0.802], abs=1e-3)

    data, layer = Data(torch.randn(4, 3), EDGE_INDEX), pyg.GATv2Conv(3, 2, heads=2)
    edges, weights = layer(data.x, data.edge_index, return_attention_weights=True)[1]
    shown = widgets.gnn_layer(data, layer).values(2)
    found = [shown[target][source] for source, target in edges.T.tolist()]
    assert np.allclose(found, weights.detach(), atol=1e-5)


LAYERS = {
    "lazy": lambda: pyg.SAGEConv(-1, 2, aggr="max"),
    "several aggregates": lambda: pyg.SAGEConv(3, 2, aggr=["mean", "std"]),
    "edge features": lambda: pyg.GINEConv(nn.Linear(3, 2), edge_dim=2),
    "edge types": lambda: pyg.RGCNConv(3, 2, num_relations=2),
    "transformer": lambda: pyg.TransformerConv(3, 2, heads=2, edge_dim=2, dropout=0.5),
    "several passes": lambda: pyg.ChebConv(3, 2, K=3),
    "no weights": lambda: pyg.APPNP(K=2, alpha=0.1),
    "cached": lambda: pyg.GCNConv(3, 2, cached=False),
    "against the edges": lambda: pyg.GraphConv(3, 2, flow="target_to_source"),
    "an MLP on each edge": lambda: pyg.EdgeConv(pyg.MLP([6, 4, 2])),
    "positions": lambda: pyg.PointNetConv(nn.Linear(5, 2)),
}


@pytest.mark.parametrize("name", LAYERS)
def test_any_layer_plays_gives_its_own_output_and_agrees_with_a_twin(name):
    torch.manual_seed(0)
    extras = {"edge_attr": torch.randn(6, 2), "edge_type": torch.arange(6) % 2}
    data = Data(torch.randn(4, 3), EDGE_INDEX, pos=torch.randn(4, 2), **extras)
    layer, twin = LAYERS[name](), LAYERS[name]()
    state = torch.get_rng_state()
    stepper = widgets.gnn_layer(data, layer, twin)
    assert stepper.verdict_kind == "same" and "40 small" in stepper.verdict
    assert any(stage.startswith("Messages") for stage in stages(stepper))
    assert all(working(stepper, node, step) for node in range(4) for step in (0, 1, 2, -1))
    assert torch.equal(torch.get_rng_state(), state) and layer.training
    if name != "lazy":
        inputs = {key: data[key] for key in layer.forward.__code__.co_varnames if key in data}
        assert np.allclose(
            [*stepper.values(-1).values()], layer.eval()(**inputs).detach(), atol=1e-5
        )


@settings(max_examples=10)
@given(graphs())
def test_on_any_graph_the_messages_add_up_to_the_aggregate(G):
    stepper = widgets.gnn_layer(G, pyg.GCNConv)
    messages, aggregates = stepper.values(-3), stepper.values(-2)
    for node in G:
        assert np.allclose(np.sum([*messages[node].values()], axis=0), aggregates[node], atol=1e-4)


class Mine(pyg.MessagePassing):
    """PyG's GraphConv, but it transforms before it sends."""

    def __init__(self, ins, outs, aggr="sum", sign=1, own=1):
        super().__init__(aggr=aggr)
        self.lin_rel, self.lin_root = nn.Linear(ins, outs), nn.Linear(ins, outs, bias=False)
        self.sign, self.own = sign, own

    def forward(self, x, edge_index):
        heard = self.propagate(edge_index, x=x @ self.lin_rel.weight.T)
        return heard + self.lin_rel.bias + self.own * self.lin_root(x)

    def message(self, x_j):
        return self.sign * x_j


@pytest.mark.parametrize(
    ("slip", "finding"),
    [
        ({"sign": -1}, "the messages differ. On the edge from"),
        ({"aggr": "mean"}, "Yours takes the mean, and the reference the sum"),
        ({"own": 2}, "the update differs"),
    ],
)
def test_the_first_stage_that_differs_is_found_although_the_routes_differ(slip, finding):
    stepper = widgets.gnn_layer(PATH, pyg.GraphConv, lambda *sizes: Mine(*sizes, **slip))
    assert finding in stepper.verdict
    assert stepper.canvas.position == stepper.divergence.step
    assert stepper.canvas.selected == stepper.entry(1).frame.focus[0]
    assert "✗ differs" in str(stepper.canvas.detail["rows"])


def test_another_route_to_the_same_output_is_right():
    stepper = widgets.gnn_layer(PATH, pyg.GraphConv, Mine)
    assert stepper.verdict_kind == "same" and "by another route" in stepper.verdict
    assert "another route" in str(working(stepper, 1, step=2))


def test_a_reference_that_has_cached_another_graph_is_run_afresh():
    layer, x = pyg.GCNConv(1, 1, cached=True), torch.tensor([[1.0], [2.0], [4.0]])
    layer(x, torch.tensor([[0], [2]]))
    stepper = widgets.gnn_layer(PATH, with_weights(layer, lin=1), pyg.GCNConv(1, 1), x=x)
    assert stepper.values(-1)[0] == pytest.approx([1.3165], 1e-4) and stepper.verdict_kind == "same"


class Overwrites(Mine):
    def forward(self, x, edge_index):
        result = super().forward(x.clone(), edge_index)
        x *= 0
        return result


class Unwritten(Mine):
    def message(self, x_j):
        raise NotImplementedError


@pytest.mark.parametrize(
    ("layer", "step", "line"),
    [
        (pyg.GraphConv, Overwrites, "Overwrites changes its argument `x`"),
        (pyg.GraphConv, Unwritten, "Unwritten.message is not written yet"),
        (pyg.SAGEConv, Mine, "use names= to pair it with one of lin_l.weight"),
        (pyg.GraphConv(2, 2), Mine(2, 3), "has shape [3, 2]"),
    ],
)
def test_a_layer_that_cannot_be_compared_gets_a_line(layer, step, line):
    stepper = widgets.gnn_layer(PATH, layer, step)
    assert line in stepper.verdict and stages(stepper)[-1] == "Update"


@pytest.mark.parametrize(
    ("layer", "options", "message"),
    [
        (nn.Linear(2, 2), {}, "Expected a PyG MessagePassing layer"),
        (pyg.GCNConv(5, 2), {"x": X}, r"cannot run on this graph with x of shape \[3, 1\]"),
        (pyg.GCNConv, {"x": [1, 2]}, "x has 2 rows"),
        (pyg.GCNConv, {"node": 9}, "no node 9"),
    ],
)
def test_bad_arguments_are_named(layer, options, message):
    with pytest.raises((TypeError, ValueError), match=message):
        widgets.gnn_layer(PATH, layer, **options)


class DividesAfterwards(Mine):
    """A mean, but with no care for a node that hears nothing."""

    def propagate(self, edge_index, x):
        return super().propagate(edge_index, x=x) / degree(edge_index[1], len(x))[:, None]


def test_a_stage_is_not_blamed_at_a_node_whose_output_is_right():
    G = nx.DiGraph([(0, 1), (0, 2), (1, 2)])
    stepper = widgets.gnn_layer(G, partial(pyg.GraphConv, aggr="mean"), DividesAfterwards)
    assert "node 0: the update differs. Yours is [nan, nan]" in stepper.verdict


class PlainSoftmax(pyg.GATConv):
    def edge_update(self, alpha_j, alpha_i, edge_attr, index, ptr, dim_size):
        odds = nn.functional.leaky_relu(alpha_j + alpha_i, 0.2).exp()
        return odds / scatter(odds, index, dim_size=dim_size)[index]


def test_rounding_errors_in_a_wide_layer_are_no_fault():
    data = Data(torch.rand(4, 1433), EDGE_INDEX)
    stepper = widgets.gnn_layer(data, pyg.GATConv(1433, 7, heads=2), PlainSoftmax(1433, 7, heads=2))
    assert stepper.verdict_kind == "same", stepper.verdict
