"""Gets the compiled core ready behind the window. Compiling holds the GIL, so a child does it."""

import atexit
import importlib
import subprocess
import sys
import threading
from contextlib import suppress
from functools import cache
from pathlib import Path


@cache
def start_warming() -> threading.Event:
    """The event is set once the core can be used without a wait."""
    ready = threading.Event()
    threading.Thread(target=_warm, args=(ready,), daemon=True).start()
    return ready


def _warm(ready: threading.Event) -> None:
    try:
        with suppress(OSError):  # without a child, this thread compiles
            _compile_in_child()
        _call_every_kernel()
    finally:
        ready.set()


def _compile_in_child() -> None:
    quiet, root = subprocess.DEVNULL, Path(__file__).resolve().parents[2]
    argv = [sys.executable, "-m", __name__]
    with subprocess.Popen(argv, cwd=root, stdin=quiet, stdout=quiet, stderr=quiet) as child:
        atexit.register(child.terminate)
        importlib.import_module("cornracer.evolve.run")


def _call_every_kernel() -> None:
    from cornracer.sim.fleet import Fleet
    from cornracer.sim.world import World
    from cornracer.track.stroke import track_from_line

    Fleet(World(track_from_line([(0, 0), (100, 0)]))).scan([0.0])


if __name__ == "__main__":
    _call_every_kernel()
