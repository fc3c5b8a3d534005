"""What a run remembers of each generation."""

import msgspec
import numpy as np

from cornracer.evolve.score import Score


class Generation(msgspec.Struct, frozen=True, array_like=True, gc=False):
    number: int  # from 1
    best_m: float
    mean_m: float
    spread_m: float  # standard deviation
    lapped: int  # cars that finished
    lap_s: float | None  # the champion's
    mean_lap_s: float | None  # of the cars that lapped
    memo_hits: int
    champion: bytes | None  # float32 genes, if this generation brought a new one


def summarise(number: int, scores: list[Score], lap_s: float | None, memo_hits: int) -> Generation:
    distances = np.array([score.distance_m for score in scores])
    laps = [score.lap_s for score in scores if score.lap_s]
    return Generation(
        number=number,
        best_m=float(distances.max()),
        mean_m=float(distances.mean()),
        spread_m=float(distances.std()),
        lapped=len(laps),
        lap_s=lap_s,
        mean_lap_s=sum(laps) / len(laps) if laps else None,
        memo_hits=memo_hits,
        champion=None,
    )
