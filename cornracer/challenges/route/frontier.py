"""The compiled graph search. The six methods differ only in which node leaves the frontier next.

Numba notices edits to this file alone, so everything that the kernel calls is here.
"""

from typing import Any, NamedTuple

import numpy as np

from cornracer.challenges.route.graph import NO_EDGE, Graph
from cornracer.sim.jit import inlined, kernel

Records = Any  # a structured array, or one of its rows

# All zeros is a node that has not been seen.
NODE = np.dtype(
    [
        ("cost", "f8"),  # of the way here through `parent`
        ("rank", "f8"),  # the lowest leaves the frontier first
        ("ticket", "i8"),  # counts pushes, and settles equal ranks
        ("popped_at", "i8"),  # counts pops
        ("parent", "i4"),
        ("depth", "i4"),
        ("slot", "i4"),  # in the heap, from 1
    ],
    align=True,
)
TALLY = np.dtype(
    [
        ("popped", "i8"),
        ("pushed", "i8"),
        ("waiting", "i8"),  # nodes in the frontier
        ("latest", "i8"),  # the node popped last
        ("limit", "i8"),  # of depth, when deepening
        ("round_began", "i8"),  # pops before this round
        ("cut_off", "?"),  # the limit has kept this round from an unseen node
        ("found", "?"),
        ("finished", "?"),
    ],
    align=True,
)


class Order(NamedTuple):
    """A node's rank is its cost and its estimate, each times a weight."""

    cost_weight: float = 0.0
    estimate_weight: float = 0.0
    newest_first: bool = False  # among equal ranks: a stack rather than a queue
    deepening: bool = False


@inlined
def _precedes(a: Records, b: Records) -> bool:
    return a.rank < b.rank or (a.rank == b.rank and a.ticket < b.ticket)


@inlined
def _place(nodes: Records, heap: Records, node: int, slot: int) -> None:
    heap[slot] = node
    nodes[node].slot = slot


@inlined
def _rise(nodes: Records, heap: Records, node: int, slot: int) -> None:
    while slot > 1 and _precedes(nodes[node], nodes[heap[slot >> 1]]):
        _place(nodes, heap, heap[slot >> 1], slot)
        slot >>= 1
    _place(nodes, heap, node, slot)


@inlined
def _pop(nodes: Records, heap: Records, tally: Records) -> int:
    first, last = heap[1], heap[tally.waiting]
    tally.waiting -= 1
    slot = 1
    while 2 * slot <= tally.waiting:
        child = 2 * slot
        if child < tally.waiting and _precedes(nodes[heap[child + 1]], nodes[heap[child]]):
            child += 1
        if _precedes(nodes[last], nodes[heap[child]]):
            break
        _place(nodes, heap, heap[child], slot)
        slot = child
    _place(nodes, heap, last, slot)
    tally.popped += 1
    tally.latest = first
    nodes[first].slot = 0
    nodes[first].popped_at = tally.popped
    return first


@inlined
def _push(nodes: Records, heap: Records, tally: Records, node: int, order: Order) -> None:
    """Add a node to the frontier, or move it forward if it is there."""
    tally.pushed += 1
    nodes[node].ticket = -tally.pushed if order.newest_first else tally.pushed
    if nodes[node].slot == 0:
        tally.waiting += 1
        nodes[node].slot = tally.waiting
    _rise(nodes, heap, node, nodes[node].slot)


@inlined
def _admits(child: Records, cost: float, depth: int, tally: Records, order: Order) -> bool:
    """Whether this way to a node goes into the frontier."""
    if child.popped_at > tally.round_began:
        return False
    seen = child.ticket != 0
    if order.deepening:
        # Earlier rounds found each node's least depth, so a round need pop it only once.
        tally.cut_off |= not seen and depth > tally.limit
        return depth == child.depth if seen else depth <= tally.limit
    return not seen or order.newest_first or (order.cost_weight > 0 and cost < child.cost)


@inlined
def _expand(
    graph: Graph, estimates: Records, nodes: Records, heap: Records, tally: Records, order: Order
) -> None:
    node, edges = tally.latest, graph.neighbours.shape[1]
    depth = nodes[node].depth + 1
    for turn in range(edges):
        edge = edges - 1 - turn if order.newest_first else turn  # a stack reverses them again
        target = graph.neighbours[node, edge]
        if target == NO_EDGE:
            continue
        child, cost = nodes[target], nodes[node].cost + graph.prices[graph.kinds[node, edge]]
        if _admits(child, cost, depth, tally, order):
            child.cost, child.depth, child.parent = cost, depth, node
            child.rank = order.cost_weight * cost + order.estimate_weight * estimates[target]
            _push(nodes, heap, tally, target, order)


@kernel
def advance(
    graph: Graph,
    estimates: Records,
    nodes: Records,
    heap: Records,
    tallies: Records,
    order: Order,
    start: int,
    goal: int,
    pops: int,
) -> None:
    """Pop up to `pops` nodes. All state is in the arrays, so the next call carries on."""
    tally = tallies[0]
    until = tally.popped + pops
    while tally.popped < until and not tally.finished:
        if tally.waiting == 0:
            tally.limit += tally.cut_off
            tally.round_began, tally.cut_off, tally.waiting = tally.popped, False, 1
            heap[1] = start
        tally.found = _pop(nodes, heap, tally) == goal
        if not tally.found:
            _expand(graph, estimates, nodes, heap, tally, order)
        tally.finished = tally.found or (tally.waiting == 0 and not tally.cut_off)


@kernel
def trace(nodes: Records, node: int, path: Records) -> None:
    """Fill `path` with the way to `node`."""
    for place in range(len(path) - 1, -1, -1):
        path[place] = node
        node = nodes[node].parent
