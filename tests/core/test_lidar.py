import numpy as np
import pytest
import shapely
from shapes import car_at, field, figure_eight, finger

from cornracer.sim.world import World
from cornracer.track.generator import generate_track


def forest():
    """Many thin posts, so that most walls are seen only through slivers."""
    draw = np.random.default_rng(3)
    places = np.mgrid[-90:91:18, -90:91:18].reshape(2, -1).T + draw.uniform(2, 9, (121, 2))
    return field(110.0, [shapely.box(x, y, x + 0.05, y + 3).exterior for x, y in places])


TRACKS = {
    "eight": figure_eight,
    "thin wall": lambda: finger(16.2),
    "forest": forest,
    "generated": lambda: generate_track(1),
    "small": lambda: generate_track(7, "f1tenth"),
}
FANS = {
    "all round": np.linspace(-np.pi, np.pi, 48, endpoint=False),
    "forwards": np.linspace(-1.5, 1.5, 48, endpoint=False),
    "in any order": np.r_[np.random.default_rng(1).uniform(-9, 9, 26), 1, 1, 1 + 1e-7, -1],
}


def places_on(road, count, draw):
    points = draw.uniform(road.bounds[:2], road.bounds[2:], (400 * count, 2))
    return points[shapely.contains_xy(road, *points.T)][:count]


def shapely_ranges(road, place, directions, reach):
    ends = place + reach * np.c_[np.cos(directions), np.sin(directions)]
    rays = shapely.linestrings(np.stack(np.broadcast_arrays(place, ends), axis=1))
    hits = shapely.distance(shapely.Point(place), shapely.intersection(rays, road.boundary))
    return np.nan_to_num(hits, nan=reach)


@pytest.mark.parametrize("fan", FANS)
@pytest.mark.parametrize("name", TRACKS)
def test_rays_end_where_shapely_says(name, fan):
    track, draw = TRACKS[name](), np.random.default_rng(0)
    world, angles = World(track), FANS[fan]
    for place in places_on(track.road, 60, draw):
        heading = draw.uniform(-3, 3)
        ranges = car_at(world, *place, heading).scan(angles)
        # A ray that grazes a wall or a corner may end anywhere that a hair's turn would take it.
        near = [
            shapely_ranges(track.road, place, heading + angles + turn, world.ray_range)
            for turn in (-2e-5, 0, 2e-5)
        ]
        assert (ranges > np.min(near, axis=0) - 2e-3).all()
        assert (ranges < np.max(near, axis=0) + 2e-3).all()


def test_a_ray_through_a_corner_does_not_slip_between_its_walls():
    world = World(field(100.0))
    ranges = car_at(world, 0, 0, 0).scan(np.pi / 4 + np.arange(4) * np.pi / 2)
    assert ranges == pytest.approx(100 * 2**0.5, abs=1e-3)


def test_a_track_far_from_the_origin_is_as_exact():
    track = finger(40)
    far = type(track)("far", track.centre + np.array([6e5, 5e6]), track.widths, True)
    x, y, heading = far.start
    assert car_at(World(far), x, y, heading).scan([-np.pi / 2, np.pi / 2]) == pytest.approx(
        8, abs=0.1
    )
