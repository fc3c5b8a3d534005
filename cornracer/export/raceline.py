"""A race line in the format of the f1tenth_racetracks collection, for a path follower to drive."""

import math
from dataclasses import dataclass
from functools import cached_property

import numpy as np
import shapely

from cornracer.base.errors import CornRacerError
from cornracer.model.autopilot import Autopilot
from cornracer.model.car import Car
from cornracer.sim.recording import record
from cornracer.sim.state import Status
from cornracer.track.line import Array, as_path, curvatures, distances_along, tangents
from cornracer.track.model import Track
from cornracer.track.reference import lap_along

COLUMNS = ("s_m", "x_m", "y_m", "psi_rad", "kappa_radpm", "vx_mps", "ax_mps2")
SPACING = 0.2  # m between rows, at most
DEFAULT_MARGIN = 1 / 6  # car widths between the car's side and the walls
# A racing line keeps its distance from the walls only roughly, so these shares of it are tried.
WIDENINGS = (1.05, 1.2, 1.4, 0.85, 0.7)
BLENDED_SHARE = 0.25  # of an autopilot's lap, over which the gap between its two ends is closed


@dataclass(frozen=True, eq=False)
class Raceline:
    """Evenly spaced points round a track, and the speed at each."""

    track: Track
    car: Car
    points: Array  # (n, 2), m; a loop does not repeat its first
    speeds: Array  # (n,), m/s

    @cached_property
    def table(self) -> Array:
        """The file's rows, shape (rows, 7), in the order of `COLUMNS`. A loop ends on its start."""
        closed = self.track.closed
        x, y = tangents(self.points, closed).T
        columns = self.points, np.arctan2(y, x) % math.tau, curvatures(self.points, closed)
        rows = as_path(np.column_stack([*columns, self.speeds]), closed)
        along = distances_along(rows)
        to_next = np.diff(rows[:, -1] ** 2) / (2 * np.diff(along))
        return np.column_stack([along, rows, np.append(to_next, to_next[0] if closed else 0.0)])

    @property
    def length_m(self) -> float:
        """The length of the line."""
        return float(self.table[-1, 0])

    @property
    def lap_s(self) -> float:
        """The time that the line takes at its speeds."""
        speeds = as_path(self.speeds, self.track.closed)
        return float((2 * np.diff(self.table[:, 0]) / (speeds[1:] + speeds[:-1])).sum())

    @cached_property
    def clearance_m(self) -> float:
        """The least distance from the line to a wall, or 0 if it leaves the road."""
        path = shapely.LineString(as_path(self.points, self.track.closed))
        road = self.track.road
        return float(road.boundary.distance(path)) if road.contains(path) else 0.0

    @property
    def is_too_tight(self) -> bool:
        """Whether the line bends more sharply anywhere than the car does at full lock."""
        sharpest = abs(self.table[:, COLUMNS.index("kappa_radpm")]).max()
        return bool(sharpest > math.tan(self.car.lock) / self.car.wheelbase)

    def csv(self) -> str:
        """Return the text of the file. Some readers skip exactly three lines of comments."""
        comments = (
            "Corn Racer race line",
            f"{self.length_m:.2f} m in {self.lap_s:.2f} s",
            "; ".join(COLUMNS),
        )
        rows = (";".join(f"{value:z.7f}" for value in row) for row in self.table.tolist())
        return "\n".join([*(f"# {comment}" for comment in comments), *rows, ""])


