"""Compiles the simulator behind the window. Compiling holds the GIL, so a child process does it."""

import gc
import importlib
import subprocess
import sys
import threading
from contextlib import suppress
from functools import cache
from pathlib import Path

POLL_S = 0.05


class _Warming(threading.Thread):
    def __init__(self) -> None:
        super().__init__(daemon=True)
        self.ready, self.leaving = threading.Event(), threading.Event()
        self.start()

    def run(self) -> None:
        try:
            with suppress(OSError):  # without a child, this thread compiles
                _compile_in_child(self.leaving)
            if not self.leaving.is_set():
                _call_every_kernel()
                gc.freeze()  # a full collection through the compiler's objects would drop frames
        finally:
            self.ready.set()


_warming = cache(_Warming)


def start_warming() -> threading.Event:
    """Start compiling, and return an event that is set once the simulator is ready."""
    return _warming().ready


def stop_warming() -> None:
    """Stop compiling, and wait for the thread.

    Python can crash if it shuts down while a thread is importing.
    """
    if _warming.cache_info().currsize:
        _warming().leaving.set()
        _warming().join()
        _warming.cache_clear()


def start_child(module: str, *words: str) -> "subprocess.Popen[bytes]":
    """Run one of the package's modules, silently, for the compiled code that it leaves cached."""
    quiet, root = subprocess.DEVNULL, Path(__file__).resolve().parents[3]
    argv = [sys.executable, "-m", module, *words]
    return subprocess.Popen(argv, cwd=root, stdin=quiet, stdout=quiet, stderr=quiet)


def _compile_in_child(leaving: threading.Event) -> None:
    with start_child(__name__) as child:
        for module in ("evolve.run", "track.reference"):
            importlib.import_module(f"cornracer.{module}")
        while child.poll() is None:
            if leaving.wait(POLL_S):
                child.terminate()
                return


def _call_every_kernel() -> None:
    from cornracer.sim.simulator import Simulator
    from cornracer.sim.world import World
    from cornracer.track.stroke import track_from_line

    Simulator(World(track_from_line([(0, 0), (100, 0)]))).scan([0.0])


if __name__ == "__main__":
    _call_every_kernel()
