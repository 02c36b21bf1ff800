"""A layer's stages in words and short vectors, for one node."""

from collections.abc import Hashable, Sequence

import numpy as np

from graphstep.widgets._layers.agreement import Match
from graphstep.widgets._layers.recording import (
    AGGREGATE,
    EDGES,
    FEATURES,
    MESSAGES,
    WEIGHTS,
    Stage,
)
from graphstep.widgets._text import counted, listed, number
from graphstep.widgets._trace import Row

SHOWN_CHANNELS = 8


def short(vector: np.ndarray, limit: int = 4, digits: int = 3) -> str:
    items = [number(value, digits) for value in vector[: limit + 1].round(7)]
    return items[0] if len(items) == 1 else f"[{listed(items, limit=limit)}]"


def title(stage: Stage) -> str:
    return "attention weights" if stage.is_attention else stage.name


def caption(stage: Stage, row: int, node: Hashable, turns: int) -> str:
    heading = title(stage).capitalize()
    if turns > 1 and stage.name in (EDGES, WEIGHTS, MESSAGES, AGGREGATE):
        heading += f", pass {stage.turn + 1} of {turns}"
    return f"{heading}: {_sentence(stage, row, node)}"


def _sentence(stage: Stage, row: int, node: Hashable) -> str:
    if stage.name == FEATURES:
        return f"each node starts with {counted(stage.numbers.shape[1], 'number')}."
    if stage.name == EDGES:
        sources = [source for source, _ in stage.into(row)]
        itself = ", itself included" * (row in sources)
        return f"node {node} hears from {counted(len(sources), 'node')}{itself}."
    if stage.is_attention:
        heads = ", in each head" * (stage.numbers.shape[1] > 1)
        return f"the weights of the edges into node {node} add up to 1{heads}."
    if stage.name == WEIGHTS:
        return f"each edge into node {node} scales what it carries."
    if stage.name == MESSAGES:
        return f"each edge brings {counted(stage.numbers.shape[1], 'number')} to node {node}."
    value = short(stage.numbers[row])
    if stage.name == AGGREGATE:
        return f"the {stage.reduction or 'aggregate'} of node {node}'s messages is {value}."
    return f"the layer's output for node {node} is {value}."


def working(stage: Stage, match: Match | None, row: int, nodes: Sequence[Hashable]) -> list[Row]:
    """The stage's lines for a node, with the learner's numbers under any that differ."""
    lines = _lines(stage, row, nodes)
    theirs = _lines(match.stage, row, nodes) if match and match.unlike[row] else lines
    rows: list[Row] = []
    for name in {**lines, **theirs}:
        rows.append((name, "", lines.get(name, "none")))
        if match and theirs.get(name) != lines.get(name):
            outcome = "✗ differs" if match.wrong[row] else "another route"
            rows.append(("yours", outcome, theirs.get(name, "none")))
    rows = rows or ["No edge arrives at this node."]
    return [*rows, ("yours", "✓ agrees", "")] if match and not match.unlike[row] else rows


def mismatch(stage: Stage, yours: Stage, row: int, nodes: Sequence[Hashable]) -> str:
    start = f"the {title(stage)} differ{'s' * (stage.edges is None)}."
    if stage.name == EDGES:
        heard = [listed([nodes[at] for at, _ in each.into(row)]) for each in (yours, stage)]
        own, expected = (names or "no node" for names in heard)
        return f"{start} Yours hears from {own}, and the reference from {expected}."
    own_lines, lines = (_lines(each, row, nodes) for each in (yours, stage))
    names = [name for name in {**lines, **own_lines} if own_lines.get(name) != lines.get(name)]
    if not names:
        wide = stage.numbers.shape[1] > SHOWN_CHANNELS
        return start + f" Look past the first {SHOWN_CHANNELS} channels." * wide
    place = "Yours" if stage.edges is None else f"On the edge {names[0]}, yours"
    own, expected = (each.get(names[0], "missing") for each in (own_lines, lines))
    return f"{start} {place} is {own}, the reference is {expected}."


def broken_rule(stage: Stage, yours: Stage, row: int) -> str:
    if stage.name == EDGES and stage.edges is not None and yours.edges is not None:
        own, expected = ({*map(tuple, each.tolist())} for each in (yours.edges, stage.edges))
        if own != expected == {edge[::-1] for edge in own}:
            return "Your messages go against the direction of the edges."
        if own != expected and all(source == target for source, target in own ^ expected):
            loops = "a self-loop to every node" if own < expected else "no self-loops"
            return f"The reference adds {loops}."
    if stage.is_attention and not yours.sums_to_one:
        return "The weights of the edges that arrive at one node must add up to 1."
    if yours.reduction and stage.reduction and yours.reduction != stage.reduction:
        return f"Yours takes the {yours.reduction}, and the reference the {stage.reduction}."
    return ""


def _lines(stage: Stage, row: int, nodes: Sequence[Hashable]) -> dict[str, str]:
    if stage.edges is None:
        return {stage.name: short(stage.numbers[row], SHOWN_CHANNELS, 4)}
    lines: dict[str, str] = {}
    for source, numbers in stage.into(row):
        name = f"from {nodes[source]}"
        text = "an edge" if stage.name == EDGES else short(numbers, SHOWN_CHANNELS, 4)
        # A weight cannot be read from the message of a source that is zero.
        text = text.replace("nan", "unknown") if stage.name == WEIGHTS else text
        lines[name] = f"{lines[name]} and {text}" if name in lines else text
    return lines
