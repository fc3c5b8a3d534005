"""Packs rays, and the sectors between them, for the laser."""

import numpy as np
from numpy.typing import ArrayLike, NDArray

from cornracer.sim.state import GROUP_RAYS, RAY_GROUP, Record

SAME_ANGLE = 5e-7  # rad, the rounding of a float32 angle


def grouped(angles: ArrayLike) -> NDArray[np.float64]:
    """Return the angles with a row for each group. The last ray repeats to fill its group."""
    rays = np.asarray(angles, float)
    return np.pad(rays, (0, -rays.size % GROUP_RAYS), "edge").reshape(-1, GROUP_RAYS)


def pack_ray_groups(angles: ArrayLike) -> NDArray[np.void]:
    """Return rays at these angles (rad) as `RAY_GROUP`s."""
    rows = grouped(angles)
    groups = np.zeros(len(rows), RAY_GROUP)
    for group, row in zip(groups, rows, strict=True):
        _fill(group, row)
    return groups


def pack_joined_groups(angles: NDArray[np.float64]) -> NDArray[np.void]:
    """Return `RAY_GROUP`s that also see between each two of these rising angles (rad).

    A group's last ray is the first of the next group.
    """
    firsts = range(0, len(angles) - 1, GROUP_RAYS - 1)
    groups = np.concatenate([pack_ray_groups(angles[at : at + GROUP_RAYS]) for at in firsts])
    left_of = groups["left_of"] != 0
    between = left_of[..., :-1] & ~left_of[..., 1:]
    groups["between"] = np.where(between.any(axis=-1), between.argmax(axis=-1), GROUP_RAYS - 1)
    groups["sees_between"] = 1
    return groups


def _fill(group: Record, angles: NDArray[np.float64]) -> None:
    """Fill in a group. Rays are folded into one quadrant, where mirror images share a slope."""
    cos, sin = np.cos(angles), np.sin(angles)
    folded = np.sort(np.arctan2(abs(sin), abs(cos)))
    edges = folded[(np.diff(folded, prepend=0) > SAME_ANGLE) & (folded < np.pi / 2 - SAME_ANGLE)]
    middles = (np.r_[0, edges] + np.r_[edges, np.pi / 2]) / 2
    sectors = np.column_stack([middles, -middles, np.pi - middles, middles - np.pi]).reshape(-1, 1)
    group["cos"], group["sin"], group["slope_count"] = cos, sin, len(edges)
    group["slopes"][: len(edges)] = np.tan(edges)
    group["left_of"][: len(sectors)] = np.where(np.sin(sectors - angles) > 0, -1, 0)
    group["forwards"] = -1 if (cos > SAME_ANGLE).all() else 0
