import itertools
import json
import random
from functools import cache

import numpy as np
import pytest
import shapely
from scipy.optimize import linprog
from scipy.sparse import coo_array

from cornracer.base.errors import CornRacerError
from cornracer.challenges.grid_race.contest import grid_race
from cornracer.challenges.grid_race.game import Game, Result
from cornracer.challenges.grid_race.problem import Problem
from cornracer.challenges.grid_race.rules import touches
from cornracer.challenges.grid_race.sources import load_problems
from cornracer.challenges.grid_race.strategy import State, Strategy
from cornracer.cli import main

SHIPPED = {problem.name: problem for problem in load_problems(None, None)}
NINE = list(itertools.product((-1, 0, 1), repeat=2))


def room(width, height, start, finish, *walls):
    corners = [(0, 0), (width, 0), (width, height), (0, height), (0, 0)]
    return Problem("room", start, finish, (*itertools.pairwise(corners), *walls))


def shape(a, b):
    return shapely.Point(a) if a == b else shapely.LineString([a, b])


def every_move(problem):
    """{state: [each velocity's outcomes]} by brute force and shapely. None is a crash."""
    walls = shapely.GeometryCollection([shape(*wall) for wall in problem.walls])
    crashes = cache(lambda a, b: walls.intersects(shape(a, b)))

    @cache
    def outcomes(place, u, v):
        if (u, v) == (0, 0):
            won = shape(*problem.finish).distance(shapely.Point(place)) <= 1 + 1e-12
            return ["won" if won else (place, (0, 0))]
        ends = [(place[0] + u + dx, place[1] + v + dy) for dx, dy in NINE]
        return [None if crashes(place, end) else (end, (u, v)) for end in ends]

    moves, waiting = {}, [(problem.start, (0, 0))]
    while waiting:
        place, (u, v) = state = waiting.pop()
        if state not in moves:
            changes = itertools.product(range(-2, 3), repeat=2)
            moves[state] = [outcomes(place, u + du, v + dv) for du, dv in changes]
            waiting += {s for move in moves[state] for s in move} - {None, "won"}
    return moves


def minimax(moves):
    solved, count = {}, 0
    new = {"won": 0}
    while new:
        solved, count = solved | new, count + 1
        new = {
            state: count
            for state, choices in moves.items()
            if state not in solved and any(all(s in solved for s in move) for move in choices)
        }
    return solved


def odds_by_linear_programme(moves):
    """The least odds that are at least the mean of every choice's outcomes."""
    index = {state: i for i, state in enumerate([*moves, "won", None])}
    choices = [(state, move) for state in moves for move in moves[state] if any(move)]
    terms = [(row, index[state], -1) for row, (state, _) in enumerate(choices)]
    terms += [(row, index[s], 1 / len(m)) for row, (_, m) in enumerate(choices) for s in m]
    rows, columns, values = zip(*terms, strict=True)
    matrix = coo_array((values, (rows, columns)), (len(choices), len(index)))
    bounds = [(0, 1)] * len(moves) + [(1, 1), (0, 0)]
    return linprog(np.ones(len(index)), matrix, np.zeros(len(choices)), bounds=bounds).x[
        : len(moves)
    ]


def test_touching_is_what_shapely_calls_intersecting():
    rng = random.Random(0)
    for _ in range(1500):
        p, q, a, b = ((rng.randint(0, 3), rng.randint(0, 3)) for _ in range(4))
        assert touches(p, q, a, b) == shape(p, q).intersects(shape(a, b))


@pytest.mark.parametrize(
    "problem",
    [
        room(12, 9, (2, 2), ((9, 3), (9, 6)), ((5, 0), (4, 3)), ((7, 8), (7, 8))),
        room(26, 5, (2, 2), ((22, 1), (22, 4))),
        room(9, 9, (2, 2), ((4, 7), (7, 3))),
    ],
)
def test_every_state_has_the_value_that_brute_force_gives(problem):
    moves, strategy = every_move(problem), Strategy(problem)
    solved = minimax(moves)
    assert len(solved) > 100
    assert {s: strategy.moves_left(State(*s)) for s in moves} == {s: solved.get(s) for s in moves}


@pytest.mark.parametrize(
    "problem",
    [
        room(8, 4, (2, 2), ((7, 1), (7, 1)), ((4, 0), (4, 1)), ((4, 4), (4, 3))),
        room(7, 5, (1, 1), ((6, 1), (6, 1)), ((3, 0), (4, 3))),
    ],
)
def test_the_odds_are_those_of_a_linear_programme(problem):
    moves, strategy = every_move(problem), Strategy(problem)
    assert strategy.worst_case_moves is None
    assert 0.05 < strategy.win_odds < 0.95
    odds = [strategy.odds(State(*state)) for state in moves]
    assert odds == pytest.approx(odds_by_linear_programme(moves), abs=1e-6)


def test_the_strategy_wins_as_often_as_its_odds_say():
    strategy = Strategy(SHIPPED["cattle-grid"])
    games = [Game(strategy, "random", seed).finish() for seed in range(250)]
    assert {game.result for game in games} == {Result.WON, Result.CRASHED}
    assert np.mean([game.won for game in games]) == pytest.approx(strategy.win_odds, abs=0.09)


@pytest.mark.parametrize("name", sorted(SHIPPED.keys() - {"cattle-grid"}))
def test_no_opponent_beats_the_worst_case_and_the_perfect_one_reaches_it(name):
    strategy = Strategy(SHIPPED[name])
    games = [Game(strategy, "random", seed) for seed in range(8)] + [Game(strategy, "wall")]
    assert all(game.finish().won and game.moves <= strategy.worst_case_moves for game in games)
    perfect = Game(strategy, "perfect").finish()
    assert (perfect.won, perfect.moves) == (True, strategy.worst_case_moves)


