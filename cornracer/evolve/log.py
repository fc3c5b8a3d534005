"""A run's log: a header with the command that repeats the run, then a line for each generation."""

import re
from contextlib import suppress
from importlib import metadata
from pathlib import Path

from cornracer import __version__
from cornracer.base.files import FileInUseError, errors_naming, write_atomically
from cornracer.evolve.checkpoint import Checkpoint
from cornracer.evolve.fitness.weighted_sum import Fitness
from cornracer.evolve.generation import Generation
from cornracer.evolve.repeat import setting_words, with_generations
from cornracer.track.model import Track

_REPEAT = b"# Repeat it: "
_GENERATION = re.compile(rb"generation +(\d+)  ")
_CUT_SHORT = re.compile(rb"(?m)^g(?:[enratio]*|eneration .*)\Z")  # by a kill or a full disk


class RunLog:
    """The log file of one run. Lines that the user adds to it are kept."""

    def __init__(self, path: Path, command: str) -> None:
        """`command` repeats the run, once a number of generations is added to it."""
        self.path, self.command = path, command
        self._unwritten, self._generations = b"", 0

    def rewind(self, generations: int, header: str = "") -> None:
        """Drop the lines of later generations, which are about to be written again.

        A missing or empty log is begun with `header`.
        """
        with errors_naming(self.path):
            before = self.path.read_bytes() if self.path.exists() else b""
            kept = []
            for text in _CUT_SHORT.sub(b"", before or header.encode()).splitlines():
                generation = _GENERATION.match(text)
                if text.startswith(_REPEAT):
                    kept.append(self._repeat_line(generations))
                elif not generation or int(generation[1]) <= generations:
                    kept.append(text + b"\n")
            after = b"".join(kept)
            try:
                if after != before:
                    write_atomically(self.path, after)
            except FileInUseError:
                self.path.write_bytes(after)

    def append(self, generation: Generation, champion_genes: list[float]) -> None:
        """Add a generation's line, and count that generation in the header's command."""
        self._unwritten += _line(generation, champion_genes).encode()
        self._generations = generation.number
        self.flush()

    def flush(self) -> None:
        """Write the appended lines. While another program holds the log, they wait."""
        if not self._unwritten:
            return
        repeat, in_place = self._repeat_line(self._generations), True
        with errors_naming(self.path), suppress(PermissionError):
            with self.path.open("ab") as log:
                lines, self._unwritten = self._unwritten, b""
                log.write(lines)
            with self.path.open("r+b", buffering=0) as log:
                first, _, rest = log.read(4096).partition(b"\n")
                if in_place := rest.startswith(_REPEAT) and rest.find(b"\n") + 1 == len(repeat):
                    log.seek(len(first) + 1)
                    log.write(repeat)
        if not in_place:  # the user has edited the header
            self.rewind(self._generations)

    def note(self, remark: str) -> None:
        """Add a comment line."""
        with errors_naming(self.path), self.path.open("ab") as log:
            log.write(f"# {remark}\n".encode())

    def _repeat_line(self, generations: int) -> bytes:
        """Padded to one length for any count, so that it can be updated in place."""
        command = with_generations(self.command, max(generations, 1))
        return _REPEAT + command.ljust(len(with_generations(self.command, 10**9))).encode() + b"\n"


def header(saved: Checkpoint, tracks: list[Track], fitness: Fitness) -> str:
    """Return the comment lines that begin a log. `RunLog` keeps the command's line up to date."""
    libraries = (
        f"{name} {metadata.version(name)}" for name in ("deap", "numpy", "numba", "shapely")
    )
    lines = [
        f"Corn Racer {__version__} run {saved.name} ({', '.join(libraries)})",
        f"Repeat it: {saved.command}",
        f"Settings: {' '.join(setting_words(saved.settings))}",
        "Fitness: " + " + ".join(f"{w:g} * {term}" for term, w in fitness.weights.items()),
        *(f"Track {t.name!r}: {t.length_m:.1f} m, fingerprint {t.fingerprint}" for t in tracks),
        "The checkpoint beside this file holds the tracks and any starting autopilot in full.",
        "Best, mean and spread are metres along the course; lap is the champion's, in seconds.",
        "Fitness is the generation's best. Diversity is a gene's mean standard deviation.",
    ]
    return "".join(f"# {' '.join(line.splitlines())}\n" for line in lines)


def _line(generation: Generation, champion_genes: list[float]) -> str:
    lap = "-" if generation.lap_s is None else f"{generation.lap_s:.3f}"
    coefficients = " ".join(f"{gene:+.3f}" for gene in champion_genes)
    return (
        f"generation {generation.number:4}  best {generation.best_m:8.1f}"
        f"  mean {generation.mean_m:8.1f}  spread {generation.spread_m:7.1f}  lap {lap:>8}"
        f"  memo hits {generation.memo_hits:4}  fitness {generation.best_fitness:9.1f}"
        f"  diversity {generation.diversity:.4f}  coefficients {coefficients}\n"
    )
