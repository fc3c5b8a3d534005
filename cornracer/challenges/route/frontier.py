"""The compiled graph search. The six methods differ only in which node leaves the frontier next.

The frontier is a binary heap. Everything that the kernel calls is in this file, because numba's
cache notices edits only to the file that holds the kernel.
"""

from typing import Any, NamedTuple

import numpy as np

from cornracer.base.inlining import inlined
from cornracer.challenges.route.graph import NO_EDGE, Graph
from cornracer.sim.jit import kernel

Records = Any  # a structured array, or one of its rows

# All zeros is a node that has not been seen.
NODE = np.dtype(
    [
        ("cost", "f8"),  # of the path here through `parent`
        ("priority", "f8"),  # the lowest leaves the frontier first
        ("push_order", "i8"),  # when it was pushed, which breaks ties in priority
        ("popped_at", "i8"),  # the number of pops when it was popped
        ("parent", "i4"),
        ("depth", "i4"),
        ("slot", "i4"),  # its index in the heap, from 1; 0 outside the frontier
    ],
    align=True,
)
COUNTERS = np.dtype(
    [
        ("popped", "i8"),
        ("pushed", "i8"),
        ("frontier_size", "i8"),  # nodes in the frontier
        ("latest", "i8"),  # the node popped last
        ("limit", "i8"),  # the depth limit of iterative deepening
        ("round_began", "i8"),  # pops before this round
        ("cut_off", "?"),  # the limit has kept this round from an unseen node
        ("found", "?"),
        ("finished", "?"),
    ],
    align=True,
)


class Order(NamedTuple):
    """The rule for which node leaves the frontier next: the lowest weighted cost + estimate."""

    cost_weight: float = 0.0
    estimate_weight: float = 0.0
    newest_first: bool = False  # among equal priorities: a stack rather than a queue
    deepening: bool = False  # start again with a higher depth limit when the frontier is empty


@inlined
def _precedes(a: Records, b: Records) -> bool:
    return a.priority < b.priority or (a.priority == b.priority and a.push_order < b.push_order)


@inlined
def _place(nodes: Records, heap: Records, node: int, slot: int) -> None:
    heap[slot] = node
    nodes[node].slot = slot


@inlined
def _sift_up(nodes: Records, heap: Records, node: int, slot: int) -> None:
    while slot > 1 and _precedes(nodes[node], nodes[heap[slot >> 1]]):
        _place(nodes, heap, heap[slot >> 1], slot)
        slot >>= 1
    _place(nodes, heap, node, slot)


@inlined
def _pop(nodes: Records, heap: Records, counters: Records) -> int:
    first, last = heap[1], heap[counters.frontier_size]
    counters.frontier_size -= 1
    slot = 1
    while 2 * slot <= counters.frontier_size:
        child = 2 * slot
        if child < counters.frontier_size and _precedes(nodes[heap[child + 1]], nodes[heap[child]]):
            child += 1
        if _precedes(nodes[last], nodes[heap[child]]):
            break
        _place(nodes, heap, heap[child], slot)
        slot = child
    _place(nodes, heap, last, slot)
    counters.popped += 1
    counters.latest = first
    nodes[first].slot = 0
    nodes[first].popped_at = counters.popped
    return first


@inlined
def _push(nodes: Records, heap: Records, counters: Records, node: int, order: Order) -> None:
    """Add a node to the frontier or, if it is there already, move it forward."""
    counters.pushed += 1
    nodes[node].push_order = -counters.pushed if order.newest_first else counters.pushed
    if nodes[node].slot == 0:
        counters.frontier_size += 1
        nodes[node].slot = counters.frontier_size
    _sift_up(nodes, heap, node, nodes[node].slot)


@inlined
def _admits(child: Records, cost: float, depth: int, counters: Records, order: Order) -> bool:
    """Return whether a path to a node with this cost and depth goes into the frontier."""
    if child.popped_at > counters.round_began:
        return False
    seen = child.push_order != 0
    if order.deepening:
        # Earlier rounds found each node's least depth, so a round need pop it only once.
        counters.cut_off |= not seen and depth > counters.limit
        return depth == child.depth if seen else depth <= counters.limit
    return not seen or order.newest_first or (order.cost_weight > 0 and cost < child.cost)


@inlined
def _expand(
    graph: Graph, estimates: Records, nodes: Records, heap: Records, counters: Records, order: Order
) -> None:
    node, edges = counters.latest, graph.neighbours.shape[1]
    depth = nodes[node].depth + 1
    for turn in range(edges):
        edge = edges - 1 - turn if order.newest_first else turn  # a stack reverses them again
        target = graph.neighbours[node, edge]
        if target == NO_EDGE:
            continue
        child, cost = nodes[target], nodes[node].cost + graph.prices[graph.kinds[node, edge]]
        if _admits(child, cost, depth, counters, order):
            child.cost, child.depth, child.parent = cost, depth, node
            child.priority = order.cost_weight * cost + order.estimate_weight * estimates[target]
            _push(nodes, heap, counters, target, order)


@kernel
def advance(
    graph: Graph,
    estimates: Records,
    nodes: Records,
    heap: Records,
    counter_array: Records,
    order: Order,
    start: int,
    goal: int,
    pops: int,
) -> None:
    """Pop and expand up to `pops` nodes. All state is in the arrays, so a later call goes on."""
    counters = counter_array[0]
    until = counters.popped + pops
    while counters.popped < until and not counters.finished:
        if counters.frontier_size == 0:
            counters.limit += counters.cut_off
            counters.round_began, counters.cut_off = counters.popped, False
            counters.frontier_size = 1
            heap[1] = start
        counters.found = _pop(nodes, heap, counters) == goal
        if not counters.found:
            _expand(graph, estimates, nodes, heap, counters, order)
        counters.finished = counters.found or (counters.frontier_size == 0 and not counters.cut_off)


@kernel
def trace(nodes: Records, node: int, path: Records) -> None:
    """Fill `path`, shape (depth + 1,), with the nodes from the start to `node`."""
    for place in range(len(path) - 1, -1, -1):
        path[place] = node
        node = nodes[node].parent
