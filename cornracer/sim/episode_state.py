"""The plain data of episodes: runs that outside actions steer, with rewards and new starts."""

from enum import IntEnum
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from cornracer.sim.state import Course, Floats, Rules, Walls
from cornracer.sim.wide_scan import Fans


class NextAction(IntEnum):
    """What the kernel's next call does for a car."""

    NOTHING = 0  # beyond the step, if the call makes one
    RESTART = 1  # begin its next episode
    OBSERVE = 2  # repeat its latest observation


class RewardTerms(NamedTuple):
    """The named terms of a step's reward, or the weight of each."""

    progress: float  # m gained along the course
    crash: float  # 1 in the step that hits something
    stall: float  # 1 in the step that retires a car for nearly stopping or being lost
    time: float  # s
    steering: float  # rad by which the steering command changed


class Scenario(NamedTuple):
    """A track with one timetable of its traffic, and the starts that an episode may have there."""

    walls: Walls
    course: Course
    line: Floats  # the course's centre line, for `near_pieces`
    rules: Rules
    starts: NDArray[np.void]  # `OUTCOME`s
    origin_x: float  # m, as `World.origin`
    origin_y: float


class EpisodeRules(NamedTuple):
    """What all episodes share, whichever scenario they draw."""

    weights: RewardTerms
    max_steps: int  # after which an episode is truncated
    timetables: int  # neighbouring scenarios that share a track


class Scratch(NamedTuple):
    """One thread's working memory."""

    ranges: Floats  # a scan, in whole groups of rays
    locks: Floats  # (WIDTH,)
    fans: Fans


# One car's episode, beyond what its `OUTCOME` holds.
EPISODE = np.dtype(
    [
        ("due", np.int64),
        ("ended", np.int64),  # also before its first episode
        ("stream", np.uint64),  # the state of the random numbers that choose its episodes
        ("next_seed", np.int64),  # of its next episode's noise and traffic
        ("scenario", np.int64),
        ("track", np.int64),  # that scenario's
        ("scan_rng_state", np.int64),  # `OUTCOME.rng_state` just before the latest scan
        ("last_action", np.float64, 2),
        ("last_steer", np.float64),  # rad, the latest command
        ("last_distance_m", np.float64),  # along the course, at the latest step
        ("lap_s", np.float64),  # the latest lap, or 0
        ("best_lap_s", np.float64),
    ]
)

# What a step tells of one car. `docs/gymnasium.md` describes the fields.
INFO_FIELDS = {
    **dict.fromkeys(("x", "y", "heading", "speed", "steer", "slip", "yaw_rate"), np.float64),
    **dict.fromkeys(("time_s", "distance_m", "lap_s", "best_lap_s"), np.float64),
    **dict.fromkeys(("laps", "track"), np.int64),
    **dict.fromkeys(("crashed", "stalled", "finished"), np.bool_),
}
RESULT = np.dtype(
    [
        *INFO_FIELDS.items(),
        *[(name, np.float64) for name in RewardTerms._fields],
        ("reward", np.float64),
        ("terminated", np.bool_),
        ("truncated", np.bool_),
    ],
    align=True,
)
