"""Writes the files that a user names as outputs, but never over an input or saved work.

No command lists its inputs. Python's audit hook reports every file that is opened, so the image
that a map names and the files of formats yet to come are protected like any other.
"""

import os
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from pathlib import Path
from typing import Any

from cornracer.base.errors import CornRacerError
from cornracer.base.files import MAX_FILE_BYTES, errors_naming, head, write_atomically

_HEAD_BYTES = 1 << 16
_LOG_HEADER = re.compile(rb"(?m)^\W*# Corn Racer \S+ run ")
_JSON_OBJECT = re.compile(rb"[\s\xef\xbb\xbf\xfe\xff]*\{")  # after any byte order mark
_FORMAT_KEY = re.compile(rb'"format"\s*:\s*\d')

_inputs: set[str] | None = None  # the paths read so far, while `protecting_inputs`


@contextmanager
def protecting_inputs() -> Iterator[None]:
    """Within this block, `write_output` refuses to replace any file that has been read in it."""
    _install_hook()
    with _recording_into(set()):
        yield


def is_protecting_inputs() -> bool:
    """Return whether files that are read are being recorded."""
    return _inputs is not None


def note_input(path: str) -> None:
    """Record that a file was read. Only files that another process reads need this call."""
    if _inputs is not None:
        _inputs.add(path)


def check_output(path: Path, may_replace: Callable[[Path], bool] | None = None) -> None:
    """Raise `CornRacerError` if writing to `path` would replace something that must be kept.

    `may_replace` narrows down further which of the existing files that are not empty may go.
    """
    with errors_naming(path):
        if path.is_dir():
            raise CornRacerError("That is a folder. Name a file.")
        if not path.is_file():
            return
        if any(_is_same_file(path, other) for other in list(_inputs or ())):
            raise CornRacerError("This command reads that file. Choose another.")
        with _recording_into(None):  # looking at an output does not make it an input
            if _is_saved_work(path):
                raise CornRacerError(
                    "That file is a saved track, autopilot or run. Choose another."
                )
            if may_replace and path.stat().st_size and not may_replace(path):
                raise CornRacerError(
                    "This exists and is not an earlier output of this kind. Choose another name."
                )


def write_output(
    path: Path, data: bytes, may_replace: Callable[[Path], bool] | None = None
) -> None:
    """Write a file that the user named, whole or not at all, if `check_output` allows it."""
    check_output(path, may_replace)
    with errors_naming(path):
        if path.exists() and not path.is_file():  # a pipe or a device is written, not replaced
            path.write_bytes(data)
        else:
            write_atomically(Path(os.path.realpath(path)), data)  # through any link


@contextmanager
def _recording_into(paths: set[str] | None) -> Iterator[None]:
    global _inputs
    before, _inputs = _inputs, paths
    try:
        yield
    finally:
        _inputs = before


@cache  # a hook cannot be removed, so it is added only once
def _install_hook() -> None:
    def note_opening(event: str, details: tuple[Any, ...]) -> None:
        if event == "open":
            file, _, flags = details
            if not isinstance(file, int) and not flags & os.O_WRONLY:
                note_input(os.fsdecode(file))

    sys.addaudithook(note_opening)


def _is_same_file(path: Path, other: str) -> bool:
    """Return whether both lead to one file, by any spelling, symbolic link or hard link."""
    with suppress(OSError, ValueError):
        return path.samefile(other)
    return False


def _is_saved_work(path: Path) -> bool:
    """Return whether this is a run's log, or a JSON object with a `format` number.

    The JSON is searched and not parsed, so that a file with a typing mistake is protected too.
    """

    def text(size: int) -> bytes:
        return head(path, size).replace(b"\0", b"")  # UTF-16 then reads as ASCII

    start = text(_HEAD_BYTES)
    if _JSON_OBJECT.match(start):
        return bool(_FORMAT_KEY.search(text(MAX_FILE_BYTES)))
    return bool(_LOG_HEADER.search(start))
