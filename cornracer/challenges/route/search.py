"""A search of any graph that can be paused after any node."""

import numpy as np
from numpy.typing import NDArray

from cornracer.base.errors import CornRacerError
from cornracer.challenges.route.frontier import COUNTERS, NODE, Order, advance, trace
from cornracer.challenges.route.graph import Graph
from cornracer.challenges.route.methods import METHODS, MethodName

# Just above rounding error: of equally promising nodes, A* takes the one nearest the goal.
_TIE_BREAK = 1 + 1e-11
_POPS_PER_CALL = 500_000  # Python notices Ctrl+C only between compiled calls

_ORDERS: dict[MethodName, Order] = {
    "dfs": Order(newest_first=True),
    "bfs": Order(),
    "ids": Order(newest_first=True, deepening=True),
    "ucs": Order(cost_weight=1.0),
    "greedy": Order(estimate_weight=1.0),
    "astar": Order(cost_weight=1.0, estimate_weight=_TIE_BREAK),
}


class Search:
    """One search from a start node to a goal node, which can be run a few pops at a time."""

    def __init__(
        self,
        graph: Graph,
        start: int,
        goal: int,
        method: MethodName,
        estimates: NDArray[np.float64],
    ) -> None:
        """Prepare a search. A* is optimal if the heuristic `estimates`, (nodes,), is consistent."""
        if method not in METHODS:
            raise CornRacerError(f"The search must be one of {', '.join(METHODS)}, not {method}.")
        count = len(graph.neighbours)
        if not (0 <= start < count and 0 <= goal < count and len(estimates) == count):
            raise CornRacerError(f"The start, goal and estimates must fit {count} nodes.")
        self.method, self.start, self.goal = method, start, goal
        self._nodes, self._counters = np.zeros(count, NODE), np.zeros(1, COUNTERS)
        self._heap = np.zeros(count + 1, np.int32)
        self._state = (graph, estimates, self._nodes, self._heap, self._counters, _ORDERS[method])

    def preallocate(self) -> None:
        """Touch all of the search's memory now, so that no later step waits for the system."""
        for array in (self._nodes, self._heap):
            array.view(np.uint8).fill(0)

    def step(self, pops: int = 1) -> None:
        """Pop and expand up to `pops` nodes."""
        advance(*self._state, self.start, self.goal, pops)

    def finish(self) -> "Search":
        """Run to the end, and return this search."""
        while not self.finished:
            self.step(_POPS_PER_CALL)
        return self

    @property
    def finished(self) -> bool:
        """Whether the goal has been popped, or nothing is left to try."""
        return bool(self._counters["finished"][0])

    @property
    def found(self) -> bool:
        """Whether the goal has been popped."""
        return bool(self._counters["found"][0])

    @property
    def popped(self) -> int:
        """The number of nodes popped so far."""
        return int(self._counters["popped"][0])

    @property
    def latest(self) -> int:
        """The node popped last."""
        return int(self._counters["latest"][0]) if self.popped else self.start

    @property
    def depth(self) -> int:
        """The number of moves from the start to the node popped last."""
        return int(self._nodes["depth"][self.latest])

    @property
    def depth_limit(self) -> int:
        """The depth limit of iterative deepening's present round."""
        return int(self._counters["limit"][0])

    @property
    def cost(self) -> float | None:
        """The cost of the route, or None until the goal is found."""
        return float(self._nodes["cost"][self.goal]) if self.found else None

    def path(self) -> NDArray[np.int32]:
        """Return the nodes from the start to the one popped last, which in the end is the goal."""
        path = np.empty(self.depth + 1, np.int32)
        trace(self._nodes, self.latest, path)
        return path

    def in_frontier(self, nodes: NDArray[np.int32]) -> NDArray[np.bool_]:
        """Return whether each of `nodes` is in the frontier."""
        return self._nodes["slot"][nodes] > 0

    def recency(self, nodes: NDArray[np.int32]) -> NDArray[np.float64]:
        """Return how lately each node was popped in this round: 1 is last, 0 or less is not yet."""
        began = self._counters["round_began"][0]
        return (self._nodes["popped_at"][nodes] - began) / max(self.popped - began, 1)
