"""What Drive, Replay and Evolve share: the track, the camera, the reference lap, some buttons."""

from collections.abc import Callable, Iterable, Sequence
from functools import partial

import numpy as np
from pygame import MOUSEWHEEL, Event, Rect, Surface

from cornracer.app.core import theme
from cornracer.app.core.host import Host
from cornracer.app.core.layout import Space
from cornracer.app.core.painter import lap_time
from cornracer.app.core.pictures import save_gif
from cornracer.app.scene.camera import Camera
from cornracer.app.scene.overlays import draw_path
from cornracer.app.scene.traffic import draw_traffic, fitted_conditions
from cornracer.app.scene.view import TrackView
from cornracer.app.ui.conditions import ConditionsDialog
from cornracer.app.ui.dialogs import Menu, Option
from cornracer.app.ui.playback_controls import pace_stepper
from cornracer.app.ui.screen import Screen
from cornracer.app.ui.toolbar import Toolbar
from cornracer.model.conditions import Conditions
from cornracer.sim.world import World
from cornracer.track.line import Array, as_path
from cornracer.track.reference import ReferenceLap, reference_lap

CHASE_CAR_LENGTHS = 28  # from the top of the view to the bottom
LOOK_AHEAD_S = 0.9


class OnTrackScreen(Screen):
    """A screen with cars on a track, and a camera that can chase one."""

    def __init__(self, host: Host, world: World, conditions: Conditions, seed: int) -> None:
        super().__init__(host)
        self.world, self.track, self.conditions, self.seed = world, world.track, conditions, seed
        self.view, self.camera = TrackView(self.track), Camera()
        self.reference: ReferenceLap | None = None
        self.shows_line = self.chasing = False
        self.pace = 1.0
        self._reference_asked = False

    @property
    def actual_conditions(self) -> Conditions:
        """The conditions, with only the tractors that are on the road."""
        return fitted_conditions(self.track, self.world.car, self.conditions, self.seed)

    def show_track(self, viewport: Rect) -> None:
        """Place the track in the window. Call it in `layout`."""
        resized = viewport.size != self.camera.viewport.size
        self.camera.show(viewport, self.view.bounds)
        if resized and self.chasing:
            self.set_chasing(True)
        if not self._reference_asked:
            self._reference_asked = True
            work = partial(reference_lap, self.track, self.world.car)
            self.background(work, partial(setattr, self, "reference"), lambda _: None)

    def view_buttons(self, bar: Space, chase_tip: str) -> None:
        """Add the buttons for the chase camera, the whole track and the reference line."""

        def toggle_chase() -> None:
            self.set_chasing(not self.chasing)

        def toggle_line() -> None:
            self.shows_line = not self.shows_line

        tools = Toolbar(self, bar)
        tools.add("", "target", "c", toggle_chase, chase_tip, selected=lambda: self.chasing)
        tools.add("", "fit", "f", partial(self.set_chasing, False), "Show the whole track")
        state = {"selected": lambda: self.shows_line, "enabled": lambda: bool(self.reference)}
        tools.add("", "route", "l", toggle_line, "Show the line of the ideal lap", **state)
        tools.gap()

    def conditions_button(self, tools: Toolbar, done: Callable[[Conditions], object]) -> None:
        """Add the button that asks for other conditions, and passes them to `done`."""

        def ask() -> None:
            self.host.push(ConditionsDialog(self.host, self.conditions, done))

        tools.add(
            "Conditions",
            "settings",
            "",
            ask,
            "Make it harder: blurred sensors, random pushes or tractors",
        )

    def ask_export(self, *options: Option) -> None:
        """Open the Export menu with these options and a screenshot."""
        shot = Option(
            "Screenshot", self.host.save_screenshot, "F12 takes one on any screen", "camera"
        )
        self.host.push(Menu(self.host, "Export", [*options, shot]))

    def export_gif(self, name: str, frames: Iterable[Surface]) -> None:
        """Save frames as a GIF, behind a spinner."""
        work = partial(save_gif, self.host.home, name, frames)
        self.host.load("Filming", work, lambda path: self.host.toast(f"Saved {path}"))

    def pace_stepper(self, box: Rect, paces: Sequence[float]) -> None:
        """Add the control that steps `pace` through `paces`."""
        pace_stepper(self, box, paces, lambda: self.pace, partial(setattr, self, "pace"))

    def handle(self, event: Event) -> None:
        """The wheel zooms, and dragging takes the camera off the car."""
        if self.camera.handle(event, self.host.mouse, (1, 2, 3)) and event.type != MOUSEWHEEL:
            self.chasing = False

    def set_chasing(self, chasing: bool) -> None:
        """Choose between chasing a car and showing the whole track."""
        self.chasing, camera = chasing, self.camera
        if chasing:
            close = camera.viewport.height / (CHASE_CAR_LENGTHS * self.world.car.length)
            camera.scale = max(close, camera.fitting_scale)
            camera.follow(self.chased_pose()[:2])
        else:
            camera.refit()

    def chased_pose(self) -> Array:
        """Return the x, y and heading of the car that the camera chases."""
        raise NotImplementedError

    def chase(self, speed: float, dt: float, pace: float = 1.0) -> None:
        """Keep the car in view, with more road ahead of it than behind."""
        if self.chasing:
            place, heading = self.chased_pose()[:2], self.chased_pose()[2]
            room = 0.33 * np.array(self.camera.viewport.size) / self.camera.scale
            ahead = speed * LOOK_AHEAD_S * np.array([np.cos(heading), np.sin(heading)])
            lead = room * np.tanh(ahead / room)
            self.camera.follow(place + lead, dt * max(pace, 1))
            self.camera.centre = np.clip(self.camera.centre, place - room, place + room)

    def draw_track(self, surface: Surface, time_s: float) -> None:
        """Draw the track, the reference line if it is on, and the tractors at a time."""
        self.view.draw(surface, self.camera)
        if self.shows_line and self.reference:
            line = as_path(self.reference.line, self.track.closed)
            draw_path(surface, self.camera, line, theme.WHITE, self.px(2))
        draw_traffic(surface, self.camera, self.world, self.conditions, self.seed, time_s)

    def gap_to_ideal(self, lap_s: float | None) -> str:
        """Return how much longer a lap took than the reference lap, such as "+2.3 s"."""
        return f"{lap_s - self.reference.time_s:+.1f} s" if lap_s and self.reference else "–"

    def against_ideal(self, lap_s: float) -> str:
        """Return a lap time, and how it compares with the reference lap once that is known."""
        if self.reference is None:
            return lap_time(lap_s)
        gap_s = lap_s - self.reference.time_s
        way = "slower" if gap_s >= 0 else "quicker"
        return f"{lap_time(lap_s)}, which is {abs(gap_s):.2f} s {way} than the ideal lap"
