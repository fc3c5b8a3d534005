"""The program that runs a user's `Driver` file. It answers a line of JSON with a line of JSON.

It says `[]` once it has started. `null` asks for a new driver, and a list is the arguments of
`plan`. The answer is a list, or a string that says what went wrong.
"""

import importlib.util
import math
import os
import queue
import reprlib
import sys
import threading
import traceback
from collections import namedtuple
from functools import cache
from importlib.machinery import SourceFileLoader
from pathlib import Path
from typing import IO, Any

import msgspec
import numpy as np

LONGEST_MESSAGE = 200
LARGEST_COMMAND = 1e6  # far past any car's limits, and safe as a float32


class Nonsense(Exception):
    pass


@cache
def _driver_class(path: Path) -> Any:
    sys.path.insert(0, str(path.parent))  # as if it were run, so that it finds its own modules
    loader = SourceFileLoader("user_driver", str(path))
    spec = importlib.util.spec_from_loader(loader.name, loader)
    assert spec
    module = sys.modules[loader.name] = importlib.util.module_from_spec(spec)
    loader.exec_module(module)
    if not hasattr(getattr(module, "Driver", None), "plan"):
        raise Nonsense("It has no class Driver with a method plan.")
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
    raise Nonsense(f"It returned {reprlib.repr(answer)}, not two finite numbers (steering, speed).")


def _explain(error: BaseException, path: Path) -> str:
    if isinstance(error, Nonsense):
        return str(error)
    frames = [f for f in traceback.extract_tb(error.__traceback__) if f.filename == str(path)]
    where = f" on line {frames[-1].lineno}" if frames else ""
    return f"It raised {type(error).__name__}{where}: {error}".removesuffix(": ").rstrip(".") + "."


def _take_over_streams() -> tuple[IO[bytes], IO[bytes]]:
    """What the driver prints goes to standard error, and it has nothing to read."""
    questions, answers = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb", 0)
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(2, 1)
    sys.stdout = sys.stderr
    return questions, answers


def _listen(lines: IO[bytes], questions: queue.SimpleQueue[bytes]) -> None:
    """Also ends a driver that hangs, if the program that asked has gone."""
    for line in lines:
        questions.put(line)
    os._exit(0)


def main(path: Path) -> None:
    lines, answers = _take_over_streams()
    questions: queue.SimpleQueue[bytes] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(lines, questions), daemon=True).start()
    answers.write(b"[]\n")
    driver: Any = None
    while True:
        answer: list[float] | str = []
        try:
            arguments = msgspec.json.decode(questions.get())
            if arguments is None:
                driver = _driver_class(path)()
            else:
                answer = _command(driver.plan(*map(_argument, arguments)))
        except BaseException as error:  # sys.exit included
            words = "".join(c if c.isprintable() else " " for c in _explain(error, path))
            answer = " ".join(words.split())[:LONGEST_MESSAGE]
        answers.write(msgspec.json.encode(answer) + b"\n")


if __name__ == "__main__":
    main(Path(sys.argv.pop()))
