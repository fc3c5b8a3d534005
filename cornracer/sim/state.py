"""The plain data that the compiled step reads and writes. Importing it does not load numba."""

from enum import IntEnum
from typing import Any, NamedTuple, TypeAlias

import numpy as np
from numpy.typing import NDArray

from cornracer.base.simd import WIDTH
from cornracer.model.car import MAX_LATENCY_DECISIONS
from cornracer.model.laser import MOST_RAYS
from cornracer.model.laws.law import HIDDEN_ROWS, INPUT_ROWS, MEMORY_ROWS

Record: TypeAlias = Any  # one element of a structured array
Floats: TypeAlias = NDArray[np.float32]

GROUP_RAYS = 3 * WIDTH  # the laser traces this many rays together
RANGE_COLUMNS = -(-MOST_RAYS // GROUP_RAYS) * GROUP_RAYS  # a law's rays, in whole groups
CHAIN_BATCH = 56  # wall vertices that the laser prepares at a time, a bit each in an int64
NO_LAW = -1  # the `Controller.law` of cars that follow outside commands
ENDLESS = 2**62  # a count of decisions or gates that is never reached


class Status(IntEnum):
    """How a car's run stands."""

    EMPTY = 0  # the slot holds no car
    DRIVING = 1
    FINISHED = 2
    CRASHED = 3
    STALLED = 4  # it nearly stopped, or drove far without reaching its next gate
    READY = 5  # its outcome holds a start, where the kernel will place it


class ErrorKind(IntEnum):
    """The direction in which control error pushes a car."""

    NONE = 0
    RANDOM = 1
    ADVERSARIAL = 2  # towards the nearest wall


def _floats(*shape: int, names: str) -> list[Any]:
    return [(name, np.float32, shape) for name in names.split()]


# The moving state of eight cars, one in each slot. Positions are relative to `World.origin`.
BATCH = np.dtype(
    _floats(WIDTH, names="x y heading cos sin speed slip yaw_rate steer throttle")
    + _floats(WIDTH, names="tyre_use")  # the harder-worked axle's demand over its grip
    + _floats(WIDTH, names="grip_excess tyre_use_sum steering_sum")  # as in `OUTCOME`
    + _floats(WIDTH, names="odometer")  # m since the last gate
    + _floats(WIDTH, names="last_x last_y last_cos last_sin")  # at the decision before
    + _floats(WIDTH, names="steer_command speed_command")
    + _floats(WIDTH, names="delayed_steer delayed_speed")  # those that arrived a decision ago
    + _floats(MAX_LATENCY_DECISIONS + 1, WIDTH, names="steer_queue speed_queue")  # on their way
    + _floats(2, WIDTH, names="laser")  # its x and y
    + _floats(WIDTH, names="forward leftward")  # m, the classic law's resultant
    + _floats(INPUT_ROWS, WIDTH, names="inputs")  # a law's inputs, which begin with the rays
    + _floats(HIDDEN_ROWS, WIDTH, names="hidden")  # a net's hidden units
    + _floats(MEMORY_ROWS, WIDTH, names="memory")  # what a law keeps for its next decision
    + _floats(MOST_RAYS, WIDTH, names="scratch")  # for a law to use within a decision
    + _floats(GROUP_RAYS, names="corners")  # the laser's: m^2 to the nearest corner after each ray
    + _floats(WIDTH, RANGE_COLUMNS, names="ranges")  # m, the latest scan
    + _floats(CHAIN_BATCH, names="wall_x wall_y")  # the laser's: a wall's normal over its distance
    + [("wall_sector", np.int32, CHAIN_BATCH)]
)

# Up to GROUP_RAYS rays, relative to the car's heading. `sim/lidar.py` explains the sectors.
RAY_GROUP = np.dtype(
    [
        *_floats(GROUP_RAYS, names="cos sin"),
        *_floats(GROUP_RAYS, names="slopes"),  # of the edges between a quadrant's sectors
        ("left_of", np.int32, (4 * (GROUP_RAYS + 1), GROUP_RAYS)),  # a mask by sector and ray
        ("slope_count", np.int64),
        ("between", np.int32, 4 * (GROUP_RAYS + 1)),  # by sector, the ray on its right
        ("sees_between", np.int64),  # 1 or 0, as in `Laser`
        ("forwards", np.int64),  # all bits are set if no ray points back
    ]
)

# A grid cell's stretches of `Walls.chains` and `Walls.near`.
CELL = np.dtype([(name, np.int32) for name in ("chain", "chain_end", "near", "near_end")])

# One car's run. It holds the start at first, and then how far the car has come.
OUTCOME = np.dtype(
    [
        ("job", np.int64),  # its row in a `Queue`
        ("genome", np.int64),  # its row in the queue's genomes
        ("status", np.int64),
        ("x", np.float64),  # m, the start, and later where the car is
        ("y", np.float64),
        ("heading", np.float64),  # rad
        ("cos", np.float64),  # of the heading at the start
        ("sin", np.float64),
        ("gate", np.int64),  # the next one to cross
        ("gates_passed", np.int64),
        ("gates_to_pass", np.int64),
        ("rng_state", np.int64),  # of this car's own random numbers
        ("cell", CELL),
        ("decisions", np.int64),
        ("laps", np.int64),
        ("first_lap_s", np.float64),  # 0 until there is one
        ("lap_began_s", np.float64),
        ("finish_s", np.float64),  # when it passed its last gate; 0 until then
        ("passed_m", np.float64),  # along the course, up to the last gate
        ("distance_m", np.float64),  # along the course, up to the car
        ("moved_m", np.float64),  # since the last check for a stall
        ("speed", np.float64),  # m/s
        ("grip_excess", np.float64),  # s, the integral of the tyres' demand above `tyre_limit`
        ("tyre_use_sum", np.float32),  # of `tyre_use` over the decisions
        ("steering_sum", np.float32),  # rad, of the changes in the steering command
        ("clearance_sum", np.float32),  # m, over the decisions, if the rules measure it
        ("least_clearance", np.float32),  # m
        # These are counted only in a heat.
        ("contacts", np.int32),  # with other cars
        ("contacts_at_fault", np.int32),
        ("wall_hits", np.int32),  # a tractor counts as a wall
        ("overtakes", np.int16),
        ("overtaken", np.int16),
    ]
)

# A line from wall to wall, and the leg of the course that leads to it.
GATE = np.dtype(
    _floats(names="right_x right_y left_x left_y")
    + _floats(names="leg_m")
    + _floats(names="patience_m")  # a car that drives further on this leg is lost
    + [("first_point", np.int32), ("last_point", np.int32)]  # of the centre line
)


class CarConstants(NamedTuple):
    """The numbers of a `Car` that compiled code uses, under the same names and in its units."""

    length: float
    width: float
    front_axle: float
    rear_axle: float
    mass_height: float
    gyration: float
    grip: float
    front_stiffness: float
    rear_stiffness: float
    creep_speed: float
    drive: float
    brake: float
    power: float
    drag: float
    top_speed: float
    reverse_speed: float
    drive_gain: float
    brake_gain: float
    traction_floor: float
    lock: float
    left_lock: float
    right_lock: float
    left_steer_rate: float
    right_steer_rate: float
    servo_gain: float
    steer_delay: tuple[int, int]
    speed_delay: tuple[int, int]
    lock_slack: float
    period: float
    substeps: int
    classic_gain: float
    min_speed: float
    road_width: float
    laser_offset: float
    # These differ from the description only in a car with `Faults`.
    known_grip: float  # m/s^2, the grip that a law believes in
    known_brake: float  # m/s^2, the same for the braking that brakes and tyres allow
    known_drive_gain: float
    known_brake_gain: float
    known_latency: float
    known_swerve_s: float
    steer_trim: float  # rad added to every steering command
    speed_factor: float  # the true speed over the measured one


class Walls(NamedTuple):
    """For each cell of a grid, the walls that can be seen from it and those that can be hit."""

    left: float
    bottom: float
    cells_per_metre: float
    laser_offset: float  # m ahead of a car's centre, where the walls are seen from
    grid: NDArray[np.int32]  # (rows, columns) -> index into `cells`; 0 is the empty cell
    cells: NDArray[np.void]
    chains: Floats  # (3, n): x, y, and 1 where a wall joins the vertex to the one before
    near: Floats  # (4, n): both ends of each wall


class Course(NamedTuple):
    """What progress round a track is measured on."""

    gates: NDArray[np.void]  # the last is the finish line
    centre: Floats  # (n, 3): x, y and metres along


class Traffic(NamedTuple):
    """The outlines of the vehicles that follow a timetable, at each decision in turn."""

    chains: Floats  # (3, n), as in `Walls`
    vertices: int  # for each decision, at least WIDTH; 0 without traffic
    repeat_from: int  # the decision that follows the table's last


NO_TRAFFIC = Traffic(np.zeros((3, 0), np.float32), 0, 0)


class Rules(NamedTuple):
    """What a run adds to the track and the car: margins, disturbances and traffic."""

    margin: float  # m added round the body
    tyre_limit: float  # share of the grip; more counts towards `grip_excess`
    stall_speed: float  # m/s; 0 never retires a car that has not crashed
    clearance_range: float  # m, up to which the gap to the walls is measured; 0 skips that
    sensor_noise: float  # m, standard deviation
    lost_beyond: float  # a beam is lost if a standard normal number exceeds this size; 0 is never
    beam_spacing: float  # rad from a lost beam to the one that stands in for it
    speed_limit: float  # m/s, the most that a law may ask for
    control_error: int  # an `ErrorKind`
    control_error_m: float  # the largest push in a decision
    normals: Floats  # standard normal numbers, which each car indexes at random
    traffic: Traffic


class Controller(NamedTuple):
    """What steers the cars, and the rays that it sees with."""

    law: int  # its place in `ALL_LAWS`, or NO_LAW
    rays: int
    ray_range: float  # m
    ray_cos: Floats  # (rays,)
    ray_sin: Floats
    ray_sines: Floats  # (rays, rays), of the angle between two rays; 1 from a right angle on
    speed_limit: float  # m/s, the autopilot's own
    groups: NDArray[np.void]  # the same rays as `RAY_GROUP`s


class Cars(NamedTuple):
    """The cars being driven, in batches of eight."""

    batches: NDArray[np.void]  # (batches,)
    outcomes: NDArray[np.void]  # (batches, WIDTH)
    genes: Floats  # (batches, genes, WIDTH)


class Queue(NamedTuple):
    """Cars that wait for a free slot. Threads may share one, and each outcome returns to it."""

    outcomes: NDArray[np.void]  # (cars,)
    genomes: Floats  # (genomes, genes)
    taken: NDArray[np.int64]  # (1,), how many cars have left it
