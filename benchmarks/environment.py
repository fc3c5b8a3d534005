"""Steps a second of the Gymnasium environment, called from Python, with its resets included."""

from collections.abc import Iterator
from pathlib import Path
from typing import Any

import gymnasium
import numpy as np

from benchmarks.table import Row, timed
from cornracer import api

ID = "cornracer.env:CornRacer-v0"
CARS = 1024


def _random_actions(*shape: int) -> np.ndarray:
    """Return an untrained policy's actions, with which a car crashes every few dozen steps."""
    return np.random.default_rng(0).uniform(-1, 1, (*shape, 2)).astype(np.float32)


def single_rate(track: api.Track, steps: int = 20_000) -> float:
    """Return the steps a second of one car with 20 rays, inside the wrappers that `make` adds."""
    env, actions = gymnasium.make(ID, track=track, random_starts=True), _random_actions(steps)
    env.reset(seed=0)

    def drive() -> None:
        for action in actions:
            _, _, terminated, truncated, _ = env.step(action)
            if terminated or truncated:
                env.reset()

    return steps / timed(drive, 5)


def vector_rate(track: api.Track, steps: int, cars: int = CARS, **arguments: Any) -> float:
    """Return the car steps a second. A call that only resets a car does not count as its step."""
    envs = gymnasium.make_vec(ID, cars, track=track, **{"random_starts": True, **arguments})
    actions, ended = _random_actions(steps, cars), []
    envs.reset(seed=0)

    def drive() -> None:
        ended[:] = [envs.step(action)[2] for action in actions]

    seconds = timed(drive, 5)
    envs.close()
    return (steps * cars - int(np.count_nonzero(ended))) / seconds


def rows(outside: Path | None, peer: Path | None = None) -> Iterator[Row]:
    """Yield our rates on a 1/10-scale track and, given the peer's checkout, the ratios to its."""
    small = outside and api.load_track(outside / "f1tenth/Spielberg_map.yaml")
    track = small or api.generate_track(3, "f1tenth")
    many, one, wide = vector_rate(track, 500), single_rate(track), vector_rate(track, 60, rays=1080)
    about = {
        "many": ("1,024 cars, 20 rays", "Gymnasium", track.name),
        "one": ("one car, 20 rays", "Gymnasium", track.name),
        "wide": ("1,024 cars, 1,080 rays", "Gymnasium", track.name),
    }
    for name, rate in zip(about, (many, one, wide), strict=True):
        yield Row(*about[name], rate / 1e6, "M steps/s")
    gain = vector_rate(track, 60, rays=1080, workers=2) / wide
    yield Row("1,024 cars, 1,080 rays, two workers", "Gymnasium", track.name, gain, "one worker, ×")
    mixed = vector_rate(track, 500, generated=15)
    yield Row("1,024 cars, 20 rays", "Gymnasium", "16 tracks", mixed / 1e6, "M steps/s")
    usual = vector_rate(api.load_track("oval"), 500, random_starts=False)
    about["usual"] = "1,024 cars, default arguments", "Gymnasium", "oval"
    yield Row(*about["usual"], usual / 1e6, "M steps/s")
    if not peer:
        return

    from benchmarks.peer import scans_per_second
    from benchmarks.peer_step import steps_per_second

    laser = scans_per_second(peer, track)
    step, wide_step = (steps_per_second(peer, track, beams) for beams in (20, 1080))
    yield Row("f1tenth_gym's laser", "Python", "20 beams", laser / 1e6, "M scans/s")
    yield Row("f1tenth_gym's step", "Python", "20 beams", step / 1e6, "M steps/s")
    yield Row("f1tenth_gym's step", "Python", "1,080 beams", wide_step / 1e6, "M steps/s")
    yield Row(*about["usual"], usual / laser, "the peer's laser, ×", 10)
    yield Row(*about["many"], many / laser, "the peer's laser, ×", 10)
    yield Row(*about["one"], one / step, "the peer's step, ×", 3)
    yield Row(*about["wide"], wide / wide_step, "the peer's step, ×", 20)
