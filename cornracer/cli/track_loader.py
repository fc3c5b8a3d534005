"""Reads the tracks that a command names, and checks the options that depend on them."""

import argparse
from collections.abc import Sequence
from typing import TYPE_CHECKING

from cornracer.base.errors import CornRacerError
from cornracer.base.files import errors_naming
from cornracer.base.text import counted
from cornracer.cli import options
from cornracer.cli.printing import warn
from cornracer.model.car import Car
from cornracer.model.conditions import Conditions

if TYPE_CHECKING:
    from cornracer.track.model import Track
    from cornracer.track.readers.reading import Reading

_APPLIES_TO = {
    "width": "a picture, an SVG drawing or a line that has no width of its own",
    "road_at": "a picture, an SVG drawing or a ROS map",
    "car": "a track that is not saved yet",
    "start_pose": "a command that names a track to drive",
}


class TrackLoader:
    """Loads a command's tracks, and remembers which of its options they had a use for."""

    def __init__(self, args: argparse.Namespace) -> None:
        self._args = args
        self._used: set[str] = set()

    def load(self, name: str, car: Car | None = None) -> "Track":
        """Return the track with this name or path, begun at any `--start`."""
        return self.started(self.read(name, car))

    def read(self, name: str, car: Car | None = None) -> "Track":
        """Return the track as its file has it. `car` stands in for a missing `--car`."""
        from cornracer.track.readers import read_file

        args = self._args
        path = options.home_of(args).tracks.find(name)
        reading = read_file(path, args.width, args.car or car, args.road_at)
        for note in reading.notes:
            warn(f"{path.name}: {note}")
        self.note_use(reading)
        return reading.track

    def started(self, track: "Track") -> "Track":
        """Return the track with the start that `--start` gives, if it was given."""
        if self._args.start_pose is None:
            return track
        from cornracer.track.start_pose import with_start

        if "start_pose" in self._used:
            options.refuse(self._args, ["start_pose"], "it is a place on one track, not on several")
        self._used.add("start_pose")
        with errors_naming(track.name):
            return with_start(track, self._args.start_pose)

    def note_use(self, reading: "Reading") -> None:
        """Remember the options that this reading had a use for."""
        self._used.update(reading.options_used)

    def refuse_unused(self, car_is_used: bool = True) -> None:
        """Raise `CornRacerError` if an option was given that none of the tracks had a use for.

        `car_is_used` says that the command needs a car anyway, as any that drives one does.
        """
        for name, files in _APPLIES_TO.items():
            if name not in self._used and not (name == "car" and car_is_used):
                options.refuse(self._args, [name], f"it is for {files}")


def load_track(args: argparse.Namespace, car: Car | None = None) -> "Track":
    """Return the one track of a command, `args.track`."""
    loader = TrackLoader(args)
    track = loader.load(args.track, car)
    loader.refuse_unused()
    return track


def check_laps(laps: int, tracks: Sequence["Track"]) -> None:
    """Raise `CornRacerError` if several laps are wanted where there is no loop."""
    if laps > 1 and not any(track.closed for track in tracks):
        raise CornRacerError(
            f"--laps does not apply here: {tracks[0].name} is a sprint, which is driven once."
        )


def report_tractors(track: "Track", car: Car, conditions: Conditions, seed: int) -> int:
    """Say on standard error how many of the tractors asked for fit on a track, and return that."""
    if not conditions.traffic:
        return 0
    from cornracer.traffic.flow import flow_of

    fitted = len(flow_of(track, car, conditions.traffic, seed).lanes)
    warn(f"{track.name}: {fitted} of {counted(conditions.traffic, 'tractor')} fitted on the road.")
    return fitted
