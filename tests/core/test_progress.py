from dataclasses import replace

import numpy as np
import pytest
import shapely
from shapes import figure_eight, finger, follow, ring

from cornracer.model.autopilot import blank_autopilot
from cornracer.model.car import ROAD
from cornracer.sim.recording import record
from cornracer.sim.rules import pack_rules
from cornracer.sim.simulator import Simulator
from cornracer.sim.state import Status
from cornracer.sim.world import World
from cornracer.track.stroke import track_from_line


def drive(track, points):
    """With the rules of evolution, under which a lost car is retired."""
    world = World(track)
    return follow(Simulator(world, rules=pack_rules(world)), points)


def once_round(track):
    return np.r_[track.centre[2:], track.centre[:5]]


@pytest.mark.parametrize("make", [ring, figure_eight, lambda: finger(40), lambda: finger(10)])
@pytest.mark.parametrize("backwards", [False, True])
def test_following_the_drawn_line_is_a_lap_of_its_length(make, backwards):
    track = make().reversed() if backwards else make()
    outcome = drive(track, once_round(track))
    assert (outcome["laps"], outcome["status"]) == (1, Status.DRIVING)
    assert track.length_m <= outcome["distance_m"] < track.length_m + 12


def test_a_lap_takes_its_length_over_the_speed():
    outcome = drive(ring(), once_round(ring()))
    assert outcome["first_lap_s"] == pytest.approx(2 * np.pi * 80 / 8 + 8 / (2 * 9.42), abs=0.5)


def test_the_cut_where_lanes_overlap_counts():
    track = finger(10)
    line = once_round(track)
    in_finger = (abs(line[:, 0] - 95) < 12) & (line[:, 1] < -2) & (line[:, 1] > -120)
    assert drive(track, line[~in_finger])["laps"] == 1


@pytest.mark.parametrize("side", [-12, 12])
def test_either_side_of_an_island_counts(side):
    track = ring(width=40)
    island = shapely.LineString(track.centre[20:35]).buffer(5)
    track = replace(track, outline=track.tarmac.difference(island))
    line = once_round(track)
    line[10:42] *= 1 + side / 80
    assert drive(track, line)["laps"] == 1


def test_skipping_a_lobe_of_a_figure_eight_earns_no_lap():
    track = figure_eight()
    lobe = track.centre[track.centre[:, 0] > 6]
    outcome = follow(Simulator(World(track)), np.tile(lobe, (3, 1)), speed=5.0)
    assert (outcome["laps"], outcome["status"]) == (0, Status.DRIVING)
    assert outcome["distance_m"] < 0.3 * track.length_m


@pytest.mark.parametrize("backwards", [False, True])
@pytest.mark.parametrize("short", [0, 6, 12])
def test_a_sprint_drawn_as_a_six_must_go_round_its_lobe(short, backwards):
    turn = np.linspace(0, 2 * np.pi, 200)
    lobe = (80 - short * turn / turn[-1])[:, None] * np.c_[np.cos(turn), np.sin(turn)]
    track = track_from_line(np.r_[[(80, -200)], lobe], closed=False)
    track = track.reversed() if backwards else track
    beyond = track.centre[-1] + 3 * (track.centre[-1] - track.centre[-2])
    outcome = drive(track, [*track.centre[2:], beyond])
    assert outcome["first_lap_s"] == pytest.approx(track.length_m / 8, rel=0.03)
    assert np.diff(track.along[track.gates.points]).max() < 0.2 * track.length_m


def test_no_gate_stands_at_the_very_tip_of_a_spur():
    for tip in np.arange(150, 250, 0.5):
        track = track_from_line([(0, 0), (tip, tip / 4), (40, 10), (40, 200)], closed=False)
        steps = np.diff(track.centre, axis=0)
        at = track.gates.points[:-1]
        assert ((steps[at - 1] * steps[at]).sum(axis=1) > 0).all()


def test_shuttling_over_the_line_earns_nothing():
    simulator = Simulator(World(ring()))
    for speed in [-3, 3, 3, -3] * 3:
        simulator.command(0, speed)
        simulator.step(40)
        assert simulator.outcomes["distance_m"][0] < 10
    assert simulator.outcomes["laps"][0] == 0


def test_the_wrong_way_round_earns_nothing():
    track = ring(width=30)
    turn = [(88, 10), (80, 18), (72, 10), (74, -5)]
    outcome = follow(
        Simulator(World(track)), [*turn, *track.centre[-3::-1], *track.centre[-1:-9:-1]], 5.0
    )
    assert (outcome["laps"], outcome["status"]) == (0, Status.DRIVING)


@pytest.mark.parametrize(("steer", "speed", "seconds"), [(0.0, 0.0, 2), (0.6, 5.0, 45)])
def test_a_parked_or_circling_car_is_retired(steer, speed, seconds):
    world = World(ring(width=30))
    simulator = Simulator(world, rules=pack_rules(world))
    simulator.command(steer, speed)
    simulator.step(20 * seconds)
    assert simulator.outcomes["status"][0] == Status.STALLED
    assert simulator.outcomes["distance_m"][0] < 10


def test_a_sprint_ends_at_its_finish_however_many_laps_are_asked():
    track = track_from_line([(0, 0), (200, 0)])
    recording = record(blank_autopilot("classic", ROAD), track, laps=3)
    assert recording.lap_s == [pytest.approx(200 / 4, abs=0.5)]  # at walking pace
    assert recording.distance_m == pytest.approx(200)
