"""The same random numbers in every run, so that the same work always gets the same mark."""

import os
import random
import sys
from typing import Any


def seed_everything() -> None:
    """Seed the shared generators, and those that will ask the system for a seed."""
    entropy, seed = random.Random(0), random.Random.seed

    def seed_from_entropy(self: random.Random, a: Any = None, version: int = 2) -> None:
        seed(self, entropy.getrandbits(128) if a is None else a, version)

    # NumPy takes its seeds from `secrets`, which reads this private name.
    vars(random).update(_urandom=entropy.randbytes)
    random.Random.seed = seed_from_entropy  # type: ignore[method-assign]
    random.seed = random.seed.__self__.seed  # type: ignore[attr-defined]
    if hasattr(os, "register_at_fork"):  # Each worker of a pool needs numbers of its own.
        os.register_at_fork(after_in_parent=entropy.random, after_in_child=random.seed)
    random.seed()
    if numpy_random := sys.modules.get("numpy.random"):
        numpy_random.seed()
    if torch := sys.modules.get("torch"):
        torch.default_generator.manual_seed(0)
