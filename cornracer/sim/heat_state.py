"""The plain data of a heat: up to eight cars that see and touch each other."""

from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from cornracer.base.simd import WIDTH
from cornracer.sim.state import Controller, Floats

MOST_CARS = WIDTH  # a heat is one batch
WALL = MOST_CARS  # stands for the walls where the slot of another car is expected

# What the cars of a heat have done to each other. Each table is indexed by [slot, other slot].
PAIRS = np.dtype(
    [
        ("head_start_m", np.float64, MOST_CARS),  # puts every `distance_m` on one scale
        ("laps_ahead", np.int64, (MOST_CARS, MOST_CARS)),  # rounded down, so -1 is just behind
        ("last_touch", np.int64, (MOST_CARS, MOST_CARS + 1)),  # the decision, counted from 1
        ("waited_s", np.float64, MOST_CARS),  # behind other cars, since the last gate
        ("impact", np.float64, MOST_CARS),  # m/s, the closing speed of the car's latest contact
    ]
)

# A car as a rigid body, while the bumps of one decision are worked out. The units are SI.
BODY = np.dtype(
    [(name, np.float64) for name in ("x", "y", "heading", "cos", "sin", "vx", "vy", "yaw_rate")]
    + [(name, np.float64) for name in ("path_x", "path_y", "path_turn")]  # its move, per second
    + [("mobility", np.float64)]  # a car's mass over its own: 1, or 0 for the walls
    + [("is_bumped", np.int64)]
)


class Team(NamedTuple):
    """The cars of a heat that share a controller.

    A law decides for a whole batch and keeps its state there, so each team has a batch of its own.
    """

    controller: Controller
    slots: int  # a bit for each of its cars
    batches: NDArray[np.void]  # (1,)
    genes: Floats  # (genes, WIDTH)


class HeatCars(NamedTuple):
    """The cars of one heat. A car that is in no team follows outside commands."""

    batches: NDArray[np.void]  # (1,)
    outcomes: NDArray[np.void]  # (MOST_CARS,)
    teams: Any  # the `NativeItems` of the `Team`s
    pairs: NDArray[np.void]  # (1,)
    bodies: NDArray[np.void]  # (MOST_CARS + 1,); the last stands for the walls
    outlines: Floats  # the cars as the laser sees them
    speed_limits: Floats  # (MOST_CARS,), m/s, the most that each car's controller may ask for
    bump: bool  # whether cars bounce; otherwise the rules are strict
    watched: int  # a bit for each slot; the heat is over when these cars have ended
    people: int  # a bit for each car that is never retired for stalling


class HeatQueue(NamedTuple):
    """One heat for each genome. Threads may share it, and the outcomes return to it."""

    starts: NDArray[np.void]  # (MOST_CARS,)
    outcomes: NDArray[np.void]  # (copies * genomes,)
    genomes: Floats  # (genomes, genes)
    taken: NDArray[np.int64]  # (1,), how many heats have begun
