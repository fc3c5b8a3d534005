"""Reads versioned JSON, and writes files whole or not at all."""

import codecs
import hashlib
import itertools
import os
import re
import secrets
import shutil
import time
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import TypeVar

import msgspec

from cornracer.base.errors import CornRacerError

T = TypeVar("T")

FORMAT = 3  # the version of every saved file's layout
MAX_FILE_BYTES = 200_000_000
_LONGEST_STEM = 48  # characters, so at most 192 bytes
_WINDOWS_RESERVED = re.compile(r"con|prn|aux|nul|(com|lpt)[\d¹²³]")
_REPLACE_PAUSES_S = (0.01, 0.05, 0.25)


class FileInUseError(CornRacerError):
    """A file cannot be replaced now. Windows refuses while a virus scanner or editor holds it."""


class _Header(msgspec.Struct):
    format: int


@contextmanager
def errors_naming(path: Path | str) -> Iterator[None]:
    """Turn errors in this block into a `CornRacerError` whose message begins with `path`."""
    try:
        yield
    except OSError as error:
        raise CornRacerError(f"{path}: {error.strerror or error}.") from error
    except UnicodeEncodeError as error:
        raise CornRacerError(f"{path}: The locale cannot spell this name. Use UTF-8.") from error
    except CornRacerError as error:
        if str(error).startswith(f"{path}:"):
            raise
        raise CornRacerError(f"{path}: {error}") from error


def read_bytes(path: Path, limit: int = MAX_FILE_BYTES) -> bytes:
    """Return a file's contents. One that is empty, or longer than `limit` bytes, is refused."""
    size = path.stat().st_size
    if size > limit:
        raise CornRacerError(f"The file is {size / 1e6:,.0f} MB; the limit is {limit / 1e6:g} MB.")
    if size == 0:
        raise CornRacerError("The file is empty.")
    return path.read_bytes()


def head(path: Path, size: int) -> bytes:
    """Return the first `size` bytes of a file."""
    with path.open("rb") as file:
        return file.read(size)


def is_file(path: Path) -> bool:
    """Return whether this is a file. Unlike `Path.is_file`, it never raises for a long name."""
    return os.path.isfile(path)  # noqa: PTH113


def read_json(path: Path, schema: type[T], kind: str, limit: int = MAX_FILE_BYTES) -> T:
    """Return a versioned JSON file as a `schema`. `kind` names it in messages: "a track"."""
    with errors_naming(path):
        data = read_bytes(path, limit).removeprefix(codecs.BOM_UTF8)
        try:
            version = msgspec.json.decode(data, type=_Header).format
            if version > FORMAT:
                raise CornRacerError(
                    f"A newer Corn Racer saved this (format {version}; this one reads up to "
                    f"{FORMAT}). Upgrade to open it."
                )
            return msgspec.json.decode(data, type=schema)
        except (msgspec.DecodeError, UnicodeDecodeError, RecursionError) as error:
            raise CornRacerError(f"This is damaged or is not {kind}: {error}.") from error


def encode_json(item: object) -> bytes:
    """Return `item` as one line of JSON."""
    return msgspec.json.encode(item) + b"\n"


def copy_permissions(source: Path, target: Path) -> None:
    """Give `target` the mode, group and owner of `source`, if it exists and the system allows."""
    with suppress(OSError):
        shutil.copymode(source, target)
    with suppress(OSError, AttributeError):  # Windows has no `chown`
        status = source.stat()
        os.chown(target, -1, status.st_gid)
        os.chown(target, status.st_uid, -1)


@contextmanager
def _staged(path: Path, data: bytes, durable: bool = True) -> Iterator[Path]:
    """Yield a hidden file beside `path` that has its permissions and holds all of `data`."""
    staged = path.parent / f".{secrets.token_hex(8)}.tmp"
    with errors_naming(path):
        path.parent.mkdir(parents=True, exist_ok=True)
        try:
            with staged.open("xb") as file:
                copy_permissions(path, staged)
                file.write(data)
                file.flush()
                if durable:
                    os.fsync(file.fileno())
            yield staged
        finally:
            with suppress(OSError):
                staged.unlink()


def write_atomically(path: Path, data: bytes, durable: bool = True) -> None:
    """Write a file whole or not at all. A file that is replaced keeps its permissions.

    Without `durable` it does not wait for the disk, so a power cut may leave the file empty.
    Raises `FileInUseError` if replacing the file is still refused after a few tries.
    """
    with _staged(path, data, durable) as staged:
        for pause_s in (0.0, *_REPLACE_PAUSES_S):
            time.sleep(pause_s)
            try:
                staged.replace(path)
            except PermissionError as error:
                refusal = error
            else:
                return
        raise FileInUseError(
            f"{path}: {refusal.strerror or refusal}. Another program may have it open."
        ) from refusal


def write_new(path: Path, data: bytes) -> bool:
    """Write a file only if its name is free, and return whether it was.

    This holds even if another process tries the same name at the same moment.
    """
    if os.path.lexists(path):
        return False
    with _staged(path, data) as staged:
        try:
            os.link(staged, path)
        except FileExistsError:
            return False
        except OSError:  # FAT and some network drives have no hard links
            staged.rename(path)
    return True


def numbered(stem: str) -> Iterator[str]:
    """Yield `stem`, then `stem-2`, `stem-3` and so on."""
    yield stem
    yield from (f"{stem}-{number}" for number in itertools.count(2))


def write_numbered(path: Path, data: bytes) -> Path:
    """Write a new file, with a number added if its name is taken, and return its path."""
    return next(free for free in map(path.with_stem, numbered(path.stem)) if write_new(free, data))


def as_text(word: str) -> str:
    """Return `word` with "?" for any bytes that are not text, which JSON could not carry.

    File names and command-line arguments may hold such bytes.
    """
    return word.encode(errors="replace").decode()


def file_stem(name: str) -> str:
    """Return a form of `name` that every file system accepts.

    If characters had to go, a short hash is added, so that different names stay different.
    """
    plain = "-".join(name.casefold().split())
    stem = re.sub(r"[^\w]+", "-", plain).strip("-")[:_LONGEST_STEM]
    if stem and stem == plain and not _WINDOWS_RESERVED.fullmatch(stem):
        return stem
    mark = hashlib.sha256(plain.encode(errors="replace")).hexdigest()[:6]
    return f"{stem}-{mark}".lstrip("-")