def test_stopping_at_the_finish_counts_as_a_move():
    assert grid_race(room(9, 9, (4, 4), ((5, 2), (5, 7)))).moves == 1


@pytest.mark.parametrize("opponent", ["wall", "perfect"])
def test_a_hostile_opponent_takes_any_crash_on_offer(opponent):
    game = Game(Strategy(room(9, 9, (2, 4), ((7, 2), (7, 7)))), opponent)
    game.move((-1, 0))
    assert game.result is Result.CRASHED
    game.undo()
    assert (game.result, game.state) == (None, State((2, 4)))
    with pytest.raises(CornRacerError, match="cannot take"):
        game.move((3, 0))


def test_the_wall_opponent_pushes_towards_the_nearest_wall():
    game = Game(Strategy(room(30, 30, (15, 25), ((5, 2), (5, 7)))), "wall")
    game.move((2, 0))
    assert game.state.position == (17, 26)


def test_races_that_could_go_on_for_ever_end():
    walled_off = room(12, 8, (2, 2), ((10, 2), (10, 5)), ((6, 0), (6, 8)))
    assert grid_race(walled_off).result is Result.HOPELESS
    one_point = room(12, 12, (3, 3), ((7, 7), (7, 7)))
    assert grid_race(one_point, opponent="perfect").result is Result.HELD_OFF
    assert grid_race(one_point).won


def test_a_problem_without_walls_is_raced_on_a_sheet():
    assert grid_race(Problem("open", (0, 0), ((6, -2), (6, 2)), ()), opponent="perfect").won


def test_doubling_makes_room_for_a_safe_win():
    assert grid_race(problem="cattle-grid").strategy.worst_case_moves is None
    assert grid_race(problem="cattle-grid", opponent="perfect", double=True).won


def test_a_race_on_a_loop_goes_all_the_way_round():
    game = grid_race("oval", opponent="wall")
    places = (
        np.array([turn.origin for turn in game.turns]) - game.problem.enclosure.centroid.coords[0]
    )
    assert game.won
    assert np.ptp(np.unwrap(np.arctan2(places[:, 1], places[:, 0]))) > 1.7 * np.pi


@pytest.fixture
def race(tmp_path, capsys):
    def run(text, *words, encoding="utf-8"):
        (tmp_path / "races.json").write_bytes(text.encode(encoding))
        status = main(["grid-race", str(tmp_path / "races.json"), *words, "--headless", "--json"])
        printed = capsys.readouterr()
        return json.loads(printed.out) if status == 0 else printed.err

    return run


SMALL = """{"name": "a", "start": [3, 3], "finish": [[6, 2], [6, 5]],
 "walls": [[[0, 0], [9, 0]], [[9, 0], [9, 7]], [[9, 7], [0, 7]], [[0, 7], [0, 0]]]}"""


@pytest.mark.parametrize(
    ("text", "encoding"),
    [
        (f"[{SMALL}]", "utf-8-sig"),
        (SMALL, "utf-16"),
        (SMALL.replace("3]", "3.0]"), "utf-8"),
        (f'{{"format": 1, "problems": [{SMALL}]}}', "utf-8"),
    ],
)
def test_problems_read_alike_however_they_were_saved(race, text, encoding):
    report = race(text, "--problem", "a", "--opponent", "perfect", encoding=encoding)
    assert (report["worst_case_moves"], report["won"], report["moves"]) == (3, True, 3)


@pytest.mark.parametrize(
    ("saved", "typed"),
    [("cafe\u0301", "café"), ("café", "cafe\u0301"), ("a\tb\0", "a b"), (0, "0")],
)
def test_a_problem_is_found_by_its_name_as_a_person_types_it(race, saved, typed):
    renamed = SMALL.replace('"a"', json.dumps(saved))
    assert race(f"[{SMALL}, {renamed}]", "--problem", typed)["worst_case_moves"] == 3


def test_walls_that_cross_without_end_are_refused():
    walls = [wall for n in range(1, 600) for wall in (((n, 0), (n, 600)), ((0, n), (600, n)))]
    with pytest.raises(CornRacerError, match="250,000 pairs"):
        grid_race(Problem("lattice", (0, 0), ((1, 1), (1, 2)), tuple(walls)))


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (SMALL.replace("[3, 3]", "[3.5, 3]"), "whole numbers"),
        (SMALL.replace("[3, 3]", "[0, 3]"), "on a wall"),
        (SMALL.replace("9", "9" * 30), "Coordinates must be within"),
        (SMALL.replace("9", "90000"), "the limit is 2,000"),
        (SMALL.replace("9", "900").replace("7", "700"), "positions and velocities"),
        (SMALL.replace("walls", "wals"), "walls"),
        (SMALL.replace('"a"', '"b"'), "no problem called a. Choose from: b"),
        (f"[{SMALL}, {SMALL}]", "2 problems are called a"),
        (f'{{"format": 2, "problems": [{SMALL}]}}', "format 1 only"),
        (SMALL[:-5], "not JSON"),
        ("[]", "no problems"),
    ],
)
def test_a_bad_problem_is_a_message_that_names_the_file(race, text, cause):
    message = race(text, "--problem", "a")
    assert "races.json" in message
    assert cause in message


def test_damaged_problems_give_a_result_or_a_message(race):
    rng, kinds = random.Random(0), set()
    junk = ["0", "1", "5", "-4", "12", "null", "[]", "{}", '"x"', "1e99", "NaN", "true", "]", ""]
    for _ in range(120):
        text = list(SMALL)
        for at in rng.sample([i for i, c in enumerate(SMALL) if c.isdigit()], 2):
            text[at] = rng.choice(junk)
        kinds.add(type(race("".join(text))))
    assert kinds == {dict, str}
