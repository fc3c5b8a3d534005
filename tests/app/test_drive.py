import math
from types import SimpleNamespace

import numpy as np
import pygame
import pytest
from harness import Window

from cornracer.app.core.profile import Profile
from cornracer.app.core.sound import RATE, Sounds
from cornracer.app.features.drive.session import DriveSession
from cornracer.app.ui.controls import Controls
from cornracer.model.car import CARS, ROAD
from cornracer.model.conditions import Conditions
from cornracer.sim.simulator import Simulator
from cornracer.sim.state import Status
from cornracer.sim.world import World
from cornracer.store.home import Home
from cornracer.track.reference import reference_lap
from cornracer.track.stroke import track_from_line
from cornracer.traffic.flow import tractor_poses

STRAIGHT = track_from_line([(0, 0), (150, 0)], "straight")
APRON = track_from_line([(0, 0), (1600, 0)], "apron", width=400)


def drive(window, track, **options):
    window.app.open("drive", track, **options)
    window.settle()
    return window.screen


def wait(window, seconds):
    window.frames(round(seconds / 0.1), dt=0.1)


def finish(window, screen):
    window.hold("up")
    window.until(lambda: screen.session.me.status == Status.FINISHED, dt=0.1)
    window.release("up")


class Pad:
    def __init__(self, *axes):
        self.get_axis, self.get_numaxes = axes.__getitem__, axes.__len__
        self.get_numbuttons = lambda: 0


def test_the_clock_waits_for_the_throttle(window):
    screen = drive(window, STRAIGHT)
    wait(window, 1)
    assert screen.session.time_s == 0
    window.hold("w")
    wait(window, 1)
    assert screen.session.me.simulator["speed"][0] == pytest.approx(ROAD.drive, rel=0.06)


def test_the_brake_stops_the_car_and_then_reverses_it(window):
    screen = drive(window, APRON)
    window.hold("down")
    wait(window, 2)
    assert screen.session.me.pose[0] < -5


@pytest.mark.parametrize(("key", "side"), [("left", 1), ("d", -1)])
def test_a_key_steers_to_its_side(window, key, side):
    screen = drive(window, APRON)
    window.hold("up")
    window.hold(key)
    wait(window, 1.5)
    assert screen.session.me.pose[1] * side > 1


def test_the_car_steers_towards_the_pointer_while_the_button_is_held(window):
    screen = drive(window, APRON)
    window.send(pygame.MOUSEBUTTONDOWN, pos=(512, 90), button=1)
    wait(window, 4)
    assert screen.session.me.pose[2] == pytest.approx(math.pi / 2, abs=0.3)


def test_a_gamepad_drives_with_its_stick_and_trigger(window):
    screen = drive(window, APRON)
    window.app.gamepads[0] = Pad(1, 0, -1, 0, 0, 1)
    wait(window, 1.5)
    assert screen.session.me.pose[1] < -1


@pytest.mark.parametrize("pedal", [pygame.K_UP, pygame.K_DOWN, None])
@pytest.mark.parametrize(
    ("car", "scale"), [("road", 1), ("f1tenth", 0.13), ("formula-student", 0.4)]
)
@pytest.mark.parametrize("latency", [0.0, 0.2])
@pytest.mark.parametrize("speed", [30, 55])
def test_no_way_of_holding_the_keys_spins_the_car(speed, latency, car, scale, pedal):
    late = CARS[car].changed(latency=latency)
    app = SimpleNamespace(held=set(), gamepads={})
    simulator, controls = Simulator(World(APRON.scaled(scale), late)), Controls(app)
    while simulator["speed"][0] < speed * scale:
        simulator.command(0, 100)
        simulator.step()
    slips = []
    for keys in ({pedal, pygame.K_LEFT}, {pedal, pygame.K_RIGHT}, set()):
        app.held = keys
        for _ in range(24):
            controls.drive(simulator, None)
            simulator.step()
            slips.append(
                abs(simulator["slip"][0]) * (simulator["speed"][0] > CARS[car].creep_speed)
            )
    assert simulator.driving[0]
    assert max(slips) < 0.3
    assert slips[-1] < 0.05


def test_a_crash_ends_the_run_and_r_starts_again(window):
    screen = drive(window, STRAIGHT)
    window.hold("down")
    window.until(lambda: screen.session.me.status == Status.CRASHED, dt=0.1)
    window.release("down")
    window.press("r")
    assert screen.session.me.status == Status.DRIVING
    assert screen.session.me.pose == pytest.approx(STRAIGHT.start, abs=1e-4)


