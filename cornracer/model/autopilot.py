"""An autopilot: its law, rays and genes, and how it came to be."""

import math
from pathlib import Path
from typing import Literal

import msgspec
import numpy as np

from cornracer.base.errors import CornRacerError
from cornracer.base.files import FORMAT, encode_json, read_json
from cornracer.model.car import CARS, RAYS, CarName
from cornracer.sim.state import NET_GENES

PilotKind = Literal["classic", "net"]

GENE_COUNTS: dict[PilotKind, int] = {"classic": RAYS, "net": NET_GENES}
LARGEST_GENE = 1e6
LONGEST_RAY = 1000.0  # m

# A net's rays crowd to the front, where a fast car needs them.
# For each car: the outermost ray in rad, and the spacing ahead as a share of an even one.
NET_FANS: dict[CarName, tuple[float, float]] = {"road": (1.4, 0.1), "f1tenth": (1.9, 0.2)}
NET_REACH = 1.5  # of the car's ray range


class Autopilot(msgspec.Struct, frozen=True, kw_only=True):
    format: int = FORMAT
    name: str = "autopilot"
    pilot: PilotKind
    car: CarName
    track: str | None = None  # the first one that it evolved on
    track_fingerprint: str | None = None
    lap_s: float | None = None  # there, from a standing start
    created: str | None = None  # ISO 8601
    command: str | None = None  # repeats the run that made it
    run: str | None = None  # that run's name in logs/
    ray_range: float  # m
    ray_angles: list[float]  # rad, left positive
    genes: list[float]

    def __post_init__(self) -> None:
        for name, values, count in (
            ("genes", self.genes, GENE_COUNTS[self.pilot]),
            ("ray angles", self.ray_angles, RAYS),
        ):
            if len(values) != count:
                raise ValueError(f"a {self.pilot} autopilot has {count} {name}, not {len(values)}")
            if not all(abs(value) <= LARGEST_GENE for value in values):
                raise ValueError(f"the {name} must lie within ±{LARGEST_GENE:g}")
        if not 0.1 <= self.ray_range <= LONGEST_RAY:
            raise ValueError(f"the ray range must be 0.1 to {LONGEST_RAY:g} m")

    def with_genes(self, genes: np.ndarray) -> "Autopilot":
        return msgspec.structs.replace(self, genes=genes.tolist())

    def as_pilot(self, pilot: PilotKind) -> "Autopilot":
        """A classic autopilot as a net starts out driving exactly as it did."""
        if pilot == self.pilot:
            return self
        if pilot == "classic":
            raise CornRacerError(f"{self.name} is a net, which cannot become a classic autopilot.")
        genes = self.genes + [0.0] * (NET_GENES - RAYS)
        return msgspec.structs.replace(self, pilot=pilot, genes=genes)


def blank_autopilot(pilot: PilotKind, car: CarName) -> Autopilot:
    """The rays of a new autopilot of this kind, with all genes zero."""
    view, reach = CARS[car].field_of_view, CARS[car].ray_range
    if pilot == "net":
        even = np.linspace(-1, 1, RAYS)
        side, ahead = NET_FANS[car]
        angles = side * even * (ahead + (1 - ahead) * even**2)
        reach *= NET_REACH
    elif view >= math.tau:
        angles = (np.arange(RAYS) - RAYS // 2 + 1) * math.tau / RAYS
    else:
        angles = np.linspace(-view / 2, view / 2, RAYS)
    genes = [0.0] * GENE_COUNTS[pilot]
    return Autopilot(pilot=pilot, car=car, ray_range=reach, ray_angles=angles.tolist(), genes=genes)


def encode_autopilot(autopilot: Autopilot, name: str) -> bytes:
    return msgspec.json.format(encode_json(msgspec.structs.replace(autopilot, name=name))) + b"\n"


def read_autopilot(path: Path) -> Autopilot:
    return read_json(path, Autopilot, "an autopilot")
