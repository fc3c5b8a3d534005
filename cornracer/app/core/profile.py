"""What the window remembers: the user's preferences."""

from contextlib import suppress
from typing import Any

import msgspec

from cornracer.base.errors import CornRacerError
from cornracer.base.files import FORMAT, encode_json, read_json, write_atomically
from cornracer.store.home import Home


class Preferences(msgspec.Struct, frozen=True):
    """The choices that last from one launch to the next."""

    format: int = FORMAT
    track: str = ""  # the file name of the one last chosen
    muted: bool = False
    chase: bool = True
    large_text: bool = False
    cars: dict[str, str] = {}  # the name of the car that is chosen for each track's fingerprint
    sender: str = ""  # the name that was last put on a shared file


class Profile:
    """The user's preferences, in the home folder's profile/.

    A file that cannot be read counts as missing.
    """

    def __init__(self, home: Home) -> None:
        self._preferences = home.folder / "profile" / "preferences.json"
        self.preferences = Preferences()
        with suppress(CornRacerError):
            self.preferences = read_json(self._preferences, Preferences, "preferences")

    def prefer(self, **changes: Any) -> None:
        """Change some preferences, and save them."""
        self.preferences = msgspec.structs.replace(self.preferences, **changes)
        with suppress(CornRacerError, UnicodeError):  # they still hold until the window closes
            write_atomically(self._preferences, encode_json(self.preferences))
