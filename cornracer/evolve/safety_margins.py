"""The record of a run's safety margins. `margins.py` chooses their sizes."""

from typing import NamedTuple


class SafetyMargins(NamedTuple):
    """How much harder training is made than the drive that the autopilot is meant for."""

    body: float = 0.0  # car lengths added round the body
    max_body_factor: float = 1.0  # each episode multiplies that by a random 1 to this
    noise: float = 0.0  # the least sensor noise, in car lengths
    tyre_limit: float = 1.0  # share of the grip; more counts as grip excess
    grip_excess_cost: float = 0.0  # seconds of penalty for each second of grip excess
    starts: int = 1  # by default, on each track of a generation
    validation_starts: int = 24  # at least, where the trial varies
    # On stretches, a touch costs this many seconds, and a gap of `near_miss` car widths 37 % of it.
    near_miss_cost: float = 0.0
    near_miss: float = 0.1
    # The share of its race time by which a champion is taken to have been lucky in validation. A
    # later generation's car need only come that close, or one lucky car would hold on for ever.
    champions_luck: float = 0.0


NONE = SafetyMargins()
