"""An autopilot from Corn Racer. It needs only numpy.

Make one Driver per run, and call `plan` with each laser scan, about once every `period` seconds.
"""

from typing import Any

import numpy as np

AUTOPILOT: dict[str, Any] = {}


class Driver:
    def __init__(self) -> None:
        self.angles = np.array(AUTOPILOT["ray_angles"])
        self.coefficients = np.array(AUTOPILOT["coefficients"])
        self.units = np.array(AUTOPILOT["units"])  # a row each: input weights, then two outputs
        self.steer = self.target = 0.0

    def plan(
        self, ranges: Any, angle_min: float, angle_increment: float, speed: float
    ) -> tuple[float, float]:
        """Return (steering angle in rad, left positive; target speed in m/s)."""
        car = AUTOPILOT["car"]
        rays = self.rays_from(np.asarray(ranges, float), angle_min, angle_increment)
        at_limit = car["wheelbase"] * car["grip"] / max(speed * speed, 1e-3)
        lock = min(at_limit + car["lock_slack"], car["lock"])

        resultant = (self.coefficients * rays) @ np.exp(1j * self.angles)
        steer = np.angle(resultant)
        target = max(resultant.real * car["classic_gain"], car["walking_pace"])
        if len(self.units):
            total = self.units[:, :-2] @ self.inputs(rays, speed, lock)
            steer_change, speed_change = total / np.sqrt(1 + total * total) @ self.units[:, -2:]
            steer += steer_change * lock
            target += speed_change * 0.25 * car["top_speed"]

        self.steer = float(np.clip(steer, -lock, lock))
        self.target = float(np.clip(target, 0, car["top_speed"]))
        return self.steer, self.target

    def rays_from(self, ranges: np.ndarray, angle_min: float, angle_increment: float) -> np.ndarray:
        """The range along each of the autopilot's rays, from the nearest beam with a reading."""
        beams = angle_min + angle_increment * np.arange(len(ranges))
        misses = abs((beams - self.angles[:, None] + np.pi) % (2 * np.pi) - np.pi)
        if misses.min(axis=1).max() > abs(angle_increment) + 1e-6:
            low, high = self.angles.min(), self.angles.max()
            raise ValueError(f"The scan must cover {low:.2f} to {high:.2f} rad.")
        misses[:, np.isnan(ranges)] = np.inf
        return np.clip(np.nan_to_num(ranges[misses.argmin(axis=1)]), 0, AUTOPILOT["ray_range"])

    def inputs(self, rays: np.ndarray, speed: float, lock: float) -> np.ndarray:
        car = AUTOPILOT["car"]
        per_usual = abs(np.sin(self.angles)) * 2.5 / car["road_width"] + 2 / AUTOPILOT["ray_range"]
        error = np.clip((self.target - speed) * car["drive_gain"] / car["drive"], -1, 1)
        own = [4 * speed / car["top_speed"] - 2, self.steer / lock, error, 1]
        return np.append(3 * (rays * per_usual - 1) / (rays * per_usual + 1), own)
