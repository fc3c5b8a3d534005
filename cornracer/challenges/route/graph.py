"""All that a search knows about the world."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

NO_EDGE = -1


class Graph(NamedTuple):
    """Nodes are numbered from 0. Edges share a few prices, which keeps a large graph small."""

    neighbours: NDArray[np.int32]  # (nodes, edges) in the order to try them, or NO_EDGE
    kinds: NDArray[np.uint8]  # (nodes, edges) indices into `prices`
    prices: NDArray[np.float64]
