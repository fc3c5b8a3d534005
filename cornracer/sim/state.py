"""The plain data that the compiled step reads and writes. Importing it does not load numba."""

from enum import IntEnum
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from cornracer.model.car import RAYS

Record: TypeAlias = Any  # one element of a structured array
Floats: TypeAlias = NDArray[np.float32]

LANES = 8  # cars in a pack
RAY_LANES = 24  # the rays, padded to whole vectors
CHAIN_BATCH = 56  # wall vertices that the laser prepares at a time, a bit each in an int64

NET_INPUTS = RAYS + 4  # the rays, speed, last steering, last speed error, and 1 for the bias
NET_HIDDEN = 12
NET_OUTPUTS = 2  # steering, speed
NET_GENES = RAYS + NET_HIDDEN * (NET_INPUTS + NET_OUTPUTS)


class Law(IntEnum):
    MANUAL = 0  # Python sets the commands
    CLASSIC = 1
    NET = 2


class Status(IntEnum):
    EMPTY = 0
    DRIVING = 1
    FINISHED = 2
    CRASHED = 3
    STALLED = 4


class Push(IntEnum):
    NONE = 0
    RANDOM = 1
    ADVERSARIAL = 2


def _floats(*shape: int, names: str) -> list[Any]:
    return [(name, np.float32, shape) for name in names.split()]


# Eight cars, a lane each. Positions are relative to the world's origin.
PACK = np.dtype(
    _floats(LANES, names="x y heading cos sin speed slip yaw_rate steer throttle")
    + _floats(LANES, names="tyre_use")  # the harder-worked axle's demand over its grip
    + _floats(LANES, names="strain")  # s, the integral of demand on the tyres above a limit
    + _floats(LANES, names="odometer")  # m since the last gate
    + _floats(LANES, names="was_x was_y was_cos was_sin")  # at the last decision
    + _floats(LANES, names="steer_command speed_command delayed_steer")
    + _floats(LANES, names="forward leftward")  # m, the classic law's resultant
    + _floats(NET_INPUTS, LANES, names="inputs")
    + _floats(NET_HIDDEN, LANES, names="hidden")
    + _floats(LANES, RAY_LANES, names="ranges")
    + _floats(CHAIN_BATCH, names="wall_x wall_y")  # the laser's: a wall's normal over its distance
    + [("wall_sector", np.int32, CHAIN_BATCH)]
)

# Up to RAY_LANES rays, relative to the car's heading. See `sim/lidar.py`.
FAN = np.dtype(
    [
        *_floats(RAY_LANES, names="cos sin"),
        *_floats(RAY_LANES, names="slopes"),  # of the edges between a quadrant's sectors
        ("left_of", np.int32, (4 * (RAY_LANES + 1), RAY_LANES)),  # a mask by sector and ray
        ("slope_count", np.int64),
        ("forwards", np.int64),  # all bits are set if no ray points back
    ]
)

# A grid cell's stretches of `Walls.chains` and `Walls.near`.
CELL = np.dtype([(name, np.int32) for name in ("chain", "chain_end", "near", "near_end")])

# One car's run: where it starts, and how far it has come.
TALLY = np.dtype(
    [
        ("job", np.int64),
        ("genome", np.int64),  # row of the gene table
        ("status", np.int64),
        ("x", np.float64),  # the start, then where the run ended
        ("y", np.float64),
        ("heading", np.float64),
        ("cos", np.float64),  # of the heading at the start
        ("sin", np.float64),
        ("gate", np.int64),  # the next one to cross
        ("gates_passed", np.int64),
        ("gates_to_pass", np.int64),
        ("luck", np.int64),  # state of this car's own random numbers
        ("cell", CELL),
        ("decisions", np.int64),
        ("laps", np.int64),
        ("first_lap_s", np.float64),
        ("lap_began_s", np.float64),
        ("passed_m", np.float64),  # along the course, up to the last gate
        ("distance_m", np.float64),  # along the course, up to the car
        ("moved_m", np.float64),  # since the last check for a stall
        ("strain", np.float64),
        ("speed", np.float64),  # m/s, where the run ended
    ]
)

# A line from wall to wall, and the leg of the course that leads to it.
GATE = np.dtype(
    _floats(names="right_x right_y left_x left_y")
    + _floats(names="leg_m")
    + _floats(names="patience_m")  # a car that drives further on this leg is lost
    + [("first_point", np.int32), ("last_point", np.int32)]  # of the centre line
)


class Walls(NamedTuple):
    """For each cell of a grid, the walls that can be seen from it and those that can be hit."""

    left: float
    bottom: float
    cells_per_metre: float
    grid: NDArray[np.int32]  # (rows, columns) -> index into `cells`; 0 is the empty cell
    cells: NDArray[np.void]
    chains: Floats  # (3, n): x, y, and 1 where a wall joins the vertex to the one before
    near: Floats  # (4, n): both ends of each wall


class Course(NamedTuple):
    gates: NDArray[np.void]  # the last is the finish line
    centre: Floats  # (n, 3): x, y and metres along


class Rules(NamedTuple):
    margin: float  # m added round the body
    tyre_limit: float  # share of the grip; more counts as strain
    stall_speed: float  # m/s; 0 never retires a car that has not crashed
    sensor_noise: float  # m, standard deviation
    push: int
    push_m: float
    normals: Floats  # standard normal numbers, which cars index with their luck
    traffic: Floats  # chains, as in `Walls`: the vehicles' outlines at each decision in turn
    traffic_vertices: int  # per decision, at least LANES; 0 without traffic


class Pilot(NamedTuple):
    law: int
    ray_range: float  # m
    fan: Record
