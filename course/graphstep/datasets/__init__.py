"""The course's data, which needs no network, and a reader for your own graph files."""

from typing import TYPE_CHECKING, Any

from graphstep.datasets.bundled import (
    CORA_TOPICS,
    MUTAG_ATOMS,
    MUTAG_BONDS,
    KnowledgeGraph,
    cora,
    cora_citations,
    karate,
    mutag,
    umls,
)

if TYPE_CHECKING:
    from graphstep.datasets.graph_files import read_graph

__all__ = [
    "CORA_TOPICS",
    "MUTAG_ATOMS",
    "MUTAG_BONDS",
    "KnowledgeGraph",
    "cora",
    "cora_citations",
    "karate",
    "mutag",
    "read_graph",
    "umls",
]


def __getattr__(name: str) -> Any:
    """Import the file reader, and pandas with it, on first use."""
    if name == "read_graph":
        from graphstep.datasets.graph_files import read_graph

        return read_graph
    raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
