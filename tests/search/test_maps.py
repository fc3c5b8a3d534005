import json
import math
import random

import numpy as np
import pytest
import shapely

from cornracer.base.errors import CornRacerError
from cornracer.challenges.route.finder import find_route, load_map
from cornracer.challenges.route.grid import grid_of
from cornracer.challenges.route.maps import SHIPPED_MAZE
from cornracer.challenges.route.methods import METHODS
from cornracer.challenges.route.sprint import sprint_along
from cornracer.cli import main
from cornracer.model.car import ROAD
from cornracer.track.clearance import tight_spots


def box(x, y, long, wide, degrees=0):
    return f"box\nposition {x} {y} 0\nrotation {degrees}\nsize {long} {wide} 5\nend\n"


@pytest.fixture
def world(tmp_path):
    def write(text, size_m=100, encoding="utf-8"):
        path = tmp_path / "world.bzw"
        path.write_bytes(text.encode(encoding))
        return load_map(path, size_m)

    return write


def cells_inside(area, grid):
    rows, columns = np.indices(grid.nodes.shape)
    x, y = grid.origin[0] + columns * grid.cell_m, grid.origin[1] + rows * grid.cell_m
    low, high = 1e-8, grid.cell_m - 1e-8
    shapely.prepare(area.free)
    return shapely.covers(area.free, shapely.box(x + low, y + low, x + high, y + high))


@pytest.mark.parametrize("seed", range(8))
def test_a_cell_is_open_when_shapely_finds_it_wholly_free(world, seed):
    rng = random.Random(seed)
    area = world(
        "".join(
            box(*(rng.randint(-50, 50) for _ in "xy"), rng.randint(1, 20), wide, degrees)
            for wide in (0.01, 1, 6)
            for degrees in (0, 90, 45, rng.uniform(0, 360))
        )
    )
    grid = grid_of(area, rng.choice([1, 2, 2.5, 3.3]))
    assert (grid.is_open == cells_inside(area, grid)).all()


def test_a_tracks_open_cells_are_those_on_its_road():
    area = load_map("clover")
    grid = grid_of(area, 3.1)
    assert grid.count > 1000
    assert (grid.is_open == cells_inside(area, grid)).all()


@pytest.mark.parametrize("cell", [0.3, 1, 2.5, 7, 10])
@pytest.mark.parametrize(("wide", "degrees"), [(0.01, 90), (0, 90), (0.01, 45), (0.2, 117)])
def test_a_thin_wall_stays_a_wall_at_any_cell_size(world, cell, wide, degrees):
    area = world(box(0, 0, 100, wide, degrees))
    assert find_route(area, (-40, 0), (40, 0), cell_m=cell).cost is None


def test_boxes_that_meet_at_a_corner_let_only_a_corner_cutter_through(world):
    area = world(box(-25, 25, 25, 25) + box(25, -25, 25, 25))
    assert find_route(area, (-5, -5), (5, 5), cell_m=10).cost is None
    cut = find_route(area, (-5, -5), (5, 5), cell_m=10, cut_corners=True)
    assert cut.cost == pytest.approx(10 * math.sqrt(2))


def test_an_end_beside_a_wall_stays_on_its_own_side(world):
    area = world(box(1, 0, 0.1, 50))
    assert find_route(area, (1.5, 5), (45, 5), cell_m=10).length_m == 30
    assert find_route(area, (1.5, 5), (-45, 5), cell_m=10).cost is None


def test_a_rival_on_the_route_is_driven_round(world):
    area = world("world\nend")
    assert find_route(area, (-40.5, 0.5), (40.5, 0.5), cell_m=1).cost == 81
    detour = find_route(area, (-40.5, 0.5), (40.5, 0.5), cell_m=1, rival=(0, 0, math.pi / 2))
    assert detour.cost == pytest.approx(81 + 4 * (math.sqrt(2) - 1))


def test_sizes_are_half_extents_and_rotations_anticlockwise_degrees(world):
    free = world(box(10, 0, 20, 2, 45)).free
    assert free.area == pytest.approx(100**2 - 40 * 4)
    assert shapely.contains_xy(free, [20, 20], [10, -10]).tolist() == [False, True]


