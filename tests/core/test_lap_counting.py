"""On maps with thin and cracked walls, a counted lap goes all the way round to the start line."""

from dataclasses import replace

import numpy as np
import pytest
import shapely
from shapely.ops import substring
from shapes import follow

from cornracer.model.car import ROAD
from cornracer.sim.simulator import Simulator
from cornracer.sim.world import World
from cornracer.track.line import as_path, resample
from cornracer.track.model import Track
from cornracer.track.shapes.outline import lay_out
from cornracer.track.stroke import track_from_line

WIDTH = 16.0
# The inner wall of each map, in road widths. The road is all the ground within one width of it.
INNER_WALLS = {
    "straight": [(0, 0), (14, 0)],
    "hook": [(0, 0), (0, 12), (4.3, 12), (4.3, 9), (2.15, 9), (2.15, 10)],
    "snake": [(0, 0), (8, 0), (8, 2.1), (0, 2.1), (0, 4.2), (8, 4.2)],
    "hollow": [(0, 0), (9, 0), (9, 7), (0, 7), (0, 0)],
}


def cracked_map(shape, crack, seed):
    """Return a loop whose thin inner wall has four gaps, each `crack` metres wide."""
    rng, wall = (
        np.random.default_rng(seed),
        shapely.LineString(WIDTH * np.array(INNER_WALLS[shape])),
    )
    ground = shapely.Polygon(wall.buffer(WIDTH, quad_segs=4).exterior)
    solid = shapely.Polygon(wall.buffer(0.3, cap_style="flat").exterior)
    whole = lay_out(ground.difference(solid), 0.01)
    cuts = (np.arange(1, 5) + rng.uniform(-0.3, 0.3, 4)) / 5 * wall.length
    spans = zip(np.r_[0, cuts + crack], np.r_[cuts, wall.length], strict=True)
    pieces = [substring(wall, *span).buffer(0.3, cap_style="flat") for span in spans]
    road = ground.difference(shapely.union_all(pieces))
    return Track(shape, whole.centre, whole.widths, True, ROAD, road)


def starts(track, count):
    for point in np.linspace(0, len(track.centre), count, endpoint=False).astype(int):
        moved = track.started_at(*track.centre[point])
        yield from (moved, moved.reversed())


def lap_end(track, path):
    """Return the metres along `path` at which it has crossed every gate in order, or None."""
    points = resample(path, track.width_m / 40, closed=False) @ (1, 1j)
    at = 0
    for right, left in track.gates.ends @ (1, 1j):
        local = (points[at:] - right) / (left - right)  # the gate is 0 to 1, and ahead is below it
        crosses = (local.imag[:-1] > 0) & (local.imag[1:] <= 0) & (abs(local.real[1:] - 0.5) <= 0.5)
        if not crosses.any():
            return None
        at += crosses.argmax()
    return abs(np.diff(points[: at + 1])).sum()


def twice_round(track):
    return np.r_[track.centre, track.centre]


@pytest.mark.parametrize("crack", [0.5, 3, 12])  # too narrow for the car, just enough, and a road
@pytest.mark.parametrize("shape", INNER_WALLS)
def test_a_lap_of_the_centre_line_ends_at_the_start_line(shape, crack):
    for track in starts(cracked_map(shape, crack, seed=0), 23):
        assert lap_end(track, twice_round(track)) == pytest.approx(track.length_m, abs=1)
        # No other stretch of the lap touches the line, so it cannot be crossed elsewhere.
        elsewhere = (track.along > 3 * WIDTH) & (track.along < track.length_m - 3 * WIDTH)
        others = shapely.LineString(as_path(track.centre, True)[elsewhere])
        assert others.distance(shapely.LineString(track.gates.ends[-1])) > 0.3 * WIDTH


@pytest.mark.parametrize("crack", [0.5, 3])
@pytest.mark.parametrize("shape", INNER_WALLS)
def test_gates_stand_all_round_a_cracked_infield_and_span_the_road(shape, crack):
    for track in starts(cracked_map(shape, crack, seed=1), 17):
        assert np.diff(track.along[track.gates.points], prepend=0).max() < 6.5 * WIDTH
        ends = shapely.points(track.gates.ends)
        assert shapely.distance(track.road.boundary, ends).max() < crack / 2 + 0.01


def test_squeezing_through_a_crack_earns_no_lap():
    track = cracked_map("straight", 3, seed=0).started_at(WIDTH, -WIDTH / 2)
    assert lap_end(track, twice_round(track))
    for piece in track.road.interiors:
        x = piece.bounds[2] + 1.5
        if x < 13 * WIDTH:
            cut = np.c_[np.minimum(track.centre[:, 0], x), track.centre[:, 1]]
            assert lap_end(track, np.tile(cut, (3, 1))) is None


@pytest.mark.parametrize("y", [-2.2, -9])
def test_either_side_of_a_pillar_beside_a_cracked_wall_counts(y):
    track = cracked_map("straight", 0.5, seed=0)
    pillar = shapely.box(2 * WIDTH, -4.1, 12 * WIDTH, -4)
    track = replace(track, outline=track.outline.difference(pillar))
    for moved in starts(track, 9):
        path = twice_round(moved)
        path[(path[:, 1] < -6) & (abs(path[:, 0] - 7 * WIDTH) < 5.5 * WIDTH), 1] = y
        assert lap_end(moved, path) == pytest.approx(track.length_m, abs=WIDTH)


def test_the_simulator_times_a_whole_lap_of_a_cracked_map():
    for track in starts(cracked_map("hook", 0.5, seed=2), 4):
        outcome = follow(Simulator(World(track)), np.r_[track.centre[2:], track.centre[:5]], 6.0)
        assert outcome["laps"] == 1
        assert outcome["first_lap_s"] == pytest.approx(track.length_m / 6, rel=0.05)


def test_a_drawing_whose_lanes_overlap_ends_its_lap_at_the_start_line():
    """Three lanes have no wall between them, and the first and last run the same way."""
    lanes = [(0, 0), (200, 0), (200, 14), (40, 14), (40, 28), (260, 28)]
    drawing = track_from_line([*lanes, (260, 150), (-60, 150), (-60, 0), (0, 0)])
    for track in starts(drawing, 30):
        assert lap_end(track, twice_round(track)) == pytest.approx(track.length_m, abs=1)
