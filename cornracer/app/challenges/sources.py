"""The ways to bring a map of one's own to a search."""

from collections.abc import Callable
from pathlib import Path
from typing import TYPE_CHECKING

from cornracer.app.ui.dialogs import Option
from cornracer.app.ui.pickers import FilePicker, TrackPicker
from cornracer.track.model import Track
from cornracer.track.readers import READER_OF

if TYPE_CHECKING:
    from cornracer.app.shell import App


def own_sources(
    app: "App", done: Callable[[Track | Path], object], suffix: str, kind: str
) -> list[Option]:
    """A saved track, or a file: any track file, or one of `kind` that ends in `suffix`."""
    return [
        Option("A track", lambda: app.push(TrackPicker(app, done)), "A preset or yours", "flag"),
        Option(
            "A file",
            lambda: app.push(FilePicker(app, done, {suffix, *READER_OF})),
            f"{kind}, a ROS map, a picture or any other track file",
            "folder",
        ),
    ]