@pytest.mark.parametrize(
    ("text", "option", "side"),
    [
        ("", None, 800),
        ("world\nsize 150\nend\n", None, 300),
        ("options\n-set _worldSize 500\nend\n", None, 500),
        ("world\nsize 150\nend\n", 60, 60),
        ("options\n-worldsize 200\nend\n", None, 400),
        ("options\n-j +r -worldsize 200 -ms 3\nend\n", None, 400),
        ('options\n-j -set "_worldSize" "500"\nend\n', None, 500),
        ("options\n-set _worldSize 500\n-worldsize 200\nend\n", None, 400),
        ("options\n-worldsize 200\n-set _worldSize 500\nend\n", None, 500),
        ("world\nsize 150\nend\noptions\n-worldsize 200\nend\n", None, 300),
        ('options\n-srvmsg "#1: no -worldsize 9" -worldsize 200 # or 9\nend\n', None, 400),
    ],
)
def test_a_world_is_800_m_square_unless_stated(world, text, option, side):
    assert world(text + box(0, 0, 1, 1), option).width_m == side


@pytest.mark.parametrize(
    ("kind", "options", "side"),
    [
        ("box", "", 60),
        ("pyramid", "", 16.4),
        ("base", "", 120),
        ("box", "-set _boxBase 5", 10),
        ("meshbox", "-set _boxBase 5", 10),
        ("pyramid", "-set _pyrBase 3 -set _tankHeight 1", 6),
        ("meshpyr", "-set _tankHeight 1", 8),
        ("base", "-set _baseSize 7 -set _boxBase 5", 14),
    ],
)
def test_an_object_without_a_size_gets_the_one_that_bzflag_gives_it(world, kind, options, side):
    area = world(f"{kind}\nend\noptions\n{options}\nend\n", 200)
    covered = area.bases[0][1].area if kind == "base" else 200**2 - area.free.area
    assert covered == pytest.approx(side**2)


def test_a_formula_in_the_options_is_refused_only_where_its_value_is_needed(world):
    options = "options\n-set _boxBase 2*_tankLength\nend\n"
    assert world(options + box(0, 0, 1, 1)).free.area == 100**2 - 4
    with pytest.raises(CornRacerError, match="Line 2: _boxbase needs"):
        world(options + "box\nend")


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16", "cp1252"])
def test_a_world_reads_alike_however_it_was_typed(world, encoding):
    typed = (
        "# Café\r\nBox wall\r\n\tPOS 10 0 0 # here\r\n rot 45\r\n size 20 2\r\n name a\r\nEnd\r\n"
    )
    typed += "teleporter t\r\nborder 1\r\nend\r\nbox\r\ndrivethrough\r\nend\r\n"
    assert world(typed, encoding=encoding).free == world(box(10, 0, 20, 2, 45)).free


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        ("box\nposition 1,5 2 0\nend", "Line 2: position needs 2 or more numbers"),
        ("box\nsize nan 1 1\nend", "Line 2: size"),
        ("box\npostion 1 2 0\nend", "Line 2: 'postion'"),
        ("box\nshift 1 2 0\nend", "Line 2: 'shift'"),
        ("box\nsize 1 1 1\nbox\nend", "Line 1: this box has no 'end'"),
        ("box pos 1 1 0 end\nend", "a line of its own"),
        ("mesh\nend", "Line 1: 'mesh'"),
        ("# nothing", "not a BZFlag world"),
    ],
)
def test_a_world_that_would_be_misread_is_refused(world, text, cause):
    with pytest.raises(CornRacerError, match=r"world\.bzw") as refusal:
        world(text)
    assert cause in str(refusal.value)


def test_a_world_whose_walls_cross_without_end_is_refused(world):
    lattice = (box(0, n / 10, 90, 0.01) + box(n / 10, 0, 0.01, 90) for n in range(-300, 300))
    with pytest.raises(CornRacerError, match=r"world\.bzw: More than 250,000 pairs"):
        world("".join(lattice))


