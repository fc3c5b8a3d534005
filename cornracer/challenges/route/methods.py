"""The six searches by name."""

from typing import Literal

MethodName = Literal["dfs", "bfs", "ids", "ucs", "greedy", "astar"]

METHODS: dict[MethodName, str] = {
    "dfs": "Depth-first",
    "bfs": "Breadth-first",
    "ids": "Iterative deepening",
    "ucs": "Uniform-cost",
    "greedy": "Greedy",
    "astar": "A*",
}
