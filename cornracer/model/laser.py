"""A laser: the rays along which a car measures the distance to the walls."""

from typing import NamedTuple

DEFAULT_RAYS = 20
FEWEST_RAYS, MOST_RAYS = 3, 64  # of an autopilot
MAX_BEAMS = 2160  # of a whole scan
LONGEST_RAY = 1000.0  # m
STANDS_OUT = 0.8  # of the shorter of two rays; anything nearer between them is seen by both


class Laser(NamedTuple):
    """A set of rays, and how far they reach."""

    angles: tuple[float, ...]  # rad from the car's heading, left positive
    range_m: float
    # Whether a thing that stands out between two rays shortens both, so that no thin thing slips
    # through. The angles must then rise from right to left, in steps of less than half a turn.
    sees_between: bool = False
