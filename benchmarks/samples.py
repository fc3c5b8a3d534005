"""Inputs that the benchmarks make for themselves."""

from pathlib import Path

import numpy as np

from cornracer import api
from cornracer.track.generator import generate_track


def wavy_loop(length_m: float, seed: int = 0) -> np.ndarray:
    """A shaky hand's loop, with about as many bends to the kilometre whatever its length."""
    draw, turn = np.random.default_rng(seed), np.linspace(0, 2 * np.pi, int(length_m / 2))
    waves = max(round(length_m / 250), 2)
    swell = sum(
        size * np.sin(k * waves * turn + draw.uniform(0, 7)) for k, size in ((1, 16), (2, 4))
    )
    line = (length_m / 6.7 + swell) * np.exp(1j * turn)
    return np.column_stack([line.real, line.imag]) + draw.normal(0, 0.4, (len(turn), 2))


def circuit(outside: Path | None) -> api.Track:
    return api.load_track(outside / "circuits/Spielberg.csv") if outside else generate_track(3)
