"""Finds the user's ghosts for a track, and checks that a ghost belongs to a track."""

import numpy as np
import shapely

from cornracer.base.errors import CornRacerError
from cornracer.model.car import Car
from cornracer.store.cars import fingerprint_of
from cornracer.store.friends import Ghost
from cornracer.store.home import Home
from cornracer.store.laps import BestLap
from cornracer.track.line import Array, distances_along
from cornracer.track.model import Track

MOST_GHOST_POINTS = 200_000
SPEED_MARGIN = 1.5  # a control error pushes a car along faster than its motor could


def own_ghosts(home: Home, track: Track, driver: str) -> list[Ghost]:
    """Return the user's ghost in each car that they have lapped a track in, under their name."""
    cars = [*(entry.item for entry in home.cars.entries() if entry.item), track.car]
    ghosts = []
    for car in {fingerprint_of(car): car for car in cars}.values():
        laps = home.best_laps.load(track, car)
        if False in laps:
            ghosts.append(Ghost(driver, car, laps[False], laps.get(True)))
    return ghosts


def check_ghost(ghost: Ghost, track: Track) -> None:
    """Raise `CornRacerError` unless each of a ghost's laps goes round this track in its time."""
    for lap in ghost.laps.values():
        if len(lap.ghost) > MOST_GHOST_POINTS:
            raise CornRacerError(f"A lap may have at most {MOST_GHOST_POINTS:,} points.")
        _check_lap(lap, ghost.car, track)


def _check_lap(lap: BestLap, car: Car, track: Track) -> None:
    rows = np.array(lap.ghost)
    times, path = rows[:, 0], rows[:, 1:3]
    ends_are_off_s = max(abs(times[0]), abs(times[-1] - lap.lap_s))
    if (np.diff(times) < 0).any() or ends_are_off_s > 2 * car.period + 0.001:
        raise CornRacerError("Its clock does not run from 0 to its lap time.")
    if not shapely.contains_xy(track.tarmac.buffer(car.length), *path.T).all():
        raise CornRacerError("It leaves the road, so it is not a lap of this track.")
    if distances_along(path)[-1] > SPEED_MARGIN * car.motor_max_speed * np.ptp(times):
        raise CornRacerError("It is faster than its car can go.")
    if not _passes_every_gate(path, track, car.length):
        raise CornRacerError("It does not drive the whole of this track.")


def _passes_every_gate(path: Array, track: Track, slack_m: float) -> bool:
    """Return whether a path, (n, 2), comes within `slack_m` of all the gates in their order."""
    steps = shapely.STRtree(shapely.linestrings(np.stack([path[:-1], path[1:]], axis=1)))
    reached = 0
    for gate in shapely.linestrings(track.gates.ends):
        near = steps.query(gate, "dwithin", slack_m)
        if not (near >= reached).any():
            return False
        reached = near[near >= reached].min()
    return True
