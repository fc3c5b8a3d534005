"""The starting grid of a heat, and the place where a car that is stuck starts again."""

import math
from collections.abc import Iterator, Sequence

import numpy as np
import shapely
from numpy.typing import NDArray

from cornracer.base.errors import CornRacerError
from cornracer.sim.state import OUTCOME, Record
from cornracer.sim.world import World
from cornracer.track.line import as_path

# These are in car lengths.
BEHIND_THE_LINE = 0.75  # to the centre of the first car
STAGGER = 1.25  # from one car to the next, at least
HEADWAY = 1.0  # of free road before and behind each car
SEARCH_STEP = 0.25
FURTHEST_BACK = 12.0  # that a car is put back to find room
# These are in car widths.
ASIDE = 1.5  # from the middle of the road to a car's centre, at most
ELBOW_ROOM = 0.5  # beside each car, where the cars are two abreast

Pose = tuple[float, float, float]  # x and y in m, and the heading in rad


def starting_grid(
    world: World,
    cars: int,
    laps: int | None = 1,
    seed: int = 0,
    keep_off: shapely.Geometry | None = None,
    line_gate: int = 0,
) -> NDArray[np.void]:
    """Return the starts of a grid, shape (cars,), with pole position first.

    The cars are staggered on both sides of the road, or in single file where it is narrow, and none
    stands in the area `keep_off`. All measure their distance from the start line and finish on the
    same line. On a loop they stand behind it. On a sprint the grid extends forwards from it.
    On a loop, `line_gate` moves that line to where the leg to this gate begins.
    """
    track, length = world.track, world.car.length
    first_m, way = (-BEHIND_THE_LINE * length, -1) if track.closed else (0.0, 1)
    taken, starts = [keep_off] if keep_off else [], list[Record]()
    line_m, next_m = track.along[world.course.gates["first_point"][line_gate]], 0.0
    for walked_m in np.arange(0, 0.9 * track.length_m - length, SEARCH_STEP * length):
        along_m = line_m + first_m + way * walked_m
        places = _places(world, along_m, -1 if len(starts) % 2 else 1) if walked_m >= next_m else ()
        for pose in places:
            if not shapely.intersects(_body(world, pose, HEADWAY * length, 0), taken).any():
                taken.append(_body(world, pose, 0, ELBOW_ROOM * world.car.width / 2))
                starts.append(_start(world, pose, along_m, line_gate, laps, seed + len(starts)))
                next_m = walked_m + (STAGGER - SEARCH_STEP / 2) * length
                break
        if len(starts) == cars:
            return np.array(starts if track.closed else starts[::-1], OUTCOME)
    raise CornRacerError(f"The grid of {track.name} has room for {len(starts)} cars, not {cars}.")


def free_place(
    world: World,
    along_m: float,
    others: Sequence[Pose],
    keep_off: shapely.Geometry | None = None,
) -> Pose | None:
    """Return the nearest pose, at or before `along_m`, that faces along the road and has room.

    It is clear of the cars at `others` and of the area `keep_off`. None means that there is none.
    """
    length = world.car.length
    taken = [keep_off, *(_body(world, pose, 0, 0) for pose in others)]
    for back_m in np.arange(SEARCH_STEP, FURTHEST_BACK, SEARCH_STEP) * length:
        at = along_m - back_m if world.track.closed else max(along_m - back_m, 0.0)
        for pose in [*_places(world, at, 1), *_places(world, at, -1)][::-1]:  # the middle first
            if not shapely.intersects(_body(world, pose, HEADWAY * length, 0), taken).any():
                return pose
    return None


def _gate_after(world: World, along_m: float) -> int:
    track = world.track
    return int(np.searchsorted(track.along[track.gates.points], along_m % track.length_m, "right"))


def _places(world: World, along_m: float, side: int) -> Iterator[Pose]:
    """Yield the poses at which a car fits on the road here: on one side, then in the middle."""
    track, width = world.track, world.car.width
    at = along_m % track.length_m
    x, y = (np.interp(at, track.along, row) for row in as_path(track.centre, track.closed).T)
    heading = float(np.interp(at, track.along, np.unwrap(as_path(track.headings, track.closed))))
    aside = min(ASIDE * width, np.interp(at, track.along, as_path(track.widths, track.closed)) / 5)
    gate = shapely.LineString(track.gates.ends[_gate_after(world, along_m)])
    sides = [(side * aside, ELBOW_ROOM * width)] if aside >= (1 + ELBOW_ROOM) * width / 2 else []
    for left, room in [*sides, (0.0, ELBOW_ROOM * width / 10)]:
        pose = x - left * math.sin(heading), y + left * math.cos(heading), heading
        # A car beyond its next gate would never cross it.
        is_past = gate.distance(shapely.LineString([(x, y), pose[:2]])) < 0.01 * width
        if not is_past and track.road.covers(_body(world, pose, room, room)):
            yield pose


def _body(world: World, pose: Pose, at_ends: float, at_sides: float) -> shapely.Polygon:
    """Return a car's outline, with these margins in m."""
    x, y, heading = pose
    ahead, left = world.car.length / 2 + at_ends, world.car.width / 2 + at_sides
    corners = np.array([1, 1, -1, -1]) * ahead + np.array([1j, -1j, -1j, 1j]) * left
    corners = corners * np.exp(1j * heading) + complex(x, y)
    return shapely.Polygon(np.column_stack([corners.real, corners.imag]))


def _start(
    world: World, pose: Pose, along_m: float, line_gate: int, laps: int | None, seed: int
) -> Record:
    """Return the start of a car `along_m` metres after the track's start; negative is behind it."""
    start, gates, gate = (
        world.start(laps, seed=seed),
        world.course.gates,
        _gate_after(world, along_m),
    )
    heading = math.remainder(pose[2], math.tau)
    start["x"], start["y"] = pose[:2] - world.origin
    start["heading"], start["cos"], start["sin"] = heading, math.cos(heading), math.sin(heading)
    legs = gates["leg_m"].astype(float)
    start["gate"] = gate
    if world.track.closed:
        behind = (line_gate - gate - 1) % len(gates) + 1
        start["gates_passed"], start["passed_m"] = -behind, -np.roll(legs, -gate)[:behind].sum()
    else:
        start["gates_passed"], start["passed_m"] = gate, legs[:gate].sum()
    return start
