"""Everything that the ROS node decides. It imports nothing from ROS, so it runs anywhere."""

from __future__ import annotations

import math
from dataclasses import dataclass, fields
from typing import Any, NamedTuple

import numpy as np

from .driver import AUTOPILOT, SHORTEST_READING, Driver


@dataclass(frozen=True)
class Settings:
    """The node's parameters and their defaults. `config/params.yaml` explains them."""

    max_speed: float = 1.0
    scan_topic: str = "/scan"
    odom_topic: str = "/odom"
    drive_topic: str = "/drive"
    frame_id: str = "base_link"
    scan_timeout: float = 0.25
    odom_timeout: float = 0.25
    laser_upside_down: bool = False
    laser_yaw: float = 0.0
    allow_simulated_car: bool = False

    def __post_init__(self) -> None:
        for field in fields(self):
            value, kind = getattr(self, field.name), type(field.default)
            if kind is float:
                is_valid = type(value) in (int, float) and math.isfinite(value)
            else:
                is_valid = type(value) is kind
            if not is_valid:
                wanted = {float: "a number", bool: "true or false", str: "text"}[kind]
                raise ValueError(f"{field.name} must be {wanted}, not {value!r}.")
        for name in ("max_speed", "scan_timeout", "odom_timeout"):
            if getattr(self, name) <= 0:
                raise ValueError(f"{name} must be above 0, not {getattr(self, name)}.")
        if abs(self.laser_yaw) > math.tau:
            raise ValueError(f"laser_yaw is in radians, so it cannot be {self.laser_yaw}.")


class Command(NamedTuple):
    """What the car is to do now."""

    steering_angle: float  # rad, left positive
    speed: float  # m/s
    problem: str | None = None  # why the car is being stopped, for the log


class Latest:
    """The newest message on a topic, and when it came."""

    def __init__(self, timeout: float) -> None:
        self.timeout = timeout  # s
        self.message: Any = None
        self._stamp, self._arrived = (0, 0), -math.inf

    def receive(self, message: Any, now: float) -> None:
        """Keep a message that came at `now` (s), unless it repeats the last one's time stamp.

        A sensor that hangs may go on sending its last reading. A stamp of zero was never set.
        """
        stamp = message.header.stamp.sec, message.header.stamp.nanosec
        if stamp != self._stamp or stamp == (0, 0):
            self.message, self._stamp, self._arrived = message, stamp, now

    def is_fresh(self, now: float) -> bool:
        """Return whether the message came within the timeout, even if the clock was set back."""
        return abs(now - self._arrived) <= self.timeout


class Controller:
    """Turns the latest `LaserScan` and `Odometry` into a command, or into a stop and its reason.

    Hand messages to `scan` and `odometry` as they come, and call `decide` every `period` seconds.
    """

    def __init__(self, settings: Settings) -> None:
        car = AUTOPILOT["car"]
        if not (car["real"] or settings.allow_simulated_car):
            raise ValueError(
                f"This autopilot is for the {car['name']} car, which is {car['width']:g} m wide "
                "and not marked as real. Export one that was trained for your car, or set "
                "allow_simulated_car to true to run it anyway."
            )
        self.settings = settings
        self.period: float = AUTOPILOT["period"]
        self.scan, self.odometry = Latest(settings.scan_timeout), Latest(settings.odom_timeout)
        self._driver = Driver(settings.max_speed)

    def decide(self, now: float) -> Command:
        """Return the command for the time `now` (s), on the clock that messages arrive by."""
        if not self.scan.is_fresh(now):
            return self.stop(f"No new scan is coming on {self.settings.scan_topic}.")
        if not self.odometry.is_fresh(now):
            return self.stop(f"No new odometry is coming on {self.settings.odom_topic}.")
        scan, speed = self.scan.message, self.odometry.message.twist.twist.linear.x
        side = -1 if self.settings.laser_upside_down else 1
        first, step = self.settings.laser_yaw + side * scan.angle_min, side * scan.angle_increment
        try:
            steering_angle, target = self._driver.plan(_ranges(scan), first, step, speed)
        except ValueError as error:
            low, high = sorted((first, first + step * (len(scan.ranges) - 1)))
            return self.stop(
                f"The laser covers {low:.2f} to {high:.2f} rad, too little for this autopilot. "
                f"{error} Check laser_yaw, or train for a car with this laser."
            )
        if self._driver.is_blind:
            return self.stop("The scan has too few readings, or the odometry no usable speed.")
        return Command(steering_angle, target)

    def stop(self, problem: str) -> Command:
        """Return a command that holds the steering and asks for speed 0."""
        steering_angle, _ = self._driver.plan([], 0.0, 0.0, 0.0)  # so that the driver knows of it
        return Command(steering_angle, 0.0, problem)


def _ranges(scan: Any) -> np.ndarray:
    """Return the scan's ranges in m: infinity above `range_max`, minus infinity below `range_min`.

    A range of about 0 is left alone: it is how some lasers mark a lost beam, and not a near wall.
    """
    ranges = np.array(scan.ranges, float)
    with np.errstate(invalid="ignore"):  # an old numpy warns when it compares NaN
        if scan.range_max > scan.range_min:  # some simulators leave both at 0
            ranges[ranges > scan.range_max] = np.inf
        ranges[(ranges >= SHORTEST_READING) & (ranges < scan.range_min)] = -np.inf
    return ranges
