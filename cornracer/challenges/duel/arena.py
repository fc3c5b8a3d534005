"""The rules of the waypoint duel, for many duels at once.

Places and velocities are complex numbers, x + iy, with the square's middle at 0. Arrays end in the
axes (copies, duels): a copy is the same duel again, with the same luck, for another contender.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from cornracer.model.car import ROAD
from cornracer.sim.duel_motion import FreeCars
from cornracer.sim.state import Floats

Places = NDArray[np.complex64]

CAR = ROAD._replace(period=2 * ROAD.period, substeps=2 * ROAD.substeps, top_speed=30.0)
STEPS = 500
SIDE_M = 60.0  # of the square that waypoints appear in; it has no walls
REACH_M = 3.0  # from a car's centre to a waypoint that it takes
IN_SIGHT = 3  # waypoints
SEEN_NOISE = 0.25  # m and m/s, standard deviation
REAL_NOISE_M = 0.05  # each step

_DRAWS = IN_SIGHT + 5  # a seat's noise in a step: the waypoints, both cars twice, and its own place


class Seen(NamedTuple):
    place: Places
    velocity: Places
    facing: Places  # of length 1

    @property
    def speed(self) -> Floats:
        """Negative in reverse."""
        return (self.velocity * self.facing.conj()).real

    def sees(self, place: Places) -> Places:
        """Metres ahead + i metres to the left."""
        return (place - self.place) * self.facing.conj()


class View(NamedTuple):
    """All that a driver knows."""

    waypoints: Places  # (IN_SIGHT, copies, duels)
    me: Seen
    other: Seen
    feel: Floats  # its own car's `FreeCars.state`, for the steering and the slide

    def of_duels(self, duels: slice) -> "View":
        me, other = (Seen(*(part[..., duels] for part in car)) for car in (self.me, self.other))
        return View(self.waypoints[..., duels], me, other, self.feel[..., duels])


Command = tuple[ArrayLike, ArrayLike]  # steering angle (rad, left positive), target speed (m/s)
Driver = Callable[[View], Command]


def useful_lock(speed: Floats) -> Floats:
    """Rad: a little more than the angle that uses all grip at this speed."""
    at_limit = CAR.wheelbase * CAR.grip / np.maximum(speed * speed, 1e-3)
    return np.minimum(at_limit + CAR.lock_slack, CAR.lock)


def as_places(x: Floats, y: Floats) -> Places:
    places = np.empty(x.shape, np.complex64)
    places.real, places.imag = x, y
    return places


class Arena:
    def __init__(self, seeds: Sequence[Sequence[int]], copies: int = 1) -> None:
        """Each duel's seed is a few whole numbers, which alone decide its waypoints and noise."""
        waypoints, noise = zip(*map(_luck, seeds), strict=True)
        self._waypoints, self._noise = np.stack(waypoints, -1), np.stack(noise, -1)[..., None, :]
        self._duels = np.arange(len(seeds))
        self.cars = FreeCars(CAR, (2, copies, len(seeds)))
        self.cars["heading"], self.cars["cos"], self.cars["sin"] = np.pi / 2, 0, 1
        self.scores = np.zeros((2, copies, len(seeds)), np.int64)
        self.steps = 0
        self._look()

    @property
    def is_over(self) -> bool:
        return self.steps == STEPS

    def view(self, seat: int) -> View:
        noise = self._noise[self.steps, seat] * np.float32(SEEN_NOISE)
        me, other = (
            Seen(
                self.places[car] + noise[at],
                self._velocities[car] + noise[at + 1],
                self._facing[car],
            )
            for car, at in ((seat, IN_SIGHT), (1 - seat, IN_SIGHT + 2))
        )
        return View(self.waypoints + noise[:IN_SIGHT], me, other, self.cars.state[:, seat])

    def step(self, commands: Sequence[Command]) -> None:
        """With a command for each seat."""
        cars, before = self.cars, self.places
        for seat, (steer, speed) in enumerate(commands):
            cars["steer_command"][seat], cars["speed_command"][seat] = steer, speed
        cars.move()
        jolt = self._noise[self.steps, :, -1] * np.float32(REAL_NOISE_M)
        cars["x"] += jolt.real
        cars["y"] += jolt.imag
        arrival = _arrival(before - self.waypoints[0], as_places(cars["x"], cars["y"]) - before)
        first_wins = arrival[0] <= arrival[1]
        self.scores += np.isfinite(arrival) & np.stack([first_wins, ~first_wins])
        self.steps += 1
        self._look()

    def play(self, first: Driver, second: Driver) -> NDArray[np.int64]:
        """To the end. Returns the scores, (2, copies, duels)."""
        while not self.is_over:
            self.step([first(self.view(0)), second(self.view(1))])
        return self.scores

    def _look(self) -> None:
        cars, taken = self.cars, self.scores[0] + self.scores[1]
        self.waypoints = self._waypoints[taken + np.arange(IN_SIGHT)[:, None, None], self._duels]
        self.places, self._facing = (
            as_places(cars["x"], cars["y"]),
            as_places(cars["cos"], cars["sin"]),
        )
        travel = cars["heading"] + cars["slip"]
        self._velocities = as_places(np.cos(travel), np.sin(travel)) * cars["speed"]


def _luck(seed: Sequence[int]) -> tuple[Places, Places]:
    draw = np.random.RandomState(seed)
    waypoints = draw.uniform(-SIDE_M / 2, SIDE_M / 2, (STEPS + IN_SIGHT, 2)).astype(np.float32)
    noise = draw.standard_normal((STEPS, 2, _DRAWS, 2)).astype(np.float32)
    return waypoints.view(np.complex64)[..., 0], noise.view(np.complex64)[..., 0]


def _arrival(start: Places, moved: Places) -> Floats:
    """The share of a straight move at which it comes within reach of 0, or infinity.

    Of two cars that begin within reach, the nearer counts as the earlier.
    """
    length, outside = abs(moved) ** 2 + 1e-12, abs(start) ** 2 - REACH_M**2
    closing = -(start * moved.conj()).real
    square = closing * closing - length * outside
    share = (closing - np.sqrt(np.maximum(square, 0))) / length
    enters = (square >= 0) & (share >= 0) & (share <= 1)
    return np.where(outside <= 0, outside, np.where(enters, share, np.float32(np.inf)))
