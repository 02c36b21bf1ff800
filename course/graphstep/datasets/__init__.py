"""The course's data, which needs no network, and a reader for your own graph files."""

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

__all__ = [
    "CORA_TOPICS",
    "MUTAG_ATOMS",
    "MUTAG_BONDS",
    "KnowledgeGraph",
    "cora",
    "cora_citations",
    "karate",
    "mutag",
    "umls",
]
