"""Packs rays, and the sectors between them, for the laser."""

from functools import lru_cache

import numpy as np
from numpy.typing import ArrayLike, NDArray

from cornracer.sim.state import FAN, RAY_LANES, Record

SAME_ANGLE = 5e-7  # rad, the rounding of a float32 angle


def pack_fans(angles: ArrayLike) -> NDArray[np.void]:
    """Any number of rays as `FAN`s, the last ray repeated to fill its fan."""
    return _packed(np.asarray(angles, float).tobytes())


@lru_cache(maxsize=8)
def _packed(angles: bytes) -> NDArray[np.void]:
    rays = np.frombuffer(angles)
    rows = np.pad(rays, (0, -rays.size % RAY_LANES), "edge").reshape(-1, RAY_LANES)
    fans = np.zeros(len(rows), FAN)
    for fan, row in zip(fans, rows, strict=True):
        _fill(fan, row)
    return fans


def _fill(fan: Record, angles: NDArray[np.float64]) -> None:
    """Rays are folded into one quadrant, where mirror images coincide and cost one comparison."""
    cos, sin = np.cos(angles), np.sin(angles)
    folded = np.sort(np.arctan2(abs(sin), abs(cos)))
    edges = folded[(np.diff(folded, prepend=0) > SAME_ANGLE) & (folded < np.pi / 2 - SAME_ANGLE)]
    middles = (np.r_[0, edges] + np.r_[edges, np.pi / 2]) / 2
    sectors = np.column_stack([middles, -middles, np.pi - middles, middles - np.pi]).reshape(-1, 1)
    fan["cos"], fan["sin"], fan["slope_count"] = cos, sin, len(edges)
    fan["slopes"][: len(edges)] = np.tan(edges)
    fan["left_of"][: len(sectors)] = np.where(np.sin(sectors - angles) > 0, -1, 0)
    fan["forwards"] = -1 if (cos > SAME_ANGLE).all() else 0
