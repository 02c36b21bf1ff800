"""Compute the layout of Cora that the steppers ship: `python tools/lay_out_cora.py`."""

import numpy as np

from graphstep import datasets
from graphstep.graphs import indexed
from graphstep.widgets.drawing._layout import CORA_LAYOUT, arrange, centred


def main() -> None:
    links = indexed(datasets.cora()).links
    sources, targets = links.nonzero()
    np.savez_compressed(
        CORA_LAYOUT,
        positions=centred(arrange(links, effort=4)).astype(np.float32),
        links=np.sort(sources * links.shape[0] + targets).astype(np.int32),
    )


if __name__ == "__main__":
    main()
