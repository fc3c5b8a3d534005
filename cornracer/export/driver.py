"""An autopilot from Corn Racer. It needs only numpy, and Python 3.8 or later.

Make one Driver per run, and call `plan` with each laser scan, about once every `period` seconds.
"""

from __future__ import annotations

import math
import numbers
from typing import Any

import numpy as np

AUTOPILOT: dict[str, Any] = {}

SHORTEST_READING = 0.02  # m; a range below it is an error code
ERROR_CODES = (65.5315, 65.5355)  # m; the largest 16-bit numbers of millimetres, such as 65.533
MIN_READING_SHARE = 0.2  # of the beams that the rays span; with fewer readings the driver is blind
MIN_OPEN_ANGLE = math.radians(2)  # a narrower gap in the readings is always lost beams
RARE = 1e-6  # a gap less likely than this to come from scattered losses is not put down to them
MAX_SPEED_READING = 1000.0  # m/s; more is a fault of the odometry
CRAWL = 0.3  # m/s; a slower car counts as this fast, or slow motion would freeze at a standstill


# On export, the source of `Moment` and of the law's numpy twin replaces these three lines.
Moment: Any = None
control_law: Any = None


class Driver:
    """The autopilot: a laser scan and the car's speed in, an Ackermann command out.

    With `max_speed` (m/s) it never asks for more.
    """

    def __init__(self, max_speed: float | None = None) -> None:
        self.angles = np.array(AUTOPILOT["ray_angles"])
        self.autopilot = dict(AUTOPILOT, ray_angles=self.angles, genes=np.array(AUTOPILOT["genes"]))
        self.top_speed = AUTOPILOT["max_speed"] or AUTOPILOT["car"]["top_speed"]  # m/s
        self.limit = None if max_speed is None else SpeedLimit(max_speed)
        if (
            self.limit and AUTOPILOT["guided"]
        ):  # its guide allows for the speed, so it needs no help
            self.top_speed, self.limit = min(self.top_speed, self.limit.max_speed), None
        self.memory = np.zeros(AUTOPILOT["memory"])
        self.steer = self.target = 0.0  # the law's last command, before any limit
        self.is_blind = False  # whether the last call had no usable scan or speed
        self.reader: ScanReader | None = None

    def plan(
        self, ranges: Any, angle_min: float, angle_increment: float, speed: float
    ) -> tuple[float, float]:
        """Return (steering angle in rad, left positive; target speed in m/s).

        Without a usable scan or speed it holds the steering and asks for speed 0.
        """
        rays = self.rays_from(np.asarray(ranges, float), angle_min, angle_increment)
        self.is_blind = rays is None or not abs(speed) < MAX_SPEED_READING  # which NaN is not
        if rays is None or self.is_blind:
            self.target = 0.0
            return self.limit.steer if self.limit else self.steer, 0.0
        if self.limit is None:
            self.steer, self.target = self.command(rays, speed)
            return self.steer, self.target
        self.steer, self.target = self.command(rays, speed + self.limit.extra_speed)
        return self.limit.follow(self.steer, self.target, speed)

    def rays_from(
        self, ranges: np.ndarray, angle_min: float, angle_increment: float
    ) -> np.ndarray | None:
        """Return the range in m along each of the autopilot's rays, or None if it is blind."""
        if not len(ranges):
            return None
        layout = len(ranges), angle_min, angle_increment
        if self.reader is None or self.reader.layout != layout:
            self.reader = ScanReader(self.angles, *layout)
        return self.reader.rays(ranges, self.limit.slip if self.limit else 0.0)

    def command(self, rays: np.ndarray, speed: float) -> tuple[float, float]:
        """Return the control law's steering angle (rad) and target speed (m/s)."""
        car = AUTOPILOT["car"]
        at_limit = car["wheelbase"] * car["grip"] / max(speed * speed, 1e-3)
        lock = min(at_limit + car["lock_slack"], car["lock"])

        steer, target = control_law(
            self.autopilot, Moment(rays, speed, lock, self.steer, self.target, self.memory)
        )
        right, left = max(-lock, car["right_lock"]), min(lock, car["left_lock"])
        return float(np.clip(steer, right, left)), float(np.clip(target, 0, self.top_speed))


class SpeedLimit:
    """A speed limit, kept by following an imagined car that has none, in slow motion.

    A law that learnt to race turns in early, because a fast car slides: its nose points into the
    bend, and its path follows late. A slow car that steered so would hit the inner wall. So the law
    is told the imagined car's speed and view, and the real car is steered along that car's path.
    """

    def __init__(self, max_speed: float) -> None:
        is_number = isinstance(max_speed, numbers.Real) and not isinstance(max_speed, bool)
        if not (is_number and 0 < max_speed < math.inf):
            raise ValueError(f"max_speed must be a number of m/s above 0, not {max_speed!r}.")
        self.max_speed = float(max_speed)
        self.extra_speed = 0.0  # m/s by which the imagined car is faster
        self.slip = 0.0  # rad by which its nose points further left
        self.steer = 0.0  # rad, the real car's last command

    def follow(self, steer: float, target: float, speed: float) -> tuple[float, float]:
        """Return the real car's command (rad, m/s) for the law's, and move the imagined car on."""
        car, period = AUTOPILOT["car"], AUTOPILOT["period"]
        real = max(float(speed), CRAWL)
        imagined, step = real + self.extra_speed, real * period  # m/s, and m to the next decision

        # The single-track model: a steady bend needs (wheelbase + understeer * speed^2) * curvature
        # of steering, and the path trails the nose by speed^2 / rear_cornering metres.
        asked = steer / (car["wheelbase"] + car["understeer"] * imagined**2)
        lag = (imagined**2 - real**2) / car["rear_cornering"]
        curvature = (self.slip + asked * step) / (lag + step)
        self.slip = curvature * lag
        steer = curvature * (car["wheelbase"] + car["understeer"] * real**2)
        self.steer = min(max(steer, car["right_lock"]), car["left_lock"])

        denied = max(target - self.max_speed, 0.0)
        error = denied - self.extra_speed
        gain = min(car["drive_gain" if error > 0 else "brake_gain"], 1 / period)
        self.extra_speed += min(max(error * gain, -car["brake"]), car["drive"]) * step / imagined
        if not AUTOPILOT["reads_speed"]:  # such a law runs wide if it must wait for the brakes
            self.extra_speed = min(self.extra_speed, denied)
        return self.steer, min(target, self.max_speed)


