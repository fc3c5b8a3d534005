"""Opens Drive, Replay and Evolve. Their screens load numba, so they are imported only here."""

from collections.abc import Callable, Sequence
from functools import partial
from typing import TYPE_CHECKING

from cornracer.app import library
from cornracer.app.screen import Screen
from cornracer.app.ui.widgets import Button, Live
from cornracer.base.errors import CornRacerError
from cornracer.evolve.settings import Settings
from cornracer.model.autopilot import Autopilot
from cornracer.model.car import CarName
from cornracer.model.conditions import IDEAL, Conditions
from cornracer.track.model import Track

if TYPE_CHECKING:
    from pygame import Rect

    from cornracer.app.shell import App
    from cornracer.evolve.run import Run


def drive(
    app: "App",
    track: Track,
    *,
    car: CarName | None = None,
    rival: Autopilot | None = None,
    conditions: Conditions = IDEAL,
    seed: int = 0,
    instead: bool = False,
) -> None:
    """With `instead`, here and below, the new screen takes the top one's place."""

    def prepare() -> Screen:
        from cornracer.app.screens.drive import DriveScreen
        from cornracer.app.stint import Stint

        return DriveScreen(app, Stint(track, car or track.car, rival, conditions, seed))

    app.load("Off to the start line", prepare, app.replace if instead else app.push)


def replay(
    app: "App",
    track: Track,
    autopilot: Autopilot | None = None,
    *,
    conditions: Conditions = IDEAL,
    seed: int = 0,
    laps: int = 1,
    instead: bool = False,
) -> None:
    """Without an autopilot, the best that there is for the track."""
    driver = autopilot or library.best_autopilot(app.home, track)
    if driver is None:
        raise CornRacerError(f"No autopilot drives the {track.car} car yet. Press 3 to evolve one.")

    def prepare() -> Screen:
        from cornracer.app.playback import Playback
        from cornracer.app.screens.replay import ReplayScreen

        return ReplayScreen(app, Playback(driver, track, laps, conditions, seed))

    app.load("Driving the lap", prepare, app.replace if instead else app.push)


def evolve(
    app: "App",
    tracks: Track | Sequence[Track],
    settings: Settings | None = None,
    origin: Autopilot | None = None,
    *,
    instead: bool = False,
) -> None:
    def start() -> "Run":
        from cornracer.evolve.run import Run

        several = [tracks] if isinstance(tracks, Track) else tracks
        return Run.start(several, settings, origin=origin, home=app.home)

    watch_run(app, start, instead)


def watch_run(app: "App", open_run: Callable[[], "Run"], instead: bool = False) -> None:
    def show(run: "Run") -> None:
        from cornracer.app.screens.evolve import EvolveScreen

        (app.replace if instead else app.push)(EvolveScreen(app, run))

    app.load("Lining up the cars", open_run, show)


def mode_buttons(
    screen: Screen,
    boxes: Sequence["Rect"],
    track: Callable[[], Track],
    enabled: Live[bool] = True,
    size: float = 15,
) -> None:
    """Drive, Replay and Evolve, on the keys 1, 2 and 3."""

    def open_on_track(mode: Callable[["App", Track], None]) -> None:
        mode(screen.app, track())

    modes: list[tuple[str, Callable[[App, Track], None], str, str]] = [
        ("Drive", drive, "wheel", "Take the wheel yourself"),
        ("Replay", replay, "play", "Watch a saved autopilot drive it"),
        ("Evolve", evolve, "evolve", "Watch a population of cars learn to drive it"),
    ]
    button = partial(Button, screen, enabled=enabled, size=size)
    for key, box, (words, mode, icon, tip) in zip("123", boxes, modes, strict=True):
        style = "primary" if mode is evolve else "normal"
        button(box, words, partial(open_on_track, mode), icon=icon, key=key, tip=tip, style=style)
