"""The slow half of the import screen, which runs on a thread: read, adjust and draw."""

from dataclasses import dataclass, replace
from pathlib import Path
from typing import TYPE_CHECKING

import numpy as np

from cornracer.app.core.library import cause
from cornracer.base.errors import CornRacerError
from cornracer.model.car import Car
from cornracer.track.model import Track
from cornracer.track.readers import read_unfitted, refitted
from cornracer.track.readers.reading import Original, Reading, ReadOptions, UnclearRoad, transformed
from cornracer.track.shapes.starts import started

if TYPE_CHECKING:
    from cornracer.track.preview import Preview

Point = tuple[float, float]


@dataclass(frozen=True)
class Choices:
    """What the user has adjusted.

    Points are in the file's own coordinates, so they outlast a change of scale.
    """

    car: Car | None = None
    width: float | None = None
    road_at: Point | None = None
    scale: float = 1.0
    start: Point | None = None
    reverse: bool = False


@dataclass(frozen=True)
class ImportResult:
    """The track that a file gives with some choices, its preview, and any problem."""

    preview: "Preview | None" = None
    original: Original | None = None
    track: Track | None = None
    problem: str = ""  # why it cannot be saved
    notes: tuple[str, ...] = ()
    needs_road: bool = False
    file_width: float = 0.0  # m, before scaling

    @property
    def has_other_roads(self) -> bool:
        """Whether the file has other shapes that could be the road."""
        return self.needs_road or (self.original is not None and self.original.pickable)

    def in_file(self, x: float, y: float) -> Point:
        """Return the place in the file that a pixel of the preview shows."""
        assert self.preview and self.original
        back = np.linalg.inv(self.preview.to_pixels @ self.original.to_metres)
        across, up = transformed(np.array([x, y], float), back)
        return float(across), float(up)


class Draft:
    """A file, read again only when a choice changes how it is read."""

    def __init__(self, path: Path) -> None:
        self.path, self.takes_width = path, False
        self._last: tuple[ReadOptions, Reading] | None = None

    def reading(self, options: ReadOptions) -> Reading:
        """Return the file as it is read with these options."""
        if self._last is None or self._last[0] != options:
            self._last = options, read_unfitted(self.path, options)
            self.takes_width |= self._last[1].width_is_free
        return self._last[1]


def prepare(draft: Draft, choices: Choices, size: tuple[int, int], whole: bool) -> ImportResult:
    """Return the file's track with the choices applied, and a preview of `size` pixels.

    `whole` shows the bare original, to pick another road from.
    """
    from cornracer.track.preview import draw_preview

    try:
        reading = draft.reading(ReadOptions(choices.width, choices.car, choices.road_at))
    except UnclearRoad as unclear:
        preview = draw_preview(None, unclear.original, size)
        return ImportResult(preview, unclear.original, problem=unclear.cause, needs_road=True)
    except CornRacerError as error:
        return ImportResult(problem=cause(error, draft.path))
    file_width, problem = round(reading.track.width_m, 2), ""
    reading = reading.scaled(choices.scale)
    try:
        reading = refitted(reading, car=choices.car)
        reading = refitted(replace(reading, track=_course(reading, choices)))
    except CornRacerError as error:
        problem = str(error)
    preview = draw_preview(None if whole else reading.track, reading.original, size)
    notes = reading.notes if choices == Choices(road_at=choices.road_at) else ()
    return ImportResult(preview, reading.original, reading.track, problem, notes, False, file_width)


def _course(reading: Reading, choices: Choices) -> Track:
    track = reading.track.reversed() if choices.reverse else reading.track
    if choices.start is None:
        return started(track, track.centre[0])
    place = transformed(np.array(choices.start), reading.original.to_metres)
    return started(track, place) if track.closed else started(track.started_at(*place))