def reference_raceline(track: Track, car: Car, margin: float | None = None) -> Raceline:
    """Return the racing line, at the speeds of a point mass with the car's limits.

    It leaves `margin` metres between the car's side and the walls, or else as much as it can.
    """
    from cornracer.track.racing_line import racing_lines  # scipy is slow to import

    margin = DEFAULT_MARGIN * car.width if margin is None else margin
    if not 0 <= margin < track.width_m / 2:
        raise CornRacerError(
            f"The margin must be from 0 to under half the road's width ({track.width_m / 2:.3g} m),"
            f" not {margin:g}."
        )
    wanted, found = car.width / 2 + margin, []
    for width in (*(2 * wanted * share for share in WIDENINGS), car.width):
        for line in racing_lines(track, width):
            points = _evenly_spaced(line, track.closed)
            speeds = lap_along(points, track.closed, car, flying=track.closed).speeds
            found.append(Raceline(track, car, points, speeds))
        if roomy := [raceline for raceline in found if raceline.clearance_m >= wanted]:
            return min(roomy, key=lambda raceline: (raceline.is_too_tight, raceline.lap_s))
    return _off_the_walls(max(found, key=lambda raceline: raceline.clearance_m))


def driven_raceline(track: Track, autopilot: Autopilot) -> Raceline:
    """Return the line and speeds of an autopilot: its second lap of a loop, or its whole sprint."""
    laps = 3 if track.closed else 1
    recording = record(autopilot, track, laps)
    if recording.status != Status.FINISHED:
        raise CornRacerError(
            f"{autopilot.name} {recording.status.name.lower()} after {recording.distance_m:,.0f} m."
            f" A race line needs {'three clean laps' if track.closed else 'a clean run'}."
        )
    telemetry = recording.telemetry
    # The speed's square grows evenly with distance, even from rest, so it suits a spline.
    states = np.column_stack([telemetry["x"], telemetry["y"], telemetry["speed"] ** 2])
    if track.closed:
        states = _closed_lap(telemetry["t"], states, *recording.lap_s[:2])
    rows = _evenly_spaced(_thinned(states, track.closed), track.closed)
    speeds = np.sqrt(rows[:, 2].clip(0, autopilot.vehicle.top_speed**2))
    return _off_the_walls(Raceline(track, autopilot.vehicle, rows[:, :2], speeds))


def _closed_lap(times: Array, states: Array, began_s: float, lap_s: float) -> Array:
    """Return the states (n, 3) of the lap that began at `began_s`, as a loop without a step.

    No lap ends quite where it began. This one starts as the next lap does, and fades into itself.
    """
    from scipy.interpolate import CubicSpline

    state_at = CubicSpline(times, states)
    shares = np.linspace(0, 1, round(lap_s / times[1]), endpoint=False)
    this, following = (state_at(began_s + (lap + shares) * lap_s) for lap in (0, 1))
    fade = np.sin(np.minimum(shares / BLENDED_SHARE, 1) * math.pi / 2)[:, None] ** 2
    return following + fade * (this - following)


def _thinned(rows: Array, closed: bool) -> Array:
    """Return about one row for each `SPACING`. Where a car crawls, rounding would bend a spline."""
    along = distances_along(as_path(rows, closed))
    kept = np.unique(along[along < along[-1] - SPACING / 2] // SPACING, return_index=True)[1]
    return rows[kept if closed else np.append(kept, -1)]


def _evenly_spaced(rows: Array, closed: bool) -> Array:
    """Return rows about `SPACING` apart on a spline through `rows`, which begin with x and y."""
    from scipy.interpolate import CubicSpline

    path = as_path(rows, closed)
    path = path[np.append(True, np.diff(distances_along(path)) > 0)]
    knots = distances_along(path)
    spline = CubicSpline(knots, path, bc_type="periodic" if closed else "natural")
    fine = np.linspace(0, knots[-1], 4 * math.ceil(knots[-1] / SPACING) + 1)
    along = distances_along(spline(fine))
    steps = math.ceil(along[-1] / SPACING)
    even = np.linspace(0, along[-1], steps + (not closed), endpoint=not closed)
    return spline(np.interp(even, along, fine))


def _off_the_walls(raceline: Raceline) -> Raceline:
    if raceline.clearance_m == 0:
        raise CornRacerError(f"{raceline.track.name} has no line that keeps off the walls.")
    return raceline
