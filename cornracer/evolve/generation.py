"""What a run remembers of each generation."""

import msgspec

from cornracer.evolve.score import Scores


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


def summarise(number: int, scores: Scores, lap_s: float | None, memo_hits: int) -> Generation:
    distances, laps = scores["distance_m"], scores["lap_s"]
    laps = laps[laps > 0]
    return Generation(
        number=number,
        best_m=float(distances.max()),
        mean_m=float(distances.mean()),
        spread_m=float(distances.std()),
        lapped=len(laps),
        lap_s=lap_s,
        mean_lap_s=float(laps.mean()) if len(laps) else None,
        memo_hits=memo_hits,
        champion=None,
    )
