"""Drive: a person at the wheel, against the clock, their ghost and any autopilot."""

from collections.abc import Callable
from functools import partial

import numpy as np
import pygame
from pygame import Event, Rect, Surface

from cornracer.app.core import theme
from cornracer.app.core.host import Host
from cornracer.app.core.layout import Space
from cornracer.app.core.painter import Painter, lap_time
from cornracer.app.features.drive.session import DriveSession, Lap, TrackedCar
from cornracer.app.scene.overlays import (
    Minimap,
    draw_friend,
    draw_main_car,
    draw_tag,
    pose_at,
    pose_between,
)
from cornracer.app.scene.sprites import draw_cars
from cornracer.app.ui import controls
from cornracer.app.ui.conditions import describe_conditions
from cornracer.app.ui.dialogs import Option
from cornracer.app.ui.gauges import draw_board, draw_result, draw_speedometer
from cornracer.app.ui.modes import open_mode
from cornracer.app.ui.on_track import OnTrackScreen
from cornracer.app.ui.pickers import autopilot_picker, describe_ghost
from cornracer.app.ui.playback_controls import pause_button, sound_button
from cornracer.app.ui.toolbar import Toolbar
from cornracer.model.autopilot import Autopilot
from cornracer.model.car import Car
from cornracer.model.conditions import IDEAL, Conditions
from cornracer.sim.state import Status
from cornracer.store.friends import Ghost
from cornracer.store.laps import BestLap, best_time
from cornracer.track.line import Array
from cornracer.track.model import Track

SLIDING = 1.0  # tyre use above which the tyres leave marks
PAD_RESTART = 3  # the top face button


