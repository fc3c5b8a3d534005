import numpy as np
import pytest
import shapely
from guiding import PLAIN_ACE
from msgspec.structs import replace

from cornracer import api
from cornracer.app.features.replay.decisions import SNAPSHOT_EVERY, DecisionFinder
from cornracer.app.features.replay.playback import Playback
from cornracer.model.conditions import IDEAL, Conditions


def playback_of(name, laps=1, conditions=IDEAL):
    return Playback(api.load_autopilot(name), api.load_track("clover"), laps, conditions, 3)


@pytest.mark.parametrize("laser_offset", [0.0, 1.5])
def test_the_rays_end_on_the_walls_and_their_shares_make_the_resultant(laser_offset):
    rookie = api.load_autopilot("rookie")
    car = replace(rookie.vehicle, name="mine", laser_offset=laser_offset)
    playback = playback_of(replace(rookie, car="mine", vehicle=car))
    decision, autopilot = DecisionFinder(playback).at(12.3), playback.autopilot
    hits = complex(*decision.pose[:2]) + decision.hits * np.exp(1j * decision.pose[2])
    gaps = shapely.distance(
        playback.world.track.road.boundary, shapely.points(hits.real, hits.imag)
    )
    assert gaps[decision.ranges < autopilot.ray_range - 0.01].max() < 0.05
    weighted = np.multiply(autopilot.genes, decision.ranges)
    forward, left = weighted @ np.cos(decision.angles), weighted @ np.sin(decision.angles)
    along = weighted * np.cos(decision.angles - np.arctan2(left, forward))
    assert decision.shares == pytest.approx(along / np.hypot(forward, left))
    assert decision.command.speed == pytest.approx(forward * autopilot.vehicle.classic_gain, 1e-4)
    assert decision.command == decision.without_network


def test_any_moment_in_any_order_shows_the_command_that_was_recorded():
    playback = playback_of("ace", laps=4, conditions=Conditions(sensor_noise=0.1))
    finder, last = DecisionFinder(playback), playback.recording.decisions - 1
    assert last > SNAPSHOT_EVERY
    for number in (last, 0, SNAPSHOT_EVERY, 700, SNAPSHOT_EVERY - 1):
        recorded = playback.rows[["steer_command", "speed_command"]][number + 1].item()
        assert finder.at(playback.times[number]).command == recorded


def test_a_net_s_command_is_told_apart_from_its_resultant_s():
    playback = playback_of(PLAIN_ACE)
    decision, car = DecisionFinder(playback).at(12.3), playback.world.car
    asked = np.clip(decision.resultant.real * car.classic_gain, car.min_speed, car.top_speed)
    assert decision.without_network.speed == pytest.approx(asked, 1e-4)
    assert abs(decision.command.speed - asked) > 0.1


def test_pausing_shows_the_rays_beside_the_car_and_a_button_hides_them(window):
    window.press("2")
    window.settle()
    screen = window.screen
    assert not screen.shows_rays
    window.click("Play or pause")
    assert screen.shows_rays
    for time_s in np.linspace(0, screen.playback.duration_s, 12):
        screen.seek(time_s)
        window.frames()
        assert not screen.decision_view.box.collidepoint(
            screen.camera.to_pixel(screen.chased_pose())
        )
    window.click("Pause, and show the rays")
    assert not screen.shows_rays
