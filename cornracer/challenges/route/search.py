"""A search of any graph that can be paused after any node."""

import numpy as np
from numpy.typing import NDArray

from cornracer.base.errors import CornRacerError
from cornracer.challenges.route.frontier import NODE, TALLY, Order, advance, trace
from cornracer.challenges.route.graph import Graph
from cornracer.challenges.route.methods import METHODS, MethodName

# Just above rounding error: of equally promising nodes, A* takes the one nearest the goal.
_TIE_BREAK = 1 + 1e-11
_POPS_PER_CALL = 500_000  # Python hears Ctrl+C only between calls

_ORDERS: dict[MethodName, Order] = {
    "dfs": Order(newest_first=True),
    "bfs": Order(),
    "ids": Order(newest_first=True, deepening=True),
    "ucs": Order(cost_weight=1.0),
    "greedy": Order(estimate_weight=1.0),
    "astar": Order(cost_weight=1.0, estimate_weight=_TIE_BREAK),
}


class Search:
    def __init__(
        self,
        graph: Graph,
        start: int,
        goal: int,
        method: MethodName,
        estimates: NDArray[np.float64],
    ) -> None:
        """`estimates` of each node's cost to the goal must be consistent for A* to be exact."""
        if method not in METHODS:
            raise CornRacerError(f"The search must be one of {', '.join(METHODS)}, not {method}.")
        count = len(graph.neighbours)
        if not (0 <= start < count and 0 <= goal < count and len(estimates) == count):
            raise CornRacerError(f"The start, goal and estimates must fit {count} nodes.")
        self.method, self.start, self.goal = method, start, goal
        self._nodes, self._tally = np.zeros(count, NODE), np.zeros(1, TALLY)
        self._heap = np.zeros(count + 1, np.int32)
        self._state = (graph, estimates, self._nodes, self._heap, self._tally, _ORDERS[method])

    def claim_memory(self) -> None:
        """The system supplies memory when it is first used. Call this first, and no step waits."""
        for array in (self._nodes, self._heap):
            array.view(np.uint8).fill(0)

    def step(self, pops: int = 1) -> None:
        advance(*self._state, self.start, self.goal, pops)

    def finish(self) -> "Search":
        while not self.finished:
            self.step(_POPS_PER_CALL)
        return self

    @property
    def finished(self) -> bool:
        return bool(self._tally["finished"][0])

    @property
    def found(self) -> bool:
        return bool(self._tally["found"][0])

    @property
    def popped(self) -> int:
        return int(self._tally["popped"][0])

    @property
    def latest(self) -> int:
        """The node popped last."""
        return int(self._tally["latest"][0]) if self.popped else self.start

    @property
    def depth(self) -> int:
        """Moves from the start to the node popped last."""
        return int(self._nodes["depth"][self.latest])

    @property
    def depth_limit(self) -> int:
        """How deep iterative deepening goes in this round."""
        return int(self._tally["limit"][0])

    @property
    def cost(self) -> float | None:
        return float(self._nodes["cost"][self.goal]) if self.found else None

    def path(self) -> NDArray[np.int32]:
        """From the start to the node popped last, which is the goal once that is found."""
        path = np.empty(self.depth + 1, np.int32)
        trace(self._nodes, self.latest, path)
        return path

    def waiting(self, nodes: NDArray[np.int32]) -> NDArray[np.bool_]:
        """Which of `nodes` are in the frontier."""
        return self._nodes["slot"][nodes] > 0

    def recency(self, nodes: NDArray[np.int32]) -> NDArray[np.float64]:
        """When `nodes` were popped in this round: 1 is just now, and 0 or less is not yet."""
        began = self._tally["round_began"][0]
        return (self._nodes["popped_at"][nodes] - began) / max(self.popped - began, 1)