class ScanReader:
    """A converter from a laser's beams to the autopilot's rays, for scans of one layout.

    A laser writes infinity, 0, NaN or an error code both for a beam that it lost and for one that
    hit nothing in range. The value cannot tell them apart, so the size of the gap does.
    """

    def __init__(self, ray_angles: np.ndarray, count: int, angle_min: float, increment: float):
        self.layout = count, angle_min, increment
        self.increment = increment
        self.step = abs(increment)  # rad between beams
        angles = angle_min + increment * np.arange(count)
        misses = abs(_wrapped(angles - ray_angles[:, None]))
        low, high = ray_angles.min(), ray_angles.max()
        if not misses.min(axis=1).max() <= self.step + 1e-6:
            raise ValueError(f"The scan must cover {low:.2f} to {high:.2f} rad.")
        self.beams = misses.argmin(axis=1)  # the nearest beam to each ray
        self.spanned = abs(_wrapped(angles - (low + high) / 2)) <= (high - low) / 2 + self.step
        # The beams that lie between each ray and the next, and the ray on the right of each.
        turned = _wrapped(angles)
        gaps = np.searchsorted(ray_angles, turned)
        inside = np.flatnonzero((turned > low) & (turned < high))
        inside = inside[np.argsort(turned[inside])]  # a scan may begin among them
        self.between, self.gaps = inside, gaps[inside] - 1
        self.all_round = (count + 0.5) * self.step > 2 * np.pi

    def rays(self, ranges: np.ndarray, turn: float = 0.0) -> np.ndarray | None:
        """Return the range in m along each ray, or None if too few beams have a reading.

        All the rays are turned `turn` rad to the left, but no further than the scan reaches.
        """
        with np.errstate(invalid="ignore"):  # an old numpy warns when it compares NaN
            is_code = (ranges > ERROR_CODES[0]) & (ranges < ERROR_CODES[1])
            valid = (ranges >= SHORTEST_READING) & (ranges < np.inf) & ~is_code
        if valid[self.spanned].mean() < MIN_READING_SHARE:
            return None
        beams = self.beams
        if turn:
            beams = beams + round(turn / self.increment)
            beams = beams % len(ranges) if self.all_round else beams.clip(0, len(ranges) - 1)
        rays, missing = ranges[beams], ~valid[beams]
        if missing.any():
            rays[missing] = self._filled(beams[missing], ranges, valid)
        rays = np.minimum(rays, AUTOPILOT["ray_range"])
        return self._with_things(rays, ranges, valid) if AUTOPILOT["guided"] else rays

    def _with_things(self, rays: np.ndarray, ranges: np.ndarray, valid: np.ndarray) -> np.ndarray:
        """Return the rays, each shortened to anything that stands out between it and the next.

        A thing must be in two neighbouring readings, because one alone is often dust.
        """
        usable = valid[self.between]
        seen, gaps = ranges[self.between[usable]], self.gaps[usable]
        neighbours = np.minimum(np.r_[np.inf, seen[:-1]], np.r_[seen[1:], np.inf])
        nearest = np.full(len(rays) - 1, np.inf)
        np.minimum.at(nearest, gaps, np.maximum(seen, neighbours))
        stands_out = nearest < AUTOPILOT["stands_out"] * np.minimum(rays[:-1], rays[1:])
        things = np.where(stands_out, nearest, np.inf)
        return np.minimum(rays, np.minimum(np.r_[np.inf, things], np.r_[things, np.inf]))

    def _filled(self, beams: np.ndarray, ranges: np.ndarray, valid: np.ndarray) -> np.ndarray:
        """Return a range for each of `beams`, which lie in gaps between the valid readings."""
        count, readings = len(ranges), np.flatnonzero(valid)
        if self.all_round:
            readings = np.r_[readings[-1] - count, readings, readings[0] + count]
        # The readings on either side of each gap. At an end of the scan both are the same one.
        place = np.searchsorted(readings, beams)
        before, after = readings.take([place - 1, place], mode="clip")
        at_end = before == after
        to_end = np.where(beams < after, after, count - before - 1)
        lost = np.where(at_end, to_end, after - before - 1)  # beams in each gap

        loss_rate = (valid[:-1] & ~valid[1:]).sum() / valid.sum()  # one wide gap counts once
        by_chance = (lost * self.step < MIN_OPEN_ANGLE) | (loss_rate**lost > RARE)
        turn = np.exp(1j * self.step * (after - before))
        opening = abs(ranges[after % count] * turn - ranges[before % count])  # m
        too_narrow = ~at_end & (opening < AUTOPILOT["car"]["width"])

        nearest = np.where(beams - before <= after - beams, before, after) % count
        too_close = ranges[beams] == -np.inf  # as ROS writes it
        wide_gap = np.where(too_close, 0.0, np.inf)
        return np.where(by_chance | (too_narrow & ~too_close), ranges[nearest], wide_gap)


def _wrapped(angles: np.ndarray) -> np.ndarray:
    """Return the same directions between -pi and pi."""
    return (angles + np.pi) % (2 * np.pi) - np.pi
