"""A command's result, and the printing of it and of remarks."""

import json
import os
import sys
from contextlib import suppress
from typing import Any, NamedTuple, TextIO

from cornracer.base.errors import CornRacerError


class Report(NamedTuple):
    """A command's result: `fields` for `--json`, and `text` for people."""

    fields: dict[str, Any]
    text: str


def print_report(report: Report, as_json: bool) -> None:
    """Print a command's result on standard output."""
    try:
        _print_line(json.dumps(report.fields) if as_json else report.text, sys.stdout)
    except BrokenPipeError:
        pass  # the reader, such as `head`, has all that it wanted
    except OSError as error:
        raise CornRacerError(f"Standard output: {error.strerror}.") from error


def warn(text: str) -> None:
    """Print a remark on standard error. If nobody can read it, the command carries on."""
    with suppress(OSError):
        _print_line(text, sys.stderr)


def _print_line(text: str, stream: TextIO | None) -> None:
    """Print a line. A stream that fails is cut off, or Python would try it again on leaving."""
    if stream is None:
        return
    encoding = stream.encoding or "utf-8"  # a Windows pipe cannot carry every name
    try:
        print(text.encode(encoding, "backslashreplace").decode(encoding), file=stream, flush=True)
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), stream.fileno())
        raise
