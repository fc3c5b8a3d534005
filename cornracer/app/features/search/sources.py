"""The ways to bring a map of one's own to a search."""

from collections.abc import Callable
from pathlib import Path

from cornracer.app.core.host import Host
from cornracer.app.ui.dialogs import Option
from cornracer.app.ui.pickers import FilePicker, TrackPicker
from cornracer.track.model import Track
from cornracer.track.readers import READER_OF


def own_sources(
    host: Host, done: Callable[[Track | Path], object], suffix: str, kind: str
) -> list[Option]:
    """Return menu options to pick a saved track or a file.

    The file is any track file, or one of `kind` that ends in `suffix`.
    """
    return [
        Option("A track", lambda: host.push(TrackPicker(host, done)), "A preset or yours", "flag"),
        Option(
            "A file",
            lambda: host.push(FilePicker(host, done, {suffix, *READER_OF})),
            f"{kind}, a ROS map, a picture or any other track file",
            "folder",
        ),
    ]