class DriveScreen(OnTrackScreen):
    """The screen on which a person drives laps."""

    def __init__(self, host: Host, session: DriveSession, friend: Ghost | None = None) -> None:
        super().__init__(host, session.world, session.conditions, session.seed)
        self.session, self.controls = session, controls.Controls(host)
        self.chasing = host.profile.preferences.chase
        self.bests = host.home.best_laps.load(self.track, self.world.car)
        self._ghosts = _paths_of(self.bests)
        self.friend, self._friend_paths = friend, _paths_of(friend.laps if friend else {})
        self.started = self.paused = False
        self._owed_s = 0.0  # since the last decision

    @classmethod
    def prepare(
        cls,
        host: Host,
        track: Track,
        car: Car | None = None,
        rival: Autopilot | None = None,
        conditions: Conditions = IDEAL,
        seed: int = 0,
        friend: Ghost | None = None,
    ) -> Callable[[], "DriveScreen"]:
        session = DriveSession(track, car or track.car, rival, conditions, seed)
        return partial(cls, host, session, friend)

    def window_title(self) -> str:
        return f"Drive {self.track.name}"

    def layout(self) -> None:
        subtitle = (
            describe_conditions(self.actual_conditions) or f"Drive the {self.world.car.title}"
        )
        bar, body = self.header(self.track.name, subtitle)
        self._lay_out_actions(bar)
        self.shortcuts |= {
            "space": self.restart,
            "return": self.restart,
            "2": partial(
                self.host.open,
                "replay",
                self.track,
                self.session.rival_pilot,
                car=self.world.car,
                instead=True,
            ),
            "3": partial(open_mode, self.host, "evolve", self.track, self.world.car, instead=True),
        }
        self.show_track(body.rect)
        corners = self.space(self.space(body.rect, pad=16).bottom(160))
        self._dial = corners.right(160)
        self._minimap = Minimap(self.ui, self.track, corners.left(220))

    def _lay_out_actions(self, bar: Space) -> None:
        tools, rival = Toolbar(self, bar), self.session.rival_pilot
        sound_button(tools, self.host.sounds)
        tools.add("", "camera", "f12", self.host.save_screenshot, "Save a screenshot")
        tools.gap()
        self.view_buttons(bar, "Follow the car")
        self.conditions_button(tools, partial(self._reopen, rival, friend=self.friend))
        tools.add("Rival", "trophy", "v", self._ask_rival, "Race an autopilot or a friend's ghost")
        pause_button(tools, lambda: self.paused, self._toggle_pause, "p")
        tools.add("Restart", "restart", "r", self.restart)

    def restart(self) -> None:
        """Put the cars back on the start line."""
        self.session.restart()
        self.started = self.paused = False
        self._owed_s = 0.0
        if self.chasing:
            self.camera.follow(self.chased_pose()[:2])

    def resume(self) -> None:
        self.controls = controls.Controls(self.host)  # a button may have been let go meanwhile

    def close(self) -> None:
        if self.chasing != self.host.profile.preferences.chase:
            self.host.profile.prefer(chase=self.chasing)

    def handle(self, event: Event) -> None:
        self.controls.handle(event)
        self.camera.handle(event, self.host.mouse, buttons=(pygame.BUTTON_MIDDLE,))
        over = self.session.me.status != Status.DRIVING
        pad = event.type == pygame.JOYBUTTONDOWN
        pressed = pad or event.type == pygame.MOUSEBUTTONDOWN
        if (pad and event.button == PAD_RESTART) or (over and pressed):
            self.restart()
        elif event.type == pygame.WINDOWFOCUSLOST and self.started and not over:
            self.paused = True
        elif event.type in (pygame.KEYDOWN, pygame.MOUSEBUTTONDOWN) and self.controls.pedal:
            self.paused = False

    def update(self, dt: float) -> None:
        self.started = self.started or self.controls.pedal != 0
        me, period = self.session.me, self.world.car.period
        if self.started and not self.paused:
            self._owed_s += dt
            while self._owed_s >= period and me.status == Status.DRIVING:
                self._owed_s -= period
                self._decide()
        if me.status == Status.DRIVING and not self.paused:
            slide = min(max(me.simulator["tyre_use"][0] - SLIDING, 0), 1)
            self.host.sounds.engine(
                abs(self._speed) / self.world.car.top_speed, max(self.controls.pedal, 0), slide
            )
        self.chase(self._speed, dt)

    def _decide(self) -> None:
        me = self.session.me
        self.controls.drive(me.simulator, self.camera)
        lap = self.session.step()
        if me.simulator["tyre_use"][0] > SLIDING:
            self._leave_rubber(me)
        if me.status == Status.CRASHED:
            self.host.sounds.crash()
        if lap:
            self._count(lap)

    def _leave_rubber(self, me: TrackedCar) -> None:
        car = self.world.car
        for side in (-0.4, 0.4):
            wheel = complex(-car.rear_axle, side * car.width)
            start, end = (
                complex(x, y) + wheel * np.exp(1j * heading)
                for x, y, heading in (me.before, me.pose)
            )
            self.view.skid((start.real, start.imag), (end.real, end.imag), car.width / 7)

    def _count(self, lap: Lap) -> None:
        seconds, best, held = lap.record.lap_s, best_time(self.bests), self.bests.get(lap.flying)
        record = best is None or seconds < best
        self.host.sounds.chime(record)
        if record:
            self.host.toast(f"A new personal best: {self.against_ideal(seconds)}")
        if self.friend:
            self.host.toast(_against(self.friend, lap))
        if held is None or seconds < held.lap_s:
            self.bests[lap.flying] = lap.record
            self._ghosts[lap.flying] = np.array(lap.record.ghost)
            self.host.home.best_laps.save(self.track, self.world.car, *lap)

    @property
    def _speed(self) -> float:
        me = self.session.me
        return float(me.simulator["speed"][0]) if me.status == Status.DRIVING else 0.0

    @property
    def _share(self) -> float:
        """How far the picture is from the last decision but one to the last."""
        return min(self._owed_s / self.world.car.period, 1.0)

    @property
    def _shown_s(self) -> float:
        return max(self.session.time_s - (1 - self._share) * self.world.car.period, 0.0)

    def _pose_of(self, car: TrackedCar) -> Array:
        return pose_between(car.before, car.pose, self._share)

    def chased_pose(self) -> Array:
        return self._pose_of(self.session.me)

    def ghost_pose(self) -> Array | None:
        """Return the x, y and heading of the personal best's ghost car, if there is one."""
        return self._pose_on(self._ghosts.get(bool(self.session.lap_times)))

    def friend_pose(self) -> Array | None:
        """Return the x, y and heading of the friend's ghost car, if there is one."""
        paths = self._friend_paths
        return self._pose_on(paths.get(bool(self.session.lap_times), paths.get(False)))

    def _pose_on(self, ghost: Array | None) -> Array | None:
        if ghost is None or self.session.me.status == Status.FINISHED:
            return None
        return pose_at(ghost[:, 0], ghost[:, 1:], self._shown_s - self.session.lap_began_s)

    def draw(self, surface: Surface) -> None:
        self.draw_track(surface, self._shown_s)
        session, car = self.session, self.world.car
        if (ghost := self.ghost_pose()) is not None:
            draw_cars(surface, self.camera, ghost, car, theme.WHITE, alpha=110)
        if self.friend and (ghost := self.friend_pose()) is not None:
            draw_friend(self.ui, self.camera, ghost, self.friend.car, self.friend.driver)
        if session.rival and session.rival_pilot:
            pose = self._pose_of(session.rival)
            draw_cars(surface, self.camera, pose, car, theme.SKY)
            draw_tag(self.ui, self.camera, pose, session.rival_pilot.name, theme.SKY)
        draw_main_car(self.ui, self.camera, self.chased_pose(), car)

    def draw_hud(self, ui: Painter) -> None:
        session, box = self.session, self.camera.viewport
        if self.chasing:
            rivals = [(session.rival.pose, theme.SKY)] if session.rival else []
            if (ghost := self.friend_pose()) is not None:
                rivals.append((ghost, theme.FRIEND))
            self._minimap.draw(ui, [*rivals, (self.chased_pose(), theme.GOLD)])
        draw_speedometer(ui, self._dial, self._speed, self.world.car.top_speed)
        self._draw_times(ui, box)
        again = "Press R or click to go again"
        if session.me.status == Status.CRASHED:
            draw_result(ui, box, "Crashed", again, theme.RED)
        elif session.me.status == Status.FINISHED:
            draw_result(ui, box, lap_time(session.lap_times[-1]), again, theme.GOLD)
        elif self.paused:
            draw_result(ui, box, "Paused", "Press P, or just drive on", theme.TEXT)
        elif not self.started:
            ui.pill(controls.HELP, (box.centerx, box.bottom - ui.px(34)))

    def _draw_times(self, ui: Painter, box: Rect) -> None:
        session, finished = self.session, self.session.me.status == Status.FINISHED
        last = session.lap_times[-1] if session.lap_times else None
        rows = [
            ("Last lap", lap_time(last), theme.TEXT),
            ("Your best", lap_time(best_time(self.bests)), theme.GOLD),
        ]
        if self.friend:
            to_beat = _lap_to_beat(self.friend, bool(session.lap_times))
            rows.append((self.friend.driver, lap_time(to_beat), theme.FRIEND))
        if self.reference:
            rows.append(("Ideal lap", lap_time(self.reference.time_s), theme.MUTED))
        if (
            self.started
            and session.rival
            and session.rival_pilot
            and (gap := session.gap_s) is not None
        ):
            out = session.rival.status in (Status.CRASHED, Status.STALLED)
            words = "is out" if out else f"{abs(gap):.2f} s {'ahead' if gap >= 0 else 'behind'}"
            rows.append((session.rival_pilot.name, words, theme.SKY))
        caption = f"Lap {len(session.lap_times) + 1}" if self.track.closed else "Sprint"
        clock = last if finished else max(self._shown_s - session.lap_began_s, 0)
        draw_board(ui, (box.x + ui.px(16), box.y + ui.px(16)), caption, lap_time(clock), rows)

    def _toggle_pause(self) -> None:
        self.paused = not self.paused

    def _reopen(
        self, rival: Autopilot | None, conditions: Conditions, friend: Ghost | None
    ) -> None:
        car = self.world.car
        self.host.open("drive", self.track, car, rival, conditions, self.seed, friend, instead=True)

    def _ask_rival(self) -> None:
        race = partial(self._reopen, conditions=self.conditions, friend=self.friend)
        alone = Option(
            "Nobody", partial(race, None, friend=None), "Just you and your ghost", "person"
        )
        car = self.world.car
        friends = [
            Option(ghost.driver, partial(race, None, friend=ghost), describe_ghost(ghost), "person")
            for ghost in self.host.home.friends.rivals_on(self.track, saved=()).ghosts
        ]
        self.host.push(autopilot_picker(self.host, race, "Choose a rival", car, [alone, *friends]))


def _paths_of(laps: dict[bool, BestLap]) -> dict[bool, Array]:
    return {flying: np.array(lap.ghost) for flying, lap in laps.items()}


def _lap_to_beat(friend: Ghost, flying: bool) -> float:
    """Return a friend's time in seconds for a lap of this kind, or else for their only lap."""
    return friend.laps.get(flying, friend.standing).lap_s


def _against(friend: Ghost, lap: Lap) -> str:
    """Return a sentence on who won a lap."""
    lead_s = _lap_to_beat(friend, lap.flying) - lap.record.lap_s
    if abs(lead_s) < 0.005:
        return f"A dead heat with {friend.driver}!"
    if lead_s > 0:
        return f"You beat {friend.driver} by {lead_s:.2f} s!"
    return f"{friend.driver} was {-lead_s:.2f} s quicker on that lap."
