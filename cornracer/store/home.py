"""The folder that holds a user's tracks, autopilots and runs."""

import os
from pathlib import Path

import platformdirs

from cornracer.base.errors import CornRacerError
from cornracer.model.autopilot import Autopilot, encode_autopilot, read_autopilot
from cornracer.store.cars import CarCollection
from cornracer.store.collection import FileCollection
from cornracer.store.friends import Friends
from cornracer.store.laps import BestLaps
from cornracer.track.model import Track
from cornracer.track.stored import encode_track, read_stored_track

PRESETS = ("oval", "clover", "hairpins", "grand-prix")
SHIPPED_AUTOPILOTS = ("rookie", "ace", "ace-f1tenth", "racer", "racer-f1tenth")
SHARED_RUNS = "shared"  # the folder in logs/ for the runs that came in shared files

_PACKAGE = Path(__file__).resolve().parents[1]
# A wheel carries the checkout's tracks/ and evolved/ inside the package.
SHIPPED = _PACKAGE / "shipped" if (_PACKAGE / "shipped").is_dir() else _PACKAGE.parent


class Home:
    """A user's folder: its `tracks`, `autopilots`, `cars`, `best_laps`, `friends` and `logs`."""

    def __init__(self, folder: str | Path | None = None) -> None:
        """`folder` defaults to `CORNRACER_HOME`, or else to the platform's user data folder."""
        default = platformdirs.user_data_dir("cornracer", appauthor=False)
        folder = folder or os.environ.get("CORNRACER_HOME") or default
        try:
            self.folder = Path(folder).expanduser().resolve()
        except (RuntimeError, OSError) as error:  # an unknown ~user, or a loop of links
            raise CornRacerError(f"{folder}: This cannot be the home folder: {error}") from error
        self.logs = self.folder / "logs"
        self.cars = CarCollection(self.folder / "cars")
        self.tracks: FileCollection[Track] = FileCollection(
            "track",
            self.folder / "tracks",
            {name: SHIPPED / "tracks" / f"{name}.json" for name in PRESETS},
            read_stored_track,
            encode_track,
        )
        self.autopilots: FileCollection[Autopilot] = FileCollection(
            "autopilot",
            self.folder / "evolved",
            {name: SHIPPED / "evolved" / f"{name}.json" for name in SHIPPED_AUTOPILOTS},
            read_autopilot,
            encode_autopilot,
            ignored=("duelist.json",),
        )
        self.best_laps = BestLaps(self.folder / "profile" / "laps")
        self.friends = Friends(self.folder / "profile" / "friends", self.autopilots)