def test_walls_laid_in_batches_give_the_same_cells(monkeypatch):
    area = load_map("corn-maze")
    monkeypatch.setattr("cornracer.challenges.route.raster._BATCH_SIZE", 1000)
    grid = grid_of(area, 3.3)
    assert (grid.is_open == cells_inside(area, grid)).all()


def test_damaged_worlds_give_a_route_or_a_message(world):
    rng, outcomes = random.Random(0), set()
    junk = ["", "0", "-0", "1e7", "-1e7", "1e999", "1e-300", "end", "box", "\0", "é", "\n", "#"]
    for _ in range(150):
        words = SHIPPED_MAZE.read_text().replace("\n", " \n ").split(" ")
        for _ in range(rng.randint(1, 3)):
            words[rng.randrange(len(words))] = rng.choice(junk)
        try:
            area = world(" ".join(words), None)
            outcomes.add(find_route(area, cell_m=area.width_m / 40).popped > 0)
        except CornRacerError:
            outcomes.add("refused")
    assert outcomes == {True, "refused"}


@pytest.mark.parametrize("method", ["astar", "greedy", "dfs"])
@pytest.mark.parametrize("name", ["corn-maze", "hairpins"])
def test_a_route_makes_a_sprint_that_the_car_fits(name, method):
    area = load_map(name)
    track = sprint_along(area, find_route(area, search=method))
    assert not track.closed
    assert math.dist(track.centre[0], area.start) < 16 > math.dist(track.centre[-1], area.goal)
    assert len(tight_spots(track, ROAD)) == 0


def test_the_sprint_keeps_off_the_mazes_walls():
    area = load_map("corn-maze")
    road = sprint_along(area, find_route(area)).road
    assert road.difference(area.free).area < 0.02 * road.area


def test_the_command_compares_six_searches_and_saves_the_route(capsys, home):
    assert main(["route", "--compare", "--cell", "8", "--save-track", "Cut", "--json"]) == 0
    report = json.loads(capsys.readouterr().out)
    assert list(report["searches"]) == list(METHODS)
    assert report["cost"] == pytest.approx(min(s["cost"] for s in report["searches"].values()))
    assert home.tracks.load("cut").length_m == pytest.approx(report["length_m"], rel=0.1)


def test_a_sprint_through_a_world_is_for_the_car_that_is_asked_for(home):
    assert main(["route", "--car", "f1tenth", "--save-track", "small"]) == 0
    assert home.tracks.load("small").car.name == "f1tenth"


@pytest.mark.parametrize(
    ("words", "cost"),
    [([], 30), (["--penalize"], 45), (["--penalties", "2", "1", "1"], 60)],
)
def test_the_command_prices_a_corridor(world, tmp_path, capsys, words, cost):
    world(box(0, 30, 50, 20) + box(0, -25, 50, 25))
    ends = ["--from", "-15", "5", "--to", "15", "5", "--cell", "10", "--world-size", "100"]
    main(["route", str(tmp_path / "world.bzw"), *ends, *words, "--headless", "--json"])
    report = json.loads(capsys.readouterr().out)
    assert (report["cost"], report["length_m"]) == (cost, 30)


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        ("--from 999 0", "off the map"),
        ("--to nan 0", "off the map"),
        ("--to -120 -90", "in an obstacle"),
        ("--rival -160 -160", "parked on the start"),
        ("--cell 0", "more than 0 m"),
        ("--cell 1e-300", "Use larger cells"),
        ("--cell 390", "No open cell"),
        ("oval --cell 1e308", "fit the map"),
        ("--save-track=", "cannot be empty"),
        ("--world-size -5", "A world must be"),
        ("--second-ring 0", "A penalty must be"),
        ("oval --world-size 5", "Only a BZFlag world"),
        ("missing.bzw", "missing.bzw"),
    ],
)
@pytest.mark.parametrize("headless", [["--headless"], []])
def test_bad_input_is_a_message_and_opens_no_window(capsys, monkeypatch, words, cause, headless):
    monkeypatch.setattr("cornracer.app.main.launch", lambda *_, **__: None)
    assert main(["route", *words.split(), *headless]) == 2
    assert cause in capsys.readouterr().err