def test_a_personal_best_and_its_ghost_outlive_the_window(window, home):
    screen = drive(window, STRAIGHT)
    finish(window, screen)
    lap_s = screen.session.lap_times[0]
    assert lap_s == pytest.approx(math.sqrt(2 * 150 / ROAD.drive), rel=0.1)
    slower_s = lap_s - reference_lap(STRAIGHT).time_s
    assert f"which is {slower_s:.2f} s slower than the ideal lap" in window.messages[-1]
    again = Window(home)
    screen = drive(again, STRAIGHT)
    again.hold("up")
    wait(again, 2)
    assert screen.ghost_pose() == pytest.approx(screen.chased_pose(), abs=0.01)
    again.release("up")
    wait(again, 1)
    finish(again, screen)
    assert screen.session.lap_times[0] > lap_s
    assert again.app.home.best_laps.load(STRAIGHT, ROAD)[False].lap_s == lap_s
    again.close()


def test_each_lap_of_a_loop_gets_its_own_time_and_ghost():
    turn = np.linspace(0, math.tau, 200)
    ring = track_from_line(50 * np.column_stack([np.cos(turn), np.sin(turn)]))
    session, laps = DriveSession(ring, ROAD, None, Conditions(), 0), []
    while len(laps) < 2 and session.me.status == Status.DRIVING:
        session.me.simulator.command(ROAD.wheelbase / 49, 10)
        laps += filter(None, [session.step()])
    standing, flying = laps
    assert (standing.flying, flying.flying) == (False, True)
    assert flying.record.lap_s == pytest.approx(math.tau * 50 / 10, rel=0.05)
    assert standing.record.lap_s > flying.record.lap_s
    assert flying.record.ghost[0][0] <= 0 < flying.record.lap_s <= flying.record.ghost[-1][0]


def test_the_gap_to_a_rival_is_how_long_ago_it_was_here(window, home):
    screen = drive(window, home.tracks.load("oval"), rival=home.autopilots.load("rookie"))
    window.press("up")
    wait(window, 3)
    assert screen.session.gap_s == pytest.approx(3, abs=0.3)


def test_tractors_are_drawn_where_they_are(window, home):
    screen = drive(window, home.tracks.load("oval"), conditions=Conditions(traffic=3))
    screen.camera.follow(
        tractor_poses(screen.world.track, screen.world.car, screen.conditions, 0, 0.0)[0, :2]
    )
    screen.chasing = False
    window.frames()
    box = pygame.Rect(0, 0, 40, 40).move_to(center=screen.camera.viewport.center)
    pixels = pygame.surfarray.array3d(window.app.ui.surface.subsurface(box)).astype(int)
    assert (pixels[..., 0] - pixels[..., 1] > 90).sum() > 10


def test_the_engine_note_rises_with_the_revs_and_never_clicks():
    sounds = Sounds(Profile(Home()))
    waves = [
        np.concatenate([sounds.engine_wave(share, 1, 0) for _ in range(8)]) for share in (0, 0.18)
    ]
    low, high = (abs(np.fft.rfft(wave)).argmax() * RATE / len(wave) for wave in waves)
    assert high > 2.5 * low
    assert abs(np.diff(np.concatenate(waves))).max() < 0.05


def test_no_sound_device_is_no_error(window, monkeypatch):
    pygame.mixer.quit()
    monkeypatch.setenv("SDL_AUDIODRIVER", "none-such")
    screen = drive(window, STRAIGHT)
    finish(window, screen)
    assert pygame.mixer.get_init() is None
    assert len(screen.session.lap_times) == 1


def test_a_restart_repeats_the_rivals_drive_exactly(home):
    noisy = Conditions(sensor_noise=0.5, control_error="random", traffic=3)
    session = DriveSession(home.tracks.load("oval"), ROAD, home.autopilots.load("rookie"), noisy, 2)
    trails = []
    for _ in range(2):
        session.me.simulator.command(0.01, 5)
        for _ in range(100):
            session.step()
        trails.append((session.me.trail, session.rival.trail, session.gap_s))
        session.restart()
    assert trails[0] == trails[1] and trails[0][1][-1].distance_m > 20
    assert (session.time_s, session.rival.furthest) == (0, [0])
