"""Colour scales, which turn a frame's values into places in a palette of at most 256 colours.

Ramps change steadily in lightness and classes use the Okabe-Ito colours, so that all of them can be
told apart with the common kinds of colour blindness.
"""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any, TypeAlias

import numpy as np

MISSING = 255  # the place of NaN, which is drawn hollow
CLASSES = [
    *["#0072b2", "#e69f00", "#009e73", "#cc79a7", "#56b4e9", "#d55e00", "#f0e442"],
    *["#7b68c8", "#999933", "#aa3377", "#44cfc0", "#8c5a3c"],
]
NEUTRAL = {"light": "#e4e6e9", "dark": "#555a61"}
SEQUENTIAL = {
    "light": ["#d9efb0", "#86d0b5", "#3fb0c3", "#2272b5", "#1c2a7d"],
    "dark": ["#4757a6", "#2c86ab", "#25a88b", "#86d355", "#fde94a"],
}


def ramp(stops: Sequence[str], count: int) -> list[str]:
    """`count` colours running evenly through `stops`."""
    channels = np.array([list(bytes.fromhex(stop[1:])) for stop in stops]).T
    places = np.linspace(0, len(stops) - 1, count)
    mixed = np.array([np.interp(places, range(len(stops)), channel) for channel in channels])
    return ["#" + colour.tobytes().hex() for colour in mixed.T.round().astype(np.uint8)]


@dataclass(frozen=True)
class Continuous:
    """Numbers from `low` to `high`. A `power` under 1 spreads out the small ones."""

    label: str
    low: float = 0.0
    high: float = 1.0
    power: float = 1.0
    diverging: bool = False  # the first class's colour, through neutral, to the second's
    sized: bool = False  # whether larger values get larger nodes

    def palette(self, theme: str) -> list[str]:
        stops = [CLASSES[0], NEUTRAL[theme], CLASSES[1]] if self.diverging else SEQUENTIAL[theme]
        return ramp(stops, MISSING)

    def share(self, shade: np.ndarray) -> np.ndarray:
        return np.clip((shade - self.low) / (self.high - self.low or 1), 0, 1)

    def places(self, shade: np.ndarray) -> np.ndarray:
        return np.nan_to_num(np.round(self.share(shade) ** self.power * (MISSING - 1)), nan=MISSING)

    def legend(self) -> dict[str, Any]:
        ticks = self.low + (self.high - self.low) * np.array([0, 0.5, 1]) ** (1 / self.power)
        return {"label": self.label, "ticks": ticks.tolist()}


@dataclass(frozen=True)
class Categorical:
    """Classes 0, 1, 2... with their `names`; -1 is neutral. Without names, numbers are shown."""

    label: str
    names: Sequence[str] = ()
    neutral: str = ""  # the name of class -1

    def palette(self, theme: str) -> list[str]:
        # Past the distinct hues come paler and deeper versions of them.
        tints = [ramp([colour, "#ffffff"], 3)[1] for colour in CLASSES]
        shades = [ramp([colour, "#000000"], 4)[1] for colour in CLASSES]
        return [NEUTRAL[theme], *((CLASSES + tints + shades) * 7)]

    def places(self, shade: np.ndarray) -> np.ndarray:
        return np.where(shade < 0, 0, np.nan_to_num(shade % 252 + 1, nan=MISSING))

    def legend(self) -> dict[str, Any]:
        keys = [[name, place + 1] for place, name in enumerate(self.names[:252]) if name]
        keys += [[self.neutral, 0]] if self.neutral else []
        return {
            "label": self.label,
            "keys": keys,
            "names": list(self.names),
            "neutral": self.neutral,
        }


@dataclass(frozen=True)
class Beliefs:
    """A probability for each named class: the likeliest one's colour, paler when less sure."""

    label: str
    names: Sequence[str]

    @property
    def _hues(self) -> int:
        return min(len(self.names), len(CLASSES))

    @property
    def _levels(self) -> int:
        return MISSING // self._hues

    def palette(self, theme: str) -> list[str]:
        fades = (ramp([NEUTRAL[theme], hue], self._levels) for hue in CLASSES[: self._hues])
        return [colour for fade in fades for colour in fade]

    def places(self, shade: np.ndarray) -> np.ndarray:
        chance = 1 / len(self.names)
        sureness = np.clip((shade.max(axis=1) - chance) / (1 - chance or 1), 0, 1)
        hue = shade.argmax(axis=1) % self._hues
        places = hue * self._levels + np.round(sureness**0.6 * (self._levels - 1))
        return np.nan_to_num(places, nan=MISSING)

    def legend(self) -> dict[str, Any]:
        places = self.places(np.eye(len(self.names))).tolist()
        return {"label": self.label, "keys": list(zip(self.names, places, strict=True))}


Scale: TypeAlias = Continuous | Categorical | Beliefs
