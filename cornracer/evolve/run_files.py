"""The three files of a run: its checkpoint, its log and its champion."""

from concurrent.futures import Future, ThreadPoolExecutor
from datetime import datetime
from pathlib import Path

from filelock import BaseFileLock, FileLock, Timeout

from cornracer.base.errors import CornRacerError
from cornracer.base.files import (
    FileInUseError,
    encode_json,
    errors_naming,
    file_stem,
    is_file,
    numbered,
    write_atomically,
    write_new,
)
from cornracer.evolve.champion_file import ChampionFile, receipt_path
from cornracer.evolve.checkpoint import SUFFIX, Checkpoint, read_checkpoint
from cornracer.evolve.generation import Generation
from cornracer.evolve.log import RunLog
from cornracer.evolve.repeat import repeat_command
from cornracer.evolve.settings import Change
from cornracer.model.autopilot import Autopilot
from cornracer.store.home import Home


def claim_checkpoint(home: Home, saved: Checkpoint) -> Path:
    """Write a new run's first checkpoint under a name of its own, and return its path."""
    stem = f"{datetime.now():%Y%m%d-%H%M%S}-{file_stem(saved.tracks[0].name)}"
    for name in numbered(stem):
        saved.name, path = name, home.logs / (name + SUFFIX)
        was_used = is_file(log_beside(path)) or is_file(receipt_path(home, name))
        if not was_used and write_new(path, encode_json(saved)):
            break
    return path


class RunFiles:
    """The files of one run, locked against other processes until `close`."""

    def __init__(self, home: Home, checkpoint: Path, saved: Checkpoint) -> None:
        """`saved` is what was read from `checkpoint`. Its `command` is brought up to date."""
        saved.command = repeat_command(saved, log_beside(checkpoint).stem, home)
        self.checkpoint, self._log = checkpoint, RunLog(log_beside(checkpoint), saved.command)
        self._home = home
        self._writer = ThreadPoolExecutor(1, "champion")
        self._saving: Future[None] | None = None
        self._lock = lock_run(checkpoint)
        self._champion_file = ChampionFile(home, saved.name)

    @property
    def log(self) -> Path:
        """The path of the log."""
        return self._log.path

    @property
    def autopilot(self) -> Path | None:
        """The path of the champion, or None before the first generation."""
        return self._champion_file.path

    @property
    def champion(self) -> Autopilot | None:
        """The latest champion, under the name that it has on disk."""
        return self._champion_file.champion

    def rewind_log(self, generations: int, header: str) -> None:
        """Bring the log back to the checkpoint, which holds this many generations."""
        try:
            if len(read_checkpoint(self.checkpoint).history) != generations:  # read before the lock
                raise CornRacerError("Another copy has just carried this run on. Resume it again.")
            self._log.rewind(generations, header)
        except CornRacerError:
            self.close()
            raise

    def append_log(self, generation: Generation, champion_genes: list[float]) -> None:
        """Add a generation's line to the log."""
        self._log.append(generation, champion_genes)

    def note(self, remark: str) -> None:
        """Add a comment line to the log."""
        self._log.note(remark)

    def note_changes(self, saved: Checkpoint, changes: list[Change]) -> None:
        """Log settings that were changed, and bring the command in `saved` up to date."""
        saved.command = self._log.command = repeat_command(saved, self.log.stem, self._home)
        for change in changes:
            self._log.note(
                f"Changed {change.setting} to {change.value}, "
                f"for the children of generation {change.generation} and later."
            )

    def save_checkpoint(self, saved: Checkpoint, last_chance: bool = False) -> None:
        """Replace the checkpoint. If it is in use, the `last_chance` saves under a new name."""
        self._champion_file.retry()
        self._log.flush()
        data = encode_json(saved)
        try:
            write_atomically(self.checkpoint, data)
        except FileInUseError:
            if last_chance:
                paths = (self.checkpoint.with_name(n + SUFFIX) for n in numbered(self.log.stem))
                self.checkpoint = next(path for path in paths if write_new(path, data))
                with errors_naming(self.log):
                    write_new(log_beside(self.checkpoint), self.log.read_bytes())
                self._log.path = log_beside(self.checkpoint)

    def resume_champion(self, champion: Autopilot) -> Autopilot | None:
        """Find the file that holds the checkpoint's champion, or else save it again.

        Return the autopilot in the run's own file if that is another, as it is after a kill.
        """
        self._champion_file.resume(champion)
        held = self._champion_file.held()
        return held if held and held.genes != champion.genes else None

    def save_champion(self, champion: Autopilot, is_better: bool) -> None:
        """Save a new champion. After the first, a thread does it, so that no worker has to wait."""
        self.wait_for_champion()
        if self.champion:
            self._saving = self._writer.submit(self._champion_file.save, champion, is_better)
        else:
            self._champion_file.save(champion, is_better)

    def wait_for_champion(self) -> None:
        """Wait until the latest `save_champion` is done, and raise any error of it."""
        saving, self._saving = self._saving, None
        if saving:
            saving.result()

    def close(self) -> None:
        """Save any champion that is still waiting, and release the run."""
        self._writer.shutdown()
        try:
            self._champion_file.retry(last_chance=True)
        finally:
            self._lock.release()


def lock_run(checkpoint: Path) -> BaseFileLock:
    """Return the acquired lock of a run, or raise if the run is going on elsewhere."""
    log = log_beside(checkpoint)
    lock = FileLock(log.with_name(f".{log.stem}.lock"), thread_local=False)
    with errors_naming(checkpoint):
        try:
            lock.acquire(blocking=False)
        except Timeout:
            raise CornRacerError("This run is going on in another window or terminal.") from None
    return lock


def log_beside(checkpoint: Path) -> Path:
    """Return the path of a checkpoint's log."""
    return checkpoint.with_name(checkpoint.name.removesuffix(SUFFIX) + ".log")
