"""A user's `Driver` file, run in a process of its own so that its faults stay its own.

This guards against accidents. It is no sandbox: the file can do whatever its user can.
"""

import json
import queue
import subprocess
import sys
import textwrap
import threading
import time
import weakref
from contextlib import suppress
from pathlib import Path
from typing import IO

import msgspec
import numpy as np

from cornracer.base.outputs import is_protecting_inputs, note_input
from cornracer.base.text import on_one_line
from cornracer.challenges.entrants import Forfeit

TIME_BANK_S = 10.0  # the most that a driver can save up, and what it has for loading
TIME_INCREMENT_S = 0.1  # added for each decision
LONGEST_MESSAGE = 200  # characters

_HOST = Path(__file__).with_name("script_host.py")


class ScriptProcess:
    """The child process that runs one `Driver` file, with a limit on its thinking time."""

    def __init__(self, path: Path) -> None:
        flags = ["--report-reads"] if is_protecting_inputs() else []
        self._process = subprocess.Popen(
            [sys.executable, "-B", "-P", str(_HOST), *flags, str(path)],
            stdin=subprocess.PIPE,
            stdout=subprocess.PIPE,
            start_new_session=True,  # Ctrl-C is for this program, which then ends the driver
        )
        self._answers: queue.SimpleQueue[bytes] = queue.SimpleQueue()
        self._bank_s, self._has_started = TIME_BANK_S, False
        weakref.finalize(self, self._process.kill)  # also when this program ends
        threading.Thread(target=self._listen, args=[self._process.stdout], daemon=True).start()

    def begin(self) -> None:
        """Make a new `Driver` object in the process, and refill its time bank. Raises `Forfeit`."""
        if not self._has_started:  # Python's own start is not charged to the driver
            self._has_started = True
            _decoded(self._answers.get())
        self._bank_s = TIME_BANK_S
        self._ask(None)
        self._bank_s = TIME_BANK_S

    def plan(self, *arguments: object) -> tuple[float, float]:
        """Return the driver's (steering angle in rad, target speed in m/s). Raises `Forfeit`.

        The driver receives an array as an array, and a dict as a named tuple.
        """
        steer, speed = self._ask(arguments)
        return steer, speed

    def close(self) -> None:
        """End the process."""
        self._process.kill()
        self._process.wait()
        assert self._process.stdin
        with suppress(OSError):
            self._process.stdin.close()

    def _ask(self, question: object) -> list[float]:
        assert self._process.stdin
        began = time.monotonic()
        with suppress(OSError, ValueError):  # the process has ended, which `_listen` reports
            self._process.stdin.write(
                msgspec.json.encode(question, enc_hook=np.ndarray.tolist) + b"\n"
            )
            self._process.stdin.flush()
        try:
            line = self._answers.get(timeout=max(self._bank_s, 0))
        except queue.Empty:
            raise Forfeit("It took too long to answer.") from None
        self._bank_s = min(
            self._bank_s - (time.monotonic() - began) + TIME_INCREMENT_S, TIME_BANK_S
        )
        return _decoded(line)

    def _listen(self, lines: IO[bytes]) -> None:
        with lines:
            for line in lines:
                if line.startswith(b"{"):
                    note_input(json.loads(line)["read"])
                else:
                    self._answers.put(line)
        self._answers.put(b'"Its process ended without an answer."')


def _decoded(line: bytes) -> list[float]:
    answer = json.loads(line)
    if isinstance(answer, str):
        raise Forfeit(textwrap.shorten(on_one_line(answer), LONGEST_MESSAGE, placeholder="…"))
    return list(answer)
