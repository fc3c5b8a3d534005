"""What every reader is asked for, and what it gives back."""

import re
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from cornracer.base.errors import CornRacerError
from cornracer.base.text_files import read_text
from cornracer.model.car import Car
from cornracer.track.line import Array
from cornracer.track.model import Track
from cornracer.track.stroke import check_values

if TYPE_CHECKING:
    from PIL.Image import Image


@dataclass(frozen=True)
class ReadOptions:
    """What the user chose, for whatever a track file leaves open."""

    width: float | None = None  # m, where the file has none
    car: Car | None = None
    road_at: Sequence[float] | None = None  # x and y, in the file's own coordinates

    def check(self) -> None:
        """Raise a `CornRacerError` if an option is out of range."""
        if self.width is not None:
            check_values(np.zeros(2), np.array([self.width]))
        if self.road_at is not None and [abs(value) < 1e9 for value in self.road_at] != [True] * 2:
            raise CornRacerError("--road-at needs two finite numbers.")


@dataclass(frozen=True)
class Original:
    """A file's own lines or picture, to draw the track over. Transforms are affine, (3, 3)."""

    to_metres: Array = field(default_factory=lambda: np.eye(3))  # from the file's coordinates
    lines: tuple[Array, ...] = ()
    picture: "Image | None" = None
    from_pixels: Array = field(default_factory=lambda: np.eye(3))  # to the file's coordinates
    pickable: bool = False  # whether `road_at` can choose among its shapes

    def scaled(self, factor: float) -> "Original":
        """Return a copy that lines up with the track scaled by `factor`."""
        return replace(self, to_metres=np.diag([factor, factor, 1]) @ self.to_metres)


@dataclass(frozen=True)
class Reading:
    """What a reader returns: the track, the original to draw it over, and notes for the user."""

    track: Track
    original: Original = field(default_factory=Original)
    notes: tuple[str, ...] = ()  # whatever the file left to be decided
    width_is_free: bool = False  # a line in true metres with no width of its own
    options_used: tuple[str, ...] = ()  # the fields of `ReadOptions` that this file has a use for

    @property
    def summary(self) -> str:
        """A phrase such as "a loop of 1,200 m, 16 m wide"."""
        kind = "loop" if self.track.closed else "sprint"
        return f"a {kind} of {self.track.length_m:,.0f} m, {self.track.width_m:.3g} m wide"

    def scaled(self, factor: float) -> "Reading":
        """Return a copy with every length multiplied by `factor`."""
        return replace(self, track=self.track.scaled(factor), original=self.original.scaled(factor))

    def with_notes(self, *notes: str) -> "Reading":
        """Return a copy with these notes added."""
        return replace(self, notes=(*self.notes, *notes))


class UnclearRoad(CornRacerError):
    """An error for a file with several possible roads. A point picked on `original` settles it."""

    def __init__(self, cause: str, units: str, original: Original) -> None:
        super().__init__(f"{cause} Point to the road with --road-at X Y, in {units}.")
        self.cause, self.original = cause, original


def transformed(points: Array, transform: np.ndarray) -> Array:
    """Return `points` (n, 2) after an affine `transform` (3, 3)."""
    return points @ transform[:2, :2].T + transform[:2, 2]


def read_xml(path: Path, limit: int) -> str:
    """Return an XML file's text without its declaration, whose encoding no longer applies."""
    text = re.sub(r"\A\s*<\?xml[^>]*>", "", read_text(path, limit))
    if re.search(r"<!ENTITY[^>]*(SYSTEM|PUBLIC|&)", text):
        raise CornRacerError("It has XML entities that point outside it or to each other.")
    return text
