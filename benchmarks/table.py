"""A benchmark's rows, and the two ways to time one."""

import subprocess
import sys
import time
from collections.abc import Callable
from pathlib import Path
from typing import NamedTuple

MAIN = Path(__file__).resolve().parents[1] / "main.py"


class Row(NamedTuple):
    feature: str
    interface: str  # window, command line or Python
    subject: str  # the input
    value: float
    unit: str
    goal: float | None = None  # the most that is acceptable; the least if `unit` ends in /s or ×


def timed(action: Callable[[], object], repeats: int = 3) -> float:
    """The median of a few calls, in seconds."""
    seconds = []
    for _ in range(repeats):
        began = time.perf_counter()
        action()
        seconds.append(time.perf_counter() - began)
    return sorted(seconds)[repeats // 2]


def command(*words: object) -> str:
    """Run the program in a new process and return what it printed."""
    argv = [sys.executable, str(MAIN), *map(str, words)]
    return subprocess.run(argv, check=True, capture_output=True, text=True).stdout
