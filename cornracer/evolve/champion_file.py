"""Saves a run's champion without ever replacing something that is not the run's to replace.

A run replaces only the very file that it wrote, unchanged since, and only with a better champion.
It knows that file by a receipt, written beside the logs with each champion. The checkpoint cannot
hold the receipt: after a kill, or when restored from a backup, it is older than the champion.
"""

import hashlib
from contextlib import suppress
from pathlib import Path

import msgspec
from msgspec.structs import replace

from cornracer.base.errors import CornRacerError
from cornracer.base.files import (
    FORMAT,
    FileInUseError,
    encode_json,
    file_stem,
    read_json,
    write_atomically,
)
from cornracer.model.autopilot import Autopilot
from cornracer.store.home import Home


class _Receipt(msgspec.Struct):
    """A note of the champion's file as the run last wrote it."""

    format: int
    file: str  # in the folder of autopilots
    name: str
    sha256: str


class ChampionFile:
    """The autopilot file of one run."""

    def __init__(self, home: Home, run: str) -> None:
        self._autopilots = home.autopilots
        self.path: Path | None = None
        self.champion: Autopilot | None = None  # under the name that it has on disk
        self._unsaved: tuple[Autopilot, bool] | None = None
        self._receipt_path = receipt_path(home, run)
        self._receipt: _Receipt | None = None
        with suppress(CornRacerError):  # without a receipt, no file is this run's to replace
            self._receipt = read_json(self._receipt_path, _Receipt, "a receipt")

    def resume(self, champion: Autopilot) -> None:
        """Find the file that holds a checkpoint's champion, or else save it again."""
        if not self._own_file():
            for entry in self._autopilots.entries():
                saved = entry.item
                if saved and not entry.shipped and _same(saved, champion):
                    self.path, self.champion = entry.path, saved
                    if entry.path == self._autopilots.path_of(saved.name):  # and so not a copy
                        break
            if self.path:
                return
        self.save(champion, is_better=False)

    def save(self, champion: Autopilot, is_better: bool, last_chance: bool = False) -> None:
        """Put the champion in the run's own file, or in a new one if that is gone or changed.

        If the file is in use, or this champion is not better than the one that the file holds,
        it waits for `retry`. At the `last_chance` it gets a new file instead.
        """
        path, receipt, self._unsaved = self._own_file(), self._receipt, None
        if path and receipt:
            self.path, self.champion = path, replace(champion, name=receipt.name)
            if is_better:
                with suppress(FileInUseError):
                    self._autopilots.update(path, champion, receipt.name)
                    self._write_receipt()
                    return
            elif _same(self._autopilots.read(path), champion):
                return
            if not last_chance:
                self._unsaved = champion, is_better
                return
        self.path, name = self._autopilots.add(champion, f"{champion.track}-{champion.pilot}")
        self.champion = replace(champion, name=name)
        self._write_receipt()

    def held(self) -> Autopilot | None:
        """Return the autopilot in the run's own file, if that is still there and unchanged."""
        path = self._own_file()
        return self._autopilots.read(path) if path else None

    def retry(self, last_chance: bool = False) -> None:
        """Save the champion that is waiting, if there is one."""
        if self._unsaved:
            self.save(*self._unsaved, last_chance)

    def _own_file(self) -> Path | None:
        """Return the file that this run last wrote, if it is still there and unchanged."""
        if self._receipt:
            path = self._autopilots.folder / self._receipt.file
            with suppress(OSError):
                if not path.is_symlink() and _sha256(path.read_bytes()) == self._receipt.sha256:
                    return path
        return None

    def _write_receipt(self) -> None:
        assert self.path and self.champion
        written = _sha256(self._autopilots.encode(self.champion, self.champion.name))
        self._receipt = _Receipt(FORMAT, self.path.name, self.champion.name, written)
        with suppress(FileInUseError):  # a lost receipt costs only a second file after a resume
            write_atomically(self._receipt_path, encode_json(self._receipt), durable=False)


def receipt_path(home: Home, run: str) -> Path:
    """Return the path of the hidden file in which a run notes its champion's file and hash."""
    return home.logs / f".{file_stem(run)}.receipt"


def _same(saved: Autopilot, champion: Autopilot) -> bool:
    """Return whether a file holds this champion, whatever its format, name and origin."""
    labels = {name: getattr(champion, name) for name in ("format", "name", "created", "command")}
    return replace(saved, **labels) == champion


def _sha256(data: bytes) -> str:
    return hashlib.sha256(data).hexdigest()
