"""Loops given by their corners, which are complex numbers x + iy."""

import numpy as np
from numpy.typing import NDArray

from cornracer.track.line import Array

Shape = NDArray[np.complex128]

ARC_POINTS = 48


def as_points(shape: Shape) -> Array:
    """Return complex numbers (n,) as rows of x and y, shape (n, 2)."""
    return np.column_stack([shape.real, shape.imag])


def with_arcs(corners: Shape, radii: Array, least: float) -> Array | None:
    """Return the loop (n, 2) with an arc at each corner, or None if there is no room for them.

    Arcs that would overlap are made tighter than their `radii`, down to the radius `least`.
    """
    after = np.roll(corners, -1) - corners
    before = np.roll(after, 1)
    turns = np.angle(after / before)
    half_tangents = np.maximum(np.tan(abs(turns) / 2), 1e-9)
    # An arc takes up its radius times the half tangent of each side.
    needed, wanted = least * half_tangents, np.maximum(radii - least, 1e-9) * half_tangents
    spare = abs(after) - needed - np.roll(needed, -1)
    if spare.min() < 0:
        return None
    granted = np.minimum(spare / (wanted + np.roll(wanted, -1)), 1)
    taken = needed + wanted * np.minimum(granted, np.roll(granted, 1))
    ahead = before / abs(before)
    inwards = 1j * ahead * np.sign(turns) * taken / half_tangents
    sweeps = np.exp(1j * np.linspace(0, turns, ARC_POINTS))
    return as_points((corners - ahead * taken + inwards * (1 - sweeps)).T.ravel())
