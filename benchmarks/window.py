"""The window at 1440 × 900 with software rendering: frames, start-up and the editor's response."""

import os
import subprocess
import sys
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import closing
from pathlib import Path

import numpy as np

from benchmarks.table import MAIN, Row, timed

sys.path.append(str(MAIN.parent / "tests"))
os.environ.setdefault("SDL_VIDEODRIVER", "dummy")
os.environ.setdefault("SDL_AUDIODRIVER", "dummy")
os.environ.setdefault("PYGAME_HIDE_SUPPORT_PROMPT", "1")

from harness import Window, blob

from cornracer.app.core.smoothness import smooth_frames
from cornracer.app.features.race_day.contact_live import LiveContactRace, start_contact_race
from cornracer.app.window import FRAME_RATE
from cornracer.challenges.race import League
from cornracer.challenges.race.entrant import entrants_of
from cornracer.evolve.settings import Settings
from cornracer.sim.state import Status
from cornracer.store.home import Home
from cornracer.track.generator import generate_track
from cornracer.track.model import Track
from cornracer.track.readers import read_track
from cornracer.track.stroke import track_from_line

SIZE = (1440, 900)
FRAMES = 600
GARAGE_SIZE = 500

# The program as `main.py` starts it, up to the end of its first frame.
_FIRST_FRAME = """
import os, cornracer.app.window as window
from cornracer.cli import main
window.start_warming = lambda: os._exit(0)
main([])
"""


def rows(outside: Path | None) -> Iterator[Row]:
    with smooth_frames():  # as the loop does
        yield from _rows(read_track(outside / "circuits" / "Spa.csv") if outside else _long_track())


def _rows(long_track: Track) -> Iterator[Row]:
    with tempfile.TemporaryDirectory() as folder:
        yield Row("home is up", "window", "first run", timed(lambda: _launch(folder)), "s", 1.5)
        with closing(Window(Home(folder), size=SIZE)) as window:
            window.app.load("Warming up", lambda: None, lambda _: None)
            window.settle()
            yield from _editor_rows(window)
            yield _experiment_row(window)
            yield from _gene_editor_rows(window)
            yield from _garage_rows(window)
            for track in (window.app.home.tracks.load("grand-prix"), long_track):
                yield from _track_rows(window, track)
                yield _race_row(window, track)


def _race_row(window: Window, track: Track) -> Row:
    entrants = entrants_of([*["racer"] * 7, "me"], window.app.home)
    start_contact_race(window.app, League(entrants, [track], contact="bump"), lambda race: None)
    window.until(lambda: isinstance(window.screen, LiveContactRace))
    window.until(lambda: window.screen.record.time_s > 1, dt=0.1)  # past the countdown
    row = _frame_row("a race of eight", track.name, lambda _: window.frames(), 16)
    window.app.pop()
    return row


def _launch(folder: str) -> None:
    env = os.environ | {"CORNRACER_HOME": folder, "NUMBA_CACHE_DIR": folder}
    subprocess.run([sys.executable, "-c", _FIRST_FRAME], cwd=MAIN.parent, env=env, check=True)


def _long_track() -> Track:
    short = generate_track(1)
    return track_from_line(short.centre * 21_000 / short.length_m, "21 km", closed=True)


def _frame_row(feature: str, subject: str, frame: Callable[[int], object], goal_ms: float) -> Row:
    """Frames are paced as the loop paces them, which leaves other threads their share."""
    seconds = []
    for number in range(FRAMES):
        seconds.append(timed(lambda number=number: frame(number), repeats=1))
        time.sleep(max(1 / FRAME_RATE - seconds[-1], 0))
    slow = 1000 * float(np.percentile(seconds, 99))
    return Row(f"99th-percentile frame, {feature}", "window", subject, slow, "ms", goal_ms)


def _editor_rows(window: Window) -> Iterator[Row]:
    stroke = blob(SIZE, points=FRAMES)
    window.press("d")
    window.button(stroke[0], down=True)
    yield _frame_row("drawing", "a loop", lambda number: window.move(stroke[number]), 16)
    released = timed(lambda: window.button(stroke[-1], down=False), repeats=1)
    assert window.screen.document.track
    yield Row("stroke to drivable track", "window", "a loop", 1000 * released, "ms", 150)
    window.press("escape")


def _gene_editor_rows(window: Window) -> Iterator[Row]:
    def drag(number: int) -> None:
        """A pixel or two, so that the car still laps. The frame must show the whole new lap."""
        window.move((x, y + 1 + number % 2))
        while screen.lap.genes != screen.draft.genes:
            window.frames()
        assert screen.lap.lap_s

    home = window.app.home
    for name in ("rookie", "ace"):
        window.app.open("gene editor", home.tracks.load("grand-prix"), home.autopilots.load(name))
        window.settle()
        screen = window.screen
        x, y = screen.bars.columns[screen.selected].center
        window.button((x, y), down=True)
        yield _frame_row("dragging a gene", f"{name} on grand-prix", drag, 16)
        window.app.pop()


def _garage_rows(window: Window) -> Iterator[Row]:
    autopilots = window.app.home.autopilots
    ace = autopilots.load("ace")
    paths = [autopilots.add(ace, f"copy {number}")[0] for number in range(GARAGE_SIZE)]
    subject = f"{GARAGE_SIZE} autopilots"
    for feature, key, goal_ms in (("opens", "g", 300), ("turns a page", "page down", 50)):
        taken = timed(lambda key=key: window.hold(key), repeats=1)
        yield Row(f"the garage {feature}", "window", subject, 1000 * taken, "ms", goal_ms)
    for path in paths:
        path.unlink()
    window.press("escape")


def _experiment_row(window: Window) -> Row:
    window.app.open("experiment")
    window.settle()
    window.screen.form.seeds = 200  # so that it outlasts the frames
    window.click("Run")
    row = _frame_row("running an experiment", "3 arms", lambda _: window.frames(), 33)
    window.app.pop()
    window.settle()
    return row


def _track_rows(window: Window, track: Track) -> Iterator[Row]:
    def drive(_: int) -> None:
        """Flat out, and again after each crash."""
        if window.screen.session.me.status != Status.DRIVING:
            window.screen.restart()
        window.frames()

    def next_step(number: int) -> None:
        """Each step of the breeding view in turn, ten a second."""
        if number % 6 == 0:
            stages = list(window.screen.stages())
            window.screen.stage = stages[number // 6 % len(stages)]
            window.screen.refresh()
        window.frames()

    def row(feature: str, goal_ms: float, frame: Callable[[int], object] | None = None) -> Row:
        window.settle()
        window.frames(10)
        return _frame_row(feature, track.name, frame or (lambda _: window.frames()), goal_ms)

    window.app.open("drive", track, rival=window.app.home.autopilots.load("rookie"))
    window.hold("up")
    yield row("driving", 16, drive)
    window.release("up")
    window.app.open("replay", track, instead=True)
    yield row("replaying", 16)
    for cars, goal_ms in ((200, 16), (2000, 33)):
        window.app.open("evolve", track, Settings(seed=1, population=cars), instead=True)
        yield row(f"watching {cars:,} cars", goal_ms)
        window.press("t")
        yield row(f"Turbo with {cars:,} cars", 33)
        window.press("b")
        yield row(f"stepping through the breeding of {cars:,} cars", 33, next_step)
        window.press("escape")
    window.press("escape")


if __name__ == "__main__":
    for measured in rows(None):
        print(f"{measured.feature}, {measured.subject}: {measured.value:.2f} {measured.unit}")
