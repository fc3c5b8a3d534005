"""The weighted graph that a search runs on."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

NO_EDGE = -1


class Graph(NamedTuple):
    """A directed graph whose nodes are numbered from 0.

    An edge holds an index into a short list of costs, which keeps a large graph small.
    """

    neighbours: NDArray[np.int32]  # (nodes, edges) in the order to try them, or NO_EDGE
    kinds: NDArray[np.uint8]  # (nodes, edges) indices into `prices`
    prices: NDArray[np.float64]  # the cost of each kind of edge
