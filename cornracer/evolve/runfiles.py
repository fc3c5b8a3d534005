"""The three files of a run: its checkpoint, its log and its champion."""

from concurrent.futures import Future, ThreadPoolExecutor
from datetime import datetime
from pathlib import Path

import msgspec
from filelock import FileLock, Timeout

from cornracer.base.errors import CornRacerError
from cornracer.base.files import (
    blamed_on,
    encode_json,
    file_stem,
    numbered,
    write_atomically,
    write_new,
)
from cornracer.evolve.checkpoint import SUFFIX, Checkpoint, read_checkpoint
from cornracer.model.autopilot import Autopilot
from cornracer.store.home import Home


def claim_checkpoint(home: Home, saved: Checkpoint) -> Path:
    """Write a new run's first checkpoint under a name that no other run has."""
    stem = f"{datetime.now():%Y%m%d-%H%M%S}-{file_stem(saved.tracks[0].name)}"
    for name in numbered(stem):
        saved.name, path = name, home.logs / (name + SUFFIX)
        if write_new(path, encode_json(saved)):
            break
    return path


class RunFiles:
    """Holds the run against other processes until it is closed."""

    def __init__(self, home: Home, checkpoint: Path) -> None:
        self._shelf, self.checkpoint = home.autopilots, checkpoint
        self.log = checkpoint.with_name(checkpoint.name.removesuffix(SUFFIX) + ".log")
        self.autopilot: Path | None = None
        self.champion: Autopilot | None = None  # under the name that it has on disk
        self._writer = ThreadPoolExecutor(1, "champion")
        self._saving: Future[None] | None = None
        self._lock = FileLock(self.log.with_name(f".{self.log.stem}.lock"), thread_local=False)
        with blamed_on(checkpoint):
            try:
                self._lock.acquire(blocking=False)
            except Timeout:
                raise CornRacerError(
                    "This run is going on in another window or terminal."
                ) from None

    def rewind_log(self, size: int, header: str) -> None:
        """Drop lines newer than the checkpoint: they are about to be written again."""
        try:
            if read_checkpoint(self.checkpoint).log_bytes != size:  # it was read before the lock
                raise CornRacerError("Another copy has just carried this run on. Resume it again.")
            with blamed_on(self.log):
                kept = self.log.read_bytes()[:size] if self.log.exists() else b""
            write_atomically(self.log, kept or header.encode())
        except CornRacerError:
            self.close()
            raise

    def append_log(self, text: str) -> None:
        with blamed_on(self.log), self.log.open("ab") as log:
            log.write(text.encode())

    def save_checkpoint(self, saved: Checkpoint) -> None:
        with blamed_on(self.log):
            saved.log_bytes = self.log.stat().st_size
        write_atomically(self.checkpoint, encode_json(saved))

    def find_champion(self, run: str) -> None:
        """After a restart: the file may have been renamed since."""
        for entry in self._shelf.entries():
            if entry.item and entry.item.run == run and not entry.shipped:
                self.autopilot = entry.path

    def save_champion(self, champion: Autopilot) -> None:
        """After the first, on a thread: waiting for the disk would hold up every worker."""
        self.wait_for_champion()
        if self.champion:
            self._saving = self._writer.submit(self._write_champion, champion)
        else:
            self._write_champion(champion)

    def wait_for_champion(self) -> None:
        saving, self._saving = self._saving, None
        if saving:
            saving.result()

    def close(self) -> None:
        self._writer.shutdown()
        self._lock.release()

    def _write_champion(self, champion: Autopilot) -> None:
        held = self.autopilot and self._shelf.entry(self.autopilot).item
        if self.autopilot and held and held.run == champion.run:
            name = held.name
            self._shelf.update(self.autopilot, champion, name)
        else:
            self.autopilot, name = self._shelf.add(champion, f"{champion.track}-{champion.pilot}")
        self.champion = msgspec.structs.replace(champion, name=name)
