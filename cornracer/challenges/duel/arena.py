"""The rules of the waypoint duel, simulated for many duels at once.

Positions and velocities are complex numbers, x + iy, with the centre of the square at 0. Arrays end
in the axes (copies, duels). A copy repeats a duel, with the same waypoints and noise, for another
driver, so that a whole population can be compared fairly. The players are numbered 0 and 1.
"""

from collections.abc import Callable, Sequence
from typing import NamedTuple

import numpy as np
from numpy.typing import ArrayLike, NDArray

from cornracer.model.car import ROAD
from cornracer.sim.free_cars import FreeCars
from cornracer.sim.state import Floats

Vectors = NDArray[np.complex64]

CAR = ROAD.changed(rate=ROAD.rate / 2, top_speed=30.0)
STEPS = 500
SIDE_M = 60.0  # of the square that waypoints appear in; it has no walls
REACH_M = 3.0  # from a car's centre to a waypoint that it takes
VISIBLE_WAYPOINTS = 3  # waypoints
OBSERVATION_NOISE = 0.25  # m and m/s, standard deviation
PROCESS_NOISE_M = 0.05  # standard deviation of the jolt to a car's true position in each step

# One player's noise in a step: each waypoint, both cars' positions and velocities, and its jolt.
_DRAWS = VISIBLE_WAYPOINTS + 5


class ObservedCar(NamedTuple):
    """A car as a driver observes it, in metres and m/s. Each array is (copies, duels)."""

    position: Vectors
    velocity: Vectors
    facing: Vectors  # the heading, as a unit vector

    @property
    def speed(self) -> Floats:
        """The speed along the car's heading in m/s, negative in reverse."""
        return (self.velocity * self.facing.conj()).real

    def to_local(self, position: Vectors) -> Vectors:
        """Return a position relative to this car: metres ahead + i · metres to the left."""
        return (position - self.position) * self.facing.conj()


class Observation(NamedTuple):
    """All that a driver knows when it decides."""

    waypoints: Vectors  # (VISIBLE_WAYPOINTS, copies, duels)
    me: ObservedCar
    other: ObservedCar
    own_state: Floats  # its own car's `FreeCars.state`, for the steering and the slide

    def of_duels(self, duels: slice) -> "Observation":
        """Return the part of this observation that belongs to a slice of the duels."""
        me, other = (
            ObservedCar(*(part[..., duels] for part in car)) for car in (self.me, self.other)
        )
        return Observation(self.waypoints[..., duels], me, other, self.own_state[..., duels])


Command = tuple[ArrayLike, ArrayLike]  # steering angle (rad, left positive), target speed (m/s)
Driver = Callable[[Observation], Command]


def useful_steering(speed: Floats) -> Floats:
    """Return the steering angle in rad, a little above the one that uses all grip at `speed`."""
    at_limit = CAR.wheelbase * CAR.grip / np.maximum(speed * speed, 1e-3)
    return np.minimum(at_limit + CAR.lock_slack, CAR.lock)


def as_complex(x: Floats, y: Floats) -> Vectors:
    """Return x + iy as single-precision complex numbers."""
    positions = np.empty(x.shape, np.complex64)
    positions.real, positions.imag = x, y
    return positions


class Arena:
    """A batch of duels in progress. `scores` and `positions` are (2 players, copies, duels)."""

    def __init__(self, seeds: Sequence[Sequence[int]], copies: int = 1) -> None:
        """Start a duel for each seed, a few integers that decide its waypoints and noise."""
        waypoints, noise = zip(*map(_random_draws, seeds), strict=True)
        self._waypoints, self._noise = np.stack(waypoints, -1), np.stack(noise, -1)[..., None, :]
        self._duels = np.arange(len(seeds))
        self.cars = FreeCars(CAR, (2, copies, len(seeds)))
        self.cars["heading"], self.cars["cos"], self.cars["sin"] = np.pi / 2, 0, 1
        self.scores = np.zeros((2, copies, len(seeds)), np.int64)
        self.steps = 0
        self._update_state()

    @property
    def is_over(self) -> bool:
        """Whether all steps have been played."""
        return self.steps == STEPS

    def observe(self, player: int) -> Observation:
        """Return what one player observes now, noise included."""
        noise = self._noise[self.steps, player] * np.float32(OBSERVATION_NOISE)
        me, other = (
            ObservedCar(
                self.positions[car] + noise[at],
                self._velocities[car] + noise[at + 1],
                self._facing[car],
            )
            for car, at in ((player, VISIBLE_WAYPOINTS), (1 - player, VISIBLE_WAYPOINTS + 2))
        )
        return Observation(
            self.waypoints + noise[:VISIBLE_WAYPOINTS], me, other, self.cars.state[:, player]
        )

    def step(self, commands: Sequence[Command]) -> None:
        """Advance every duel by one step, given a command for each of the two players."""
        cars, before = self.cars, self.positions
        for player, (steer, speed) in enumerate(commands):
            cars["steer_command"][player], cars["speed_command"][player] = steer, speed
        cars.move()
        jolt = self._noise[self.steps, :, -1] * np.float32(PROCESS_NOISE_M)
        cars["x"] += jolt.real
        cars["y"] += jolt.imag
        arrival = _arrival(before - self.waypoints[0], as_complex(cars["x"], cars["y"]) - before)
        first_wins = arrival[0] <= arrival[1]
        self.scores += np.isfinite(arrival) & np.stack([first_wins, ~first_wins])
        self.steps += 1
        self._update_state()

    def play(self, first: Driver, second: Driver) -> NDArray[np.int64]:
        """Play to the end, and return the scores, shape (2, copies, duels)."""
        while not self.is_over:
            self.step([first(self.observe(0)), second(self.observe(1))])
        return self.scores

    def _update_state(self) -> None:
        cars, taken = self.cars, self.scores[0] + self.scores[1]
        self.waypoints = self._waypoints[
            taken + np.arange(VISIBLE_WAYPOINTS)[:, None, None], self._duels
        ]
        self.positions = as_complex(cars["x"], cars["y"])
        self._facing = as_complex(cars["cos"], cars["sin"])
        travel = cars["heading"] + cars["slip"]
        self._velocities = as_complex(np.cos(travel), np.sin(travel)) * cars["speed"]


def _random_draws(seed: Sequence[int]) -> tuple[Vectors, Vectors]:
    """Return one duel's waypoints, and its standard normal noise, (steps, 2, draws)."""
    rng = np.random.RandomState(seed)
    waypoints = rng.uniform(-SIDE_M / 2, SIDE_M / 2, (STEPS + VISIBLE_WAYPOINTS, 2)).astype(
        np.float32
    )
    noise = rng.standard_normal((STEPS, 2, _DRAWS, 2)).astype(np.float32)
    return waypoints.view(np.complex64)[..., 0], noise.view(np.complex64)[..., 0]


def _arrival(start: Vectors, moved: Vectors) -> Floats:
    """Return the fraction of a straight move at which it comes within reach of 0, or infinity.

    A car that begins within reach gets a negative number, so that the nearer of two is the earlier.
    """
    length, outside = abs(moved) ** 2 + 1e-12, abs(start) ** 2 - REACH_M**2
    closing = -(start * moved.conj()).real
    square = closing * closing - length * outside
    share = (closing - np.sqrt(np.maximum(square, 0))) / length
    enters = (square >= 0) & (share >= 0) & (share <= 1)
    return np.where(outside <= 0, outside, np.where(enters, share, np.float32(np.inf)))
