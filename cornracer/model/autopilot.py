"""An autopilot: its control law, rays and genes, and how it came to be."""

import math
from pathlib import Path

import msgspec
import numpy as np

from cornracer.base.errors import CornRacerError
from cornracer.base.files import FORMAT, encode_json, read_json
from cornracer.model.car import CARS, Car
from cornracer.model.laser import DEFAULT_RAYS, FEWEST_RAYS, LONGEST_RAY, MOST_RAYS, Laser
from cornracer.model.laws import GUIDED_LAWS, LAWS, law_named
from cornracer.model.laws.law import Law

LARGEST_GENE = 1e6
RACING_VIEW = 2.3  # rad to each side


class Autopilot(msgspec.Struct, frozen=True, kw_only=True):
    """A driver that can be replayed, saved and exported. Its fields are those of its file."""

    format: int = FORMAT
    name: str = "autopilot"
    pilot: str  # the name of its control law
    car: str  # the name of its car
    track: str | None = None  # the first one that it evolved on
    track_fingerprint: str | None = None
    lap_s: float | None = None  # there, from a standing start
    created: str | None = None  # ISO 8601
    command: str | None = None  # repeats the run that made it
    run: str | None = None  # that run's name in logs/
    ray_range: float  # m
    ray_angles: list[float]  # rad, left positive
    genes: list[float]
    vehicle: Car = None  # type: ignore[assignment]  # its car in full; format 1 has only the name
    guided: bool = False  # whether its law has the guided form
    max_speed: float | None = None  # m/s, the limit that it was evolved with and keeps to

    def __post_init__(self) -> None:
        rays = len(self.ray_angles)
        if self.pilot not in LAWS:
            raise ValueError(f"the pilot must be {' or '.join(LAWS)}, not {self.pilot!r}")
        if self.guided and self.pilot not in GUIDED_LAWS:
            raise ValueError(f"a {self.pilot} autopilot cannot be guided")
        if self.max_speed is not None and not 0 < self.max_speed < math.inf:
            raise ValueError("its max_speed must be above 0")
        if self.vehicle is None and self.car in CARS:
            msgspec.structs.force_setattr(self, "vehicle", CARS[self.car])
        if self.vehicle is None or self.vehicle.name != self.car:
            raise ValueError(f"its vehicle is not the car that it names, {self.car!r}")
        self.vehicle.check()
        if not FEWEST_RAYS <= rays <= MOST_RAYS:
            raise ValueError(f"an autopilot has {FEWEST_RAYS} to {MOST_RAYS} rays, not {rays}")
        if len(self.genes) != (count := self.law.gene_count(rays)):
            raise ValueError(
                f"a {self.pilot} autopilot with {rays} ray angles has {count} genes, "
                f"not {len(self.genes)}"
            )
        for name, values in (("genes", self.genes), ("ray angles", self.ray_angles)):
            if not all(abs(value) <= LARGEST_GENE for value in values):
                raise ValueError(f"the {name} must lie within ±{LARGEST_GENE:g}")
        if self.guided and not _can_see_between(self.ray_angles):
            raise ValueError("a guided autopilot's ray angles must rise, and one must point ahead")
        if not 0.1 <= self.ray_range <= LONGEST_RAY:
            raise ValueError(f"the ray range must be 0.1 to {LONGEST_RAY:g} m")

    @property
    def law(self) -> Law:
        """The control law that turns its genes and a scan into a command."""
        return law_named(self.pilot, self.guided)

    @property
    def laser(self) -> Laser:
        """The rays that it sees with."""
        return Laser(tuple(self.ray_angles), self.ray_range, sees_between=self.guided)

    def with_genes(self, genes: np.ndarray) -> "Autopilot":
        """Return a copy with other genes, shape (genes,)."""
        return msgspec.structs.replace(self, genes=genes.tolist())

    def in_car(self, car: Car | None) -> "Autopilot":
        """Return it with the same genes in a variant of its own car, or as it is for None."""
        if car is None or car == self.vehicle:
            return self
        if car.base != self.vehicle.base:
            raise CornRacerError(f"{self.name} drives the {self.car} car, not {car}.")
        widest = max(abs(math.remainder(angle, math.tau)) for angle in self.ray_angles)
        if 2 * widest > car.field_of_view + 1e-6:
            raise CornRacerError(
                f"{self.name} looks {widest:.2f} rad to the side, beyond the laser_fov of {car}."
            )
        return msgspec.structs.replace(
            self,
            car=car.name,
            vehicle=car,
            ray_range=min(self.ray_range, car.laser_range),
            lap_s=None,
            command=None,
        )

    def as_pilot(self, pilot: str) -> "Autopilot":
        """Return it under a law that extends its own, where at first it drives just as it did."""
        if pilot == self.pilot:
            return self
        if LAWS[pilot].extends != self.pilot:
            raise CornRacerError(
                f"{self.name} is a {self.pilot} autopilot, which cannot become a {pilot} one."
            )
        added = LAWS[pilot].gene_count(len(self.ray_angles)) - len(self.genes)
        return msgspec.structs.replace(self, pilot=pilot, genes=self.genes + [0.0] * added)


def _can_see_between(angles: list[float]) -> bool:
    steps, sizes = np.diff(angles), np.abs(angles)
    return bool(
        steps.min() > 0
        and steps.max() < math.pi
        and sizes.max() <= math.pi
        and sizes.min() < math.pi / 2
    )


def blank_autopilot(
    pilot: str, car: Car, rays: int = DEFAULT_RAYS, guided: bool = False, racing: bool = False
) -> Autopilot:
    """Return an autopilot with the law's usual layout of `rays` rays, and all genes zero.

    A net for `racing` spreads them further back, to see a car that is alongside.
    """
    law = law_named(pilot, guided)
    laser, genes = (
        law.laser(car.changed(net_view=RACING_VIEW) if racing else car, rays),
        [0.0] * law.gene_count(rays),
    )
    return Autopilot(
        pilot=pilot,
        car=car.name,
        ray_range=laser.range_m,
        ray_angles=list(laser.angles),
        genes=genes,
        vehicle=car,
        guided=guided,
    )


def encode_autopilot(autopilot: Autopilot, name: str) -> bytes:
    """Return the contents of the autopilot's file, under this name."""
    return (
        msgspec.json.format(
            encode_json(msgspec.structs.replace(autopilot, name=name, format=FORMAT))
        )
        + b"\n"
    )


def read_autopilot(path: Path) -> Autopilot:
    """Return the autopilot that a file holds."""
    return read_json(path, Autopilot, "an autopilot")
