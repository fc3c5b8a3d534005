"""A folder of named JSON files, beside the ones that ship with the program."""

import itertools
from collections.abc import Callable
from contextlib import suppress
from dataclasses import dataclass
from pathlib import Path
from typing import Generic, TypeVar

from cornracer.base.errors import CornRacerError
from cornracer.base.files import (
    FileInUseError,
    copy_permissions,
    errors_naming,
    file_stem,
    is_file,
    write_atomically,
    write_new,
    write_numbered,
)
from cornracer.base.text import on_one_line

T = TypeVar("T")

LONGEST_NAME = 80


@dataclass(frozen=True)
class Entry(Generic[T]):
    """One file of a collection, with its `item` or else the `problem` that keeps it closed."""

    path: Path
    shipped: bool
    item: T | None
    problem: str | None = None


@dataclass(frozen=True)
class FileCollection(Generic[T]):
    """The saved items of one kind: the user's folder of JSON files, and those that are shipped."""

    noun: str  # for messages: "track"
    folder: Path
    shipped: dict[str, Path]  # the files that come with the program, by name
    read: Callable[[Path], T]
    encode: Callable[[T, str], bytes]  # the item under a name
    ignored: tuple[str, ...] = ()  # patterns of other files in the folder

    def find(self, name: str | Path) -> Path:
        """Return the file that a name or a path stands for. A path is tried first."""
        for path in (Path(name), self.path_of(str(name)), self.folder / f"{name}.json"):
            if is_file(path):
                return path
        paths = self.paths()
        if self.folder in paths:
            raise CornRacerError(f"{name}: Not found, and {self.folder} cannot be read.")
        known = ", ".join(path.stem for path in paths[:12])
        raise CornRacerError(f"{name}: There is no such file or {self.noun}. Some names: {known}.")

    def load(self, name: str | Path) -> T:
        """Return the item that a name or a path stands for."""
        return self.read(self.find(name))

    def paths(self) -> list[Path]:
        """Return the shipped files in their order, then the user's sorted by name.

        A folder that cannot be listed stands in for its files, so that its `entry` gives the cause.
        """
        try:
            files = {path for path in self.folder.iterdir() if path.match("*.json")}
        except FileNotFoundError:
            files = set()
        except OSError:
            files = {self.folder}
        own = sorted(files - set(self.shipped.values()))
        return [*self.shipped.values(), *(path for path in own if not self._is_ignored(path))]

    def entry(self, path: Path) -> Entry[T]:
        """Return a file's entry. A file that cannot be read raises no error."""
        try:
            return Entry(path, path in self.shipped.values(), self.read(path))
        except CornRacerError as error:
            return Entry(path, path in self.shipped.values(), None, str(error))

    def entries(self) -> list[Entry[T]]:
        """Return an entry for each of `paths`."""
        return [self.entry(path) for path in self.paths()]

    def add(self, item: T, name: str) -> tuple[Path, str]:
        """Save a new file under `name`, numbered if that is taken. Return its path and name."""
        name = tidy_name(name)
        for number in itertools.count(1):
            free = name if number == 1 else f"{name[: LONGEST_NAME - 6]}-{number}"
            path = self.path_of(free)
            taken = path in self.shipped.values() or self._is_ignored(path)
            if not taken and write_new(path, self.encode(item, free)):
                break
        return path, free

    def update(self, path: Path, item: T, name: str) -> None:
        """Replace one of the user's files with this item."""
        self._refuse_shipped(path)
        write_atomically(path, self.encode(item, name))

    def update_if_unchanged(self, path: Path, expected: bytes, item: T, name: str) -> bool:
        """Replace a file only if it holds `expected` and is not in use. Return whether it was."""
        with suppress(OSError, FileInUseError):
            if path.read_bytes() == expected:
                self.update(path, item, name)
                return True
        return False

    def rename(self, path: Path, name: str) -> tuple[Path, str]:
        """Give a file another name, numbered if that is taken. Return its new path and name."""
        self._refuse_shipped(path)
        name = tidy_name(name)
        if self.path_of(name) == path:
            self.update(path, self.read(path), name)
            return path, name
        renamed = self.add(self.read(path), name)
        copy_permissions(path, renamed[0])
        with errors_naming(path):
            path.unlink()
        return renamed

    def delete(self, path: Path) -> Path:
        """Move a file to the trash folder, and return its path there."""
        self._refuse_shipped(path)
        return move_into(path, self.folder / "trash")

    def restore(self, trashed: Path) -> Path:
        """Move a file back from the trash folder, and return its path."""
        return move_into(trashed, self.folder)

    def path_of(self, name: str) -> Path:
        """Return the path that an item of this name has, or would have."""
        stem = file_stem(name)
        return self.shipped.get(stem, self.folder / f"{stem}.json")

    def _is_ignored(self, path: Path) -> bool:
        return any(map(path.match, self.ignored))

    def _refuse_shipped(self, path: Path) -> None:
        if path in self.shipped.values():
            raise CornRacerError(f"{path.stem} ships with Corn Racer and cannot be changed.")


def tidy_name(name: str) -> str:
    """Return `name` as one line of at most `LONGEST_NAME` printable characters."""
    kept = on_one_line(name)
    if not kept.strip():
        raise CornRacerError("A name cannot be empty.")
    return " ".join(kept.split())[:LONGEST_NAME].strip()


def move_into(path: Path, folder: Path) -> Path:
    """Move a file into a folder, numbered if its name is taken, and return its new path."""
    with errors_naming(path):
        target = write_numbered(folder / path.name, path.read_bytes())
        copy_permissions(path, target)
        path.unlink()
    return target
