"""The program that runs a user's `Driver` file. It answers a line of JSON with a line of JSON.

It says `[]` once it has started. `null` asks for a new driver, and a list is the arguments of
`plan`. The answer is a list, or a string that says what went wrong. With `--report-reads` it
also says `{"read": path}` for each file that the driver opens, so that no output replaces it.
"""

import faulthandler
import importlib.util
import json
import math
import os
import reprlib
import sys
import traceback
from collections import namedtuple
from contextlib import suppress
from functools import cache
from importlib.machinery import SourceFileLoader
from pathlib import Path
from typing import IO, Any

import msgspec
import numpy as np

WATCHDOG_S = 15.0  # for one question; the parent process has stopped waiting by then
LARGEST_COMMAND = 1e6  # far past any car's limits, and safe as a float32


class ProtocolError(Exception):
    """A driver file that breaks the protocol: it has no `Driver`, or returns no valid command."""


@cache
def _driver_class(path: Path) -> Any:
    sys.path.insert(0, str(path.parent))  # as if it were run, so that it finds its own modules
    loader = SourceFileLoader("user_driver", str(path))
    spec = importlib.util.spec_from_loader(loader.name, loader)
    assert spec
    module = sys.modules[loader.name] = importlib.util.module_from_spec(spec)
    loader.exec_module(module)
    if not hasattr(getattr(module, "Driver", None), "plan"):
        raise ProtocolError("It has no class Driver with a method plan.")
    return module.Driver


@cache
def _record(fields: tuple[str, ...]) -> Any:
    return namedtuple("Car", fields)


def _argument(value: Any) -> Any:
    if isinstance(value, dict):
        return _record(tuple(value))(**value)
    return np.array(value) if isinstance(value, list) else value


def _command(answer: Any) -> list[float]:
    try:
        numbers = [np.asarray(part).item() for part in answer[:3]]
        if len(numbers) == 2 and all(map(math.isfinite, numbers)) and not isinstance(answer, bytes):
            return [float(min(max(n, -LARGEST_COMMAND), LARGEST_COMMAND)) for n in numbers]
    except (TypeError, ValueError, LookupError, OverflowError):
        pass
    raise ProtocolError(
        f"It returned {reprlib.repr(answer)}, not two finite numbers (steering, speed)."
    )


def _explain(error: BaseException, path: Path) -> str:
    """Return a sentence that says what went wrong. The parent process shortens and cleans it."""
    return str(error) if isinstance(error, ProtocolError) else _raised(error, path)


def _raised(error: BaseException, path: Path) -> str:
    report = traceback.TracebackException.from_exception(error)  # copes with a broken `__str__`
    lines = [frame.lineno for frame in report.stack if frame.filename == str(path)]
    where = f" on line {lines[-1]}" if lines else ""
    return f"It raised {type(error).__name__}{where}: {report}".removesuffix(": ").rstrip(".") + "."


def _take_over_streams() -> tuple[IO[bytes], IO[bytes]]:
    """Return private copies of standard input and output, for questions and answers.

    Afterwards, what the driver prints goes to standard error, and it has nothing to read.
    """
    questions, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb", 0)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    return questions, answers


def _report_reads(answers: IO[bytes]) -> None:
    def report(event: str, details: tuple[Any, ...]) -> None:
        if event == "open" and not isinstance(details[0], int) and not details[2] & os.O_WRONLY:
            path = Path(os.fsdecode(details[0])).absolute()
            with suppress(ValueError):  # a module's cached bytecode stands for its source
                path = Path(importlib.util.source_from_cache(str(path)))
            answers.write(json.dumps({"read": str(path)}).encode() + b"\n")

    sys.addaudithook(report)


def _serve(path: Path, questions: IO[bytes], answers: IO[bytes]) -> None:
    """Answer each question until the input ends.

    faulthandler's watchdog runs without the GIL, so it ends a driver that hangs even if the parent
    process is gone.
    """
    if "--report-reads" in sys.argv:
        sys.argv.remove("--report-reads")
        _report_reads(answers)
    driver: Any = None
    nowhere = os.open(os.devnull, os.O_WRONLY)
    answers.write(b"[]\n")
    for question in questions:
        faulthandler.dump_traceback_later(WATCHDOG_S, exit=True, file=nowhere)
        answer: list[float] | str = []
        try:
            if (arguments := msgspec.json.decode(question)) is None:
                driver = _driver_class(path)()
            else:
                answer = _command(driver.plan(*map(_argument, arguments)))
        except BaseException as error:  # sys.exit included
            answer = _explain(error, path)
        answers.write(json.dumps(answer).encode() + b"\n")  # msgspec refuses lone surrogates
        faulthandler.cancel_dump_traceback_later()


if __name__ == "__main__":
    try:
        _serve(Path(sys.argv.pop()), *_take_over_streams())
    finally:
        os._exit(0)  # without waiting for any threads of the driver's
