"""Compiles the simulator behind the window. Compiling holds the GIL, so a child process does it.

The kernels of a race with contact come second, at a low priority. They are only left in the cache,
since even loading them would drop a frame.
"""

import gc
import importlib
import os
import subprocess
import sys
import threading
from contextlib import suppress
from functools import cache
from pathlib import Path

POLL_S = 0.05
HEATS = "heats"  # the argument that has the child compile the kernels of a race with contact
NICENESS = 5  # of that child; much more, and on a busy computer it would never finish


class _Warming(threading.Thread):
    def __init__(self) -> None:
        super().__init__(daemon=True)
        self.ready, self.leaving = threading.Event(), threading.Event()
        self.heats_ready = threading.Event()
        self.start()

    def run(self) -> None:
        try:
            self._warm_simulator()
            if not self.leaving.is_set():
                with suppress(OSError), start_child(__name__, HEATS) as child:
                    self._wait_for(child)
        finally:
            self.heats_ready.set()

    def _warm_simulator(self) -> None:
        try:
            # Without a child, this thread compiles.
            with suppress(OSError), start_child(__name__) as child:
                for module in ("evolve.run", "track.reference"):
                    importlib.import_module(f"cornracer.{module}")
                self._wait_for(child)
            if not self.leaving.is_set():
                _call_every_kernel()
                gc.freeze()  # a full collection through the compiler's objects would drop frames
        finally:
            self.ready.set()

    def _wait_for(self, child: "subprocess.Popen[bytes]") -> None:
        while child.poll() is None:
            if self.leaving.wait(POLL_S):
                child.terminate()
                return


_warming = cache(_Warming)


def start_warming(heats: bool = False) -> threading.Event:
    """Start compiling, and return an event that is set once the simulator is ready.

    With `heats`, it is set once races with contact are ready too.
    """
    return _warming().heats_ready if heats else _warming().ready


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


def _call_every_kernel() -> None:
    from cornracer.sim.simulator import Simulator
    from cornracer.sim.world import World
    from cornracer.track.stroke import track_from_line

    Simulator(World(track_from_line([(0, 0), (100, 0)]))).scan([0.0])


def _call_heat_kernels() -> None:
    if hasattr(os, "nice"):
        os.nice(NICENESS)
    from cornracer.sim.heat import Heat
    from cornracer.sim.world import World
    from cornracer.track.stroke import track_from_line

    world = World(track_from_line([(0, 0), (100, 0)]))
    Heat(world, [None], [world.start()]).scan(0, world.car.laser)


if __name__ == "__main__":
    _call_heat_kernels() if HEATS in sys.argv else _call_every_kernel()
