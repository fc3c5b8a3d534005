"""The reference line never touches a wall or a bale. shapely is the judge."""

from dataclasses import replace

import numpy as np
import pytest
import shapely
from shapes import ring

from cornracer.model.car import ROAD
from cornracer.track.line import as_path
from cornracer.track.reference import lap_along, reference_lap
from cornracer.track.stroke import track_from_line


def assert_clear(track, clearance=0.4):
    line = shapely.LineString(as_path(reference_lap(track).line, track.closed))
    assert track.road.contains_properly(line)
    assert track.road.boundary.distance(line) > clearance
    assert shapely.dwithin(line, shapely.linestrings(track.gates.ends), track.width_m).all()


@pytest.mark.parametrize("seed", [22, 24, 43, 44, 48])
def test_it_clears_the_sharp_corners_of_a_tangled_drawing(seed):
    rng = np.random.default_rng(seed)
    corners = rng.uniform(0, rng.uniform(150, 400), (rng.integers(5, 12), 2))
    track = track_from_line(corners, closed=True if seed % 2 else None)
    assert_clear(track)
    assert reference_lap(track).time_s < lap_along(track.centre, track.closed, ROAD).time_s


@pytest.mark.parametrize("seed", range(8))
def test_it_threads_between_scattered_bales(seed):
    rng = np.random.default_rng(seed)
    track = ring() if seed % 2 else track_from_line([(0, 0), (200, 0), (200, 200), (100, 200)])
    places = track.centre[rng.integers(8, len(track.centre) - 8, 30)]
    assert_clear(replace(track, bales=places + rng.uniform(-6, 6, (30, 2))))


@pytest.mark.parametrize("seed", range(4))
def test_it_clears_posts_and_thin_walls_on_a_map(seed):
    rng, track = np.random.default_rng(seed), ring()
    turns = np.exp(1j * np.linspace(0.4, 6, 12))
    walls = turns[:, None] * np.c_[np.tile([70, 90], 6), rng.uniform(76, 84, 12)]
    posts = turns * np.exp(0.25j) * rng.uniform(74, 86, 12)
    shapes = [
        *shapely.linestrings(walls.real, walls.imag),
        *shapely.points(posts.real, posts.imag),
    ]
    outline = track.tarmac.difference(shapely.union_all(shapely.buffer(shapes, 0.1)))
    assert_clear(replace(track, outline=outline))


def barrier(radii):
    """Return a ring with a row of bales across it, and one bale by itself."""
    return replace(ring(), bales=np.array([*((-radius, 0.0) for radius in radii), (0, 80)]))


def test_it_squeezes_through_a_gap_that_is_too_narrow_for_the_car():
    assert_clear(barrier([72.5, 75, 77.5, 81.5, 84, 86.5, 88]), clearance=0.1)


def test_a_road_that_bales_close_is_timed_as_if_they_were_not_there():
    blocked = barrier(np.arange(72.0, 89, 2))
    assert reference_lap(blocked).time_s == reference_lap(ring()).time_s
