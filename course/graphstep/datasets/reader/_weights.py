"""Read weights, whichever decimal mark and grouping of thousands they were saved with."""

import re
from contextlib import suppress

import numpy as np
import pandas as pd


def take(edges: pd.DataFrame, weight: str | int, decimal: str | None) -> None:
    """Make numbers of the weights, which are in their own column or among the attributes."""
    if "weight" in edges:
        edges["weight"] = read(edges["weight"], decimal)
        return
    key = "weight" if isinstance(weight, bool) else str(weight)
    cells = [data.pop(key, None) for data in edges.get("data", ())]
    if weight is not False and any(cell is not None for cell in cells):
        filled = ["1" if cell is None else str(cell) for cell in cells]  # As NetworkX assumes.
        edges["weight"] = read(pd.Series(filled, edges.index), None)
    elif not isinstance(weight, bool):
        raise ValueError(f"No edge has an attribute called {weight!r}.")


def read(cells: pd.Series, decimal: str | None) -> np.ndarray:
    with suppress(ValueError):
        if decimal != "," and np.isfinite(plain := cells.to_numpy(float)).all():
            return plain
    values = [{cell: _number(cell, mark) for cell in set(cells)} for mark in decimal or ".,"]
    readings = [cells.map(value).to_numpy(float) for value in values]
    whole = [reading for reading in readings if np.isfinite(reading).all()]
    if not whole:
        row = max(np.isfinite(reading).argmin() for reading in readings)
        found = f"{cells.iloc[row]!r} where a number belongs" if cells.iloc[row] else "no weight"
        remedy = "Correct it, or pass weight=False."
        raise ValueError(
            f"{str(cells.index.name).title()} {cells.index[row]} has {found}. {remedy}"
        )
    for row in np.flatnonzero(whole[0] != whole[-1]):
        doubt = f"{cells.iloc[row]} on line {cells.index[row]} could be {whole[0][row]:g}"
        raise ValueError(f'{doubt} or {whole[-1][row]:g}. Pass decimal="." or decimal=",".')
    return whole[0]


def _number(cell: str, mark: str) -> float:
    group = "[,'’\\s]" if mark == "." else "[.'’\\s]"
    digits = rf"(?=[{mark}]?\d)([1-9]\d{{0,2}}({group}\d{{3}})+|\d*)([{mark}]\d*)?"
    if not re.fullmatch(rf"[-+−]?{digits}([eE][-+]?\d+)?", cell):
        return np.nan
    return float(re.sub(group, "", cell).replace(",", ".").replace("−", "-"))
