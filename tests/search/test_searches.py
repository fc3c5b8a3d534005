import math
from itertools import pairwise

import numpy as np
import pytest
from scipy import ndimage
from scipy.sparse import csgraph, dok_array

from cornracer.base.errors import CornRacerError
from cornracer.challenges.route.graph import NO_EDGE, Graph
from cornracer.challenges.route.grid import Grid
from cornracer.challenges.route.methods import METHODS
from cornracer.challenges.route.penalties import NO_PENALTIES, Penalties
from cornracer.challenges.route.search import Search

LEFT_RIGHT_UP_DOWN = [(-1, 0), (1, 0), (0, 1), (0, -1), (-1, 1), (1, 1), (-1, -1), (1, -1)]
CELL = 0.5


def random_grid(seed, blocked=0.2):
    rng = np.random.default_rng(seed)
    is_open = rng.random(rng.integers(8, 26, 2)) > blocked
    start, goal = rng.integers(is_open.sum(), size=2).tolist()
    return is_open, start, goal


def search_on(is_open, start, goal, method, penalties=NO_PENALTIES, cut_corners=False):
    grid = Grid(is_open, CELL)
    graph, estimates = grid.graph(penalties, cut_corners), grid.estimates(goal, penalties)
    return Search(graph, start, goal, method, estimates)


def moves_by_hand(is_open, penalties=NO_PENALTIES, cut_corners=False):
    """{node: {neighbour: cost}}, in the order in which they are tried."""
    first, second = (ndimage.binary_dilation(~is_open, np.ones((n, n))) for n in (3, 5))
    nodes = {cell: node for node, cell in enumerate(map(tuple, np.argwhere(is_open).tolist()))}

    def factor(a, b):
        if first[a]:
            return penalties.along if first[b] else penalties.leaving
        return penalties.entering if first[b] else penalties.second_ring if second[b] else 1

    return {
        node: {
            nodes[y + dy, x + dx]: CELL * math.hypot(dx, dy) * factor((y, x), (y + dy, x + dx))
            for dx, dy in LEFT_RIGHT_UP_DOWN
            if (y + dy, x + dx) in nodes
            and (cut_corners or ((y + dy, x) in nodes and (y, x + dx) in nodes))
        }
        for (y, x), node in nodes.items()
    }


def scipy_distance(moves, start, goal, **options):
    matrix = dok_array((len(moves), len(moves)))
    for node, costs in moves.items():
        for neighbour, cost in costs.items():
            matrix[node, neighbour] = cost
    distance = csgraph.dijkstra(matrix.tocsr(), indices=start, **options)[goal]
    return None if math.isinf(distance) else pytest.approx(distance, rel=1e-10)


def pops_of(search):
    order = []
    while not search.finished:
        search.step()
        order.append(search.latest)
    return order


@pytest.mark.parametrize("cut_corners", [False, True])
@pytest.mark.parametrize(
    "penalties", [NO_PENALTIES, Penalties(), Penalties(4, 1.2, 2, 1.4), Penalties(0.5, 2, 0.7, 0.9)]
)
def test_uniform_cost_and_a_star_match_scipy_and_a_star_pops_no_more(penalties, cut_corners):
    for seed in range(25):
        is_open, start, goal = random_grid(seed, blocked=0.02 + seed % 5 * 0.09)
        best = scipy_distance(moves_by_hand(is_open, penalties, cut_corners), start, goal)
        uniform, a_star = (
            search_on(is_open, start, goal, method, penalties, cut_corners).finish()
            for method in ("ucs", "astar")
        )
        assert uniform.cost == best
        assert a_star.cost == best
        assert a_star.popped <= uniform.popped


@pytest.mark.parametrize("method", ["bfs", "ids"])
def test_breadth_first_and_deepening_take_the_fewest_moves(method):
    for seed in range(30):
        is_open, start, goal = random_grid(seed, blocked=0.3)
        search = search_on(is_open, start, goal, method).finish()
        fewest = scipy_distance(moves_by_hand(is_open), start, goal, unweighted=True)
        assert (len(search.path()) - 1 if search.found else None) == fewest


@pytest.mark.parametrize("method", METHODS)
def test_a_search_finds_a_legal_route_if_there_is_one_and_reports_its_cost(method):
    for seed in range(20):
        is_open, start, goal = random_grid(seed, blocked=0.33)
        moves = moves_by_hand(is_open, Penalties())
        search = search_on(is_open, start, goal, method, Penalties()).finish()
        assert search.found == (scipy_distance(moves, start, goal) is not None)
        if search.found:
            path = search.path()
            assert (path[0], path[-1]) == (start, goal)
            assert search.cost == pytest.approx(sum(moves[a][b] for a, b in pairwise(path)))


@pytest.mark.parametrize("method", METHODS)
def test_a_node_at_a_time_ends_like_one_long_run(method):
    is_open, start, goal = random_grid(3)
    stepped, whole = (search_on(is_open, start, goal, method) for _ in range(2))
    assert len(pops_of(stepped)) == whole.finish().popped > 5
    assert np.array_equal(stepped.path(), whole.path())


def test_neighbours_are_tried_left_right_up_down_then_diagonally():
    order = pops_of(search_on(np.ones((3, 3), bool), 4, 2, "bfs"))
    assert order == [4, 3, 5, 7, 1, 6, 8, 0, 2]  # node 0 is at the bottom left


def test_depth_first_visits_nodes_as_the_recursion_does():
    is_open, start, goal = random_grid(5)
    moves, visited = moves_by_hand(is_open), []

    def visit(node):
        visited.append(node)
        return node == goal or any(visit(n) for n in moves[node] if n not in visited)

    visit(start)
    assert pops_of(search_on(is_open, start, goal, "dfs")) == visited


def test_deepening_starts_again_for_each_depth():
    assert pops_of(search_on(np.ones((1, 3), bool), 0, 2, "ids")) == [0, 0, 1, 0, 1, 2]


def test_a_star_walks_straight_across_an_empty_field():
    assert search_on(np.ones((90, 200), bool), 0, 90 * 200 - 1, "astar").finish().popped == 200


def test_the_search_runs_on_a_graph_that_is_no_grid():
    neighbours = np.array([[2, 1], [2, NO_EDGE], [NO_EDGE, NO_EDGE]], np.int32)
    graph = Graph(neighbours, np.array([[1, 0], [0, 0], [0, 0]], np.uint8), np.array([2.0, 7.0]))
    costs = {m: Search(graph, 0, 2, m, np.zeros(3)).finish().cost for m in ("bfs", "ucs")}
    assert costs == {"bfs": 7, "ucs": 4}
    with pytest.raises(CornRacerError, match="3 nodes"):
        Search(graph, 0, 3, "ucs", np.zeros(3))
