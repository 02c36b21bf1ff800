"""Read a column of weights, whichever decimal mark and grouping it was saved with."""

import re
from contextlib import suppress

import numpy as np

from graphstep.datasets.edges import GraphFileError


def read_weights(cells: tuple[str, ...], lines: np.ndarray, decimal: str | None) -> np.ndarray:
    if decimal != ",":
        with suppress(ValueError):
            if np.isfinite(weights := np.array(cells, dtype=float)).all():
                return weights
    readings = [_numbers(cells, mark) for mark in decimal or ".,"]
    whole = [weights for weights in readings if np.isfinite(weights).all()]
    if not whole:
        row = max(np.isfinite(weights).argmin() for weights in readings)
        found = f"{cells[row]!r} where a number belongs" if cells[row] else "no weight"
        raise GraphFileError(
            f"Line {lines[row]} has {found}. Correct it, or pass weight=False to ignore weights."
        )
    for row in np.flatnonzero(whole[0] != whole[-1])[:1]:
        raise GraphFileError(
            f"The weight {cells[row]} on line {lines[row]} could be {whole[0][row]:g} or "
            f'{whole[-1][row]:g}. Name the decimal mark: decimal="." or decimal=",".'
        )
    return whole[0]


def _numbers(cells: tuple[str, ...], decimal: str) -> np.ndarray:
    """Each cell's value given the decimal mark, or NaN. Thousands may be grouped."""
    group = "[,'’\\s]" if decimal == "." else "[.'’\\s]"
    number = re.compile(
        rf"[-+−]?(?=[{decimal}]?\d)(?:[1-9]\d{{0,2}}(?:{group}\d{{3}})+|\d*)(?:[{decimal}]\d*)?"
        r"(?:[eE][-+]?\d+)?"
    )
    values = {
        cell: float(re.sub(group, "", cell).replace(",", ".").replace("−", "-"))
        for cell in set(cells)
        if number.fullmatch(cell.strip())
    }
    return np.array([values.get(cell, np.nan) for cell in cells])
