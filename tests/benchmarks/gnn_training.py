"""A Cora GCN epoch beside PyG's dense example, and the accuracy of Homework 2's model solutions."""

import argparse
import time
from statistics import mean, median

import torch
import torch.nn.functional as F
from torch_geometric.nn import GCNConv
from torch_geometric.transforms import NormalizeFeatures

from graphstep import datasets
from graphstep.training import sparse_features
from tests.course import hw2


class GCN(torch.nn.Module):
    """The network of PyG's Cora example. Both sides of the comparison use it unchanged."""

    def __init__(self):
        super().__init__()
        self.first, self.second = GCNConv(1433, 16), GCNConv(16, 7)

    def forward(self, x, edge_index):
        x = self.first(F.dropout(x, 0.5, self.training), edge_index).relu()
        return self.second(F.dropout(x, 0.5, self.training), edge_index)


def train(prepare, seed, epochs):
    """The median milliseconds of wall time and of CPU time an epoch, and the test accuracy."""
    data = NormalizeFeatures()(datasets.cora(seed))
    x = prepare(data.x)
    torch.manual_seed(seed)
    model = GCN()
    optimizer = torch.optim.Adam(model.parameters(), lr=0.01, weight_decay=5e-4)
    walls, cpus = [], []
    for _ in range(epochs):
        wall, cpu = time.perf_counter(), time.process_time()
        optimizer.zero_grad()
        logits = model(x, data.edge_index)
        F.cross_entropy(logits[data.train_mask], data.y[data.train_mask]).backward()
        optimizer.step()
        walls.append(time.perf_counter() - wall)
        cpus.append(time.process_time() - cpu)
    is_right = model.eval()(x, data.edge_index).argmax(dim=1) == data.y
    return 1000 * median(walls), 1000 * median(cpus), is_right[data.test_mask].float().mean().item()


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="one split and 50 epochs")
    seeds, epochs = (range(1), 50) if parser.parse_args().quick else (range(5), 200)

    dense, ours = (
        [mean(column) for column in zip(*(train(f, s, epochs) for s in seeds), strict=True)]
        for f in (torch.clone, sparse_features)
    )
    print(f"| Cora GCN, {len(seeds)} x {epochs} epochs | ms an epoch | CPU ms | test accuracy |")
    print("|---|---|---|---|")
    for name, (wall, cpu, accuracy) in [("PyG, dense", dense), ("with sparse_features", ours)]:
        print(f"| {name} | {wall:.1f} | {cpu:.1f} | {accuracy:.1%} |")
    print(f"| speed-up (target 8x) | {dense[0] / ours[0]:.1f}x | {dense[1] / ours[1]:.1f}x | |")

    accuracies = hw2.gcn_accuracies(seeds)
    each = ", ".join(f"{accuracy:.1%}" for accuracy in accuracies)
    (lazy_mrr, lazy_hits), (mrr, hits) = hw2.umls_scores()
    print("\n| Homework 2 model solution | result | target |\n|---|---|---|")
    print(f"| GCN on Cora, mean of the splits | {mean(accuracies):.1%} ({each}) | 79% |")
    print(f"| TransE on UMLS, filtered MRR (Hits@10) | {mrr:.3f} ({hits:.3f}) | 0.75 |")
    print(f"| ranking by frequency | {lazy_mrr:.3f} ({lazy_hits:.3f}) | |")


if __name__ == "__main__":
    main()
