"""What a run remembers of each generation."""

import csv
import io
from collections.abc import Sequence
from typing import TYPE_CHECKING

import msgspec

from cornracer.sim.state import Floats

if TYPE_CHECKING:
    from cornracer.evolve.results import Results

CSV_COLUMNS = (
    *("best_fitness", "mean_fitness", "worst_fitness", "diversity", "best_m", "mean_m"),
    *("spread_m", "lapped", "lap_s", "mean_lap_s", "memo_hits"),
)


class Generation(msgspec.Struct, frozen=True, array_like=True, gc=False):
    """The statistics of one generation. Format 1 did not keep the fitness or the diversity."""

    number: int  # from 1
    best_m: float
    mean_m: float
    spread_m: float  # standard deviation
    lapped: int  # cars that completed a lap
    lap_s: float | None  # the champion's
    mean_lap_s: float | None  # of the cars that lapped
    memo_hits: int
    champion: bytes | None  # float32 genes, if this generation brought a new one
    best_fitness: float | None = None
    mean_fitness: float | None = None
    worst_fitness: float | None = None
    diversity: float | None = None  # each gene's standard deviation, averaged over the genes


def summarise(
    number: int, genomes: Floats, results: "Results", lap_s: float | None, memo_hits: int
) -> Generation:
    """Return the statistics of a generation that has been scored. `lap_s` is the champion's."""
    distances, fitness, laps = results.distance_m, results.fitness, results.lap_s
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
        best_fitness=float(fitness.max()),
        mean_fitness=float(fitness.mean()),
        worst_fitness=float(fitness.min()),
        diversity=float((genomes - genomes[0]).std(axis=0).mean()),  # so that clones give exactly 0
    )


def history_csv(history: Sequence[Generation], population: int) -> str:
    """Return CSV text with a row for each generation. `evaluations` counts the cars simulated."""
    text, evaluations = io.StringIO(), 0
    writer = csv.writer(text, lineterminator="\n")
    writer.writerow(["generation", "evaluations", *CSV_COLUMNS])
    for past in history:
        evaluations += population - past.memo_hits
        writer.writerow([past.number, evaluations, *(getattr(past, name) for name in CSV_COLUMNS)])
    return text.getvalue()
