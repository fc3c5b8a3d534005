"""What the environment's numbers mean, against replays, shapely and sums by hand."""

import os
import subprocess
import sys
from dataclasses import replace

import gymnasium
import numpy as np
import pytest
import shapely
from shapes import field, figure_eight

from cornracer import api
from cornracer.challenges.race import race
from cornracer.env import AutopilotPolicy, PolicyDriver
from cornracer.sim.packing import pack_controller
from cornracer.sim.simulator import Simulator
from cornracer.sim.step import scan

ID = "cornracer.env:CornRacer-v0"
NOISY = api.Conditions(sensor_noise=0.3, control_error="random")


def drive(env, policy, seed=0):
    """Return the (observation, reward, terminated, truncated, info) of each step of an episode."""
    steps = [env.step(policy(env.reset(seed=seed)[0]))]
    while not any(steps[-1][2:4]):
        steps.append(env.step(policy(steps[-1][0])))
    return steps


def small():
    return api.generate_track(4, "f1tenth")


def sprint():
    return api.track_from_line([(0, 0), (200, 9), (300, 150), (200, 300)])


@pytest.mark.parametrize(
    ("autopilot", "track", "conditions", "arguments"),
    [
        ("rookie", "clover", api.Conditions(), {}),
        ("ace", "grand-prix", api.Conditions(), {"rays": 200, "full_lock": True}),
        ("ace", "oval", NOISY, {"min_speed": -10}),
        ("rookie", "oval", api.Conditions(control_error="adversarial", traffic=1), {}),
        ("ace", sprint, api.Conditions(), {}),
        ("ace-f1tenth", small, api.Conditions(sensor_noise=0.02), {"rays": 3}),
    ],
)
def test_an_autopilot_drives_its_replay_exactly(autopilot, track, conditions, arguments):
    track = track() if callable(track) else track
    replay = api.replay(autopilot, track, 2, conditions=conditions, seed=5)
    limit = {"laps": 2, "max_episode_steps": -1}
    env = gymnasium.make(ID, track=track, conditions=conditions, **limit, **arguments)
    infos = [step[-1] for step in drive(env, AutopilotPolicy(env, autopilot), seed=5)]
    assert list({info["laps"]: info["lap_s"] for info in infos}.values())[1:] == replay.lap_s
    assert replay.lap_s or conditions.traffic
    assert infos[-1]["best_lap_s"] == min(replay.lap_s, default=0)
    assert (infos[-1]["crashed"], infos[-1]["finished"]) == (replay.crashed, not replay.crashed)
    columns = {"time_s": "t", "distance_m": "distance"}
    for name in ("x", "y", "heading", "speed", "steer", "slip", "time_s", "distance_m"):
        expected = replay.telemetry[columns.get(name, name)][1:]
        assert np.array_equal([info[name] for info in infos], expected), name


def test_an_autopilot_drives_every_car_of_a_vector_on_its_own_track():
    tracks = ["oval", "clover", "hairpins"]
    envs = gymnasium.make_vec(ID, 10, track=tracks, laps=1)
    policy, laps = AutopilotPolicy(envs, "ace"), {}
    envs.reset(seed=0)
    while len(laps) < 10:
        info = envs.step(policy())[-1]
        laps |= {
            car: (info["track"][car], info["lap_s"][car]) for car in np.flatnonzero(info["laps"])
        }
    assert set(laps.values()) == {(i, *api.replay("ace", t).lap_s) for i, t in enumerate(tracks)}


def test_an_autopilot_for_another_car_is_refused():
    with pytest.raises(api.CornRacerError, match="f1tenth car"):
        AutopilotPolicy(gymnasium.make(ID), "ace-f1tenth")


def test_the_observation_and_the_action_are_scaled_as_the_manual_says():
    env = gymnasium.make(ID, track=field(100.0), rays=4, max_speed=20.0, full_lock=True)
    env.reset()
    for _ in range(40):
        observation, _, _, _, info = env.step([0.05, -0.5])
    road, place = env.unwrapped.task.tracks[0].road, np.array([info["x"], info["y"]])
    angles = info["heading"] + np.array([-2, -1, 0, 1]) * np.pi / 2
    rays = [shapely.LineString([place, place + 200 * np.r_[np.cos(a), np.sin(a)]]) for a in angles]
    metres = shapely.length(shapely.intersection(rays, road))
    expected = [*(metres - 16) / (metres + 16), info["speed"] / 100, 0.05, -0.5]
    assert observation == pytest.approx(expected, abs=1e-5)
    assert (info["steer"], info["speed"]) == pytest.approx((0.05 * 0.6, 5.0), rel=0.01)


def test_full_steering_is_a_little_past_the_grip():
    env = gymnasium.make(ID, track=field(900.0))
    env.reset()
    for _ in range(150):
        info = env.step([0, -0.4])[-1]
    steer = env.step([1, -0.4])[-1]["steer"]
    assert steer == pytest.approx(2.6 * 1.2 * 9.81 / info["speed"] ** 2 + 0.04, rel=1e-4)


@pytest.mark.parametrize("rays", [49, 1080, 2160, np.random.default_rng(0).uniform(-6, 6, 99)])
def test_a_wide_scan_has_every_bit_of_the_plain_lasers(rays):
    """The posts give cells hundreds of walls, and random driving takes cars right up to some."""
    places = np.mgrid[-90:91:18, -90:91:18].reshape(2, -1).T + 7.0
    posts = field(110.0, [shapely.box(x, y, x + 0.05, y + 3).exterior for x, y in places])
    tracks = [posts, figure_eight(), api.load_track("hairpins")]
    envs = gymnasium.make_vec(ID, 8, track=tracks, rays=rays, random_starts=True)
    task, draw = envs.unwrapped.task, np.random.default_rng(1)
    envs.reset(seed=0)
    for _ in range(120):
        observations, *_, info = envs.step(draw.uniform(-1, 1, (8, 2)))
        for car, track in enumerate(info["track"]):
            metres = plain_scan(envs.unwrapped, task.worlds[track], car)
            assert np.array_equal(observations[car, :-3], (metres - 16) / (metres + 16))


def plain_scan(envs, world, car):
    plain, controller = Simulator(world), pack_controller(envs.task.interface.laser)
    for name in ("x", "y", "cos", "sin"):
        plain.cars.batches[name] = envs.episodes.cars.batches[name][0, car]
    metres = np.empty(2160, np.float32)
    scan(world.walls, plain.rules, controller, plain.cars, metres)
    return metres[: controller.rays]


def test_the_reward_is_the_weighted_sum_of_its_terms():
    weights = {"progress": 2.0, "crash": -7.0, "stall": -5.0, "time": -3.0, "steering": -11.0}
    env, turns = gymnasium.make(ID, reward=weights, full_lock=True), iter([0.1, -0.1] + [0] * 999)
    steps = drive(env, lambda _: [next(turns), 1])
    terms = {name: [step[-1]["reward_terms"][name] for step in steps] for name in weights}
    assert [step[1] for step in steps] == pytest.approx(
        [*weights.values()] @ np.array([*terms.values()])
    )
    assert terms["crash"] == [0] * (len(steps) - 1) + [1] and not any(terms["stall"])
    assert terms["steering"][:4] == pytest.approx([0.06, 0.12, 0.06, 0])
    assert set(terms["time"]) == {0.05}
    assert sum(terms["progress"]) == pytest.approx(steps[-1][-1]["distance_m"])


def test_a_car_that_stands_still_is_retired_unless_told_otherwise():
    _, reward, terminated, _, info = drive(gymnasium.make(ID), lambda _: [0, -1])[-1]
    assert (reward, terminated, info["stalled"], info["crashed"]) == (-10, True, True, False)
    steps = drive(gymnasium.make(ID, retire=False), lambda _: [0, -1])
    assert (len(steps), *steps[-1][1:4]) == (3000, 0, False, True)


def test_circling_earns_nothing():
    oval = api.load_track("oval")
    env = gymnasium.make(
        ID, track=replace(oval, widths=oval.widths * 3), retire=False, full_lock=True
    )
    steps = drive(env, lambda _: [1, -0.9])
    earned = np.cumsum([step[-1]["reward_terms"]["progress"] for step in steps])
    turns = np.unwrap([step[-1]["heading"] for step in steps])[-1] / (2 * np.pi)
    assert turns > 20 and earned.max() < 10 and steps[-1][-1]["laps"] == 0


def test_reversing_over_the_line_earns_nothing():
    env = gymnasium.make(ID, min_speed=-5, max_speed=5, retire=False)
    env.reset()
    infos = [env.step([0, way])[-1] for _ in range(5) for way in [-1] * 40 + [1] * 60 + [-1] * 20]
    ahead = np.array([info["x"] for info in infos])  # the oval starts along the x axis
    earned = np.cumsum([info["reward_terms"]["progress"] for info in infos])
    assert np.count_nonzero(np.diff(ahead > 0)) >= 8 and infos[-1]["laps"] == 0
    assert earned == pytest.approx(np.maximum(ahead, 0), abs=0.05)


@pytest.mark.parametrize("tractors", [0, 6])
def test_random_starts_lie_all_round_and_clear_of_bales_and_tractors(tractors):
    oval = api.load_track("oval")
    with_bales = replace(oval, bales=oval.centre[oval.gates.points[3:-3:4]])
    track = replace(oval, widths=oval.widths * 0.45) if tractors else with_bales
    arguments = {"random_starts": True, "conditions": {"traffic": tractors}}
    envs = gymnasium.make_vec(ID, 500, track=track, **arguments)
    info = envs.reset(seed=0)[1]
    assert np.ptp(info["heading"]) > 5 and len(set(info["x"])) > 10 and not info["distance_m"].any()
    for _ in range(30):
        assert not envs.step(np.tile([0, -1], (500, 1)))[2].any()


def test_each_episode_draws_one_of_the_generated_tracks():
    env = gymnasium.make(ID, generated=3, car="f1tenth")
    env.reset(seed=0)
    firsts = {info["track"]: tuple(seen) for seen, info in (env.reset() for _ in range(30))}
    assert firsts.keys() == {0, 1, 2} and len(set(firsts.values())) == 3


POLICY = """
import numpy as np
from cornracer.env import PolicyDriver

def policy(seen):
    half = (len(seen) - 3) // 2
    return 3 * (seen[half + 1 : -3].mean() - seen[:half].mean()) + 0.1 * seen[-2], -0.7

class Driver(PolicyDriver):
    def __init__(self):
        super().__init__(policy, **{interface})
"""


@pytest.mark.parametrize(
    ("track", "interface"),
    [
        ("oval", {"rays": 21, "field_of_view": 3.0, "ray_range": 60.0}),
        (small, {"car": "f1tenth", "rays": 9, "field_of_view": 2.0, "min_speed": 0.5}),
    ],
)
def test_a_policy_races_the_lap_that_it_drives_in_the_environment(track, interface, tmp_path):
    track, source = api.load_track(track() if callable(track) else track), tmp_path / "mine.py"
    source.write_text(POLICY.format(interface=interface))
    exec(source.read_text(), mine := {})
    env = gymnasium.make(ID, track=track, laps=1, max_episode_steps=-1, **interface)
    info = drive(env, mine["policy"])[-1][-1]
    [[result]] = race([source], track).results
    assert info["finished"] and result.time_s == pytest.approx(info["lap_s"], abs=1e-3)


@pytest.mark.parametrize("interface", [{"rays": 2000}, {"rays": [0.001]}, {"ray_range": 300}])
def test_a_policy_whose_rays_a_race_lacks_is_refused(interface):
    with pytest.raises(api.CornRacerError, match=r"no beam|only 200 m"):
        PolicyDriver(lambda _: (0, 0), **interface).plan(np.ones(1080), -np.pi, np.pi / 540, 0)


def test_the_kernels_stay_within_their_arrays():
    script = f"""if True:
        import gymnasium
        from cornracer import api
        from cornracer.env import AutopilotPolicy
        tracks = ["hairpins", api.track_from_line([(0, 0), (90, 9), (150, 90)])]
        hard = api.Conditions(sensor_noise=1.0, control_error="adversarial", traffic=3)
        for rays in (1, 9, 1081):
            envs = gymnasium.make_vec(
                "{ID}", 11, track=tracks, rays=rays, random_starts=True, conditions=hard, workers=2
            )
            envs.reset(seed=0)
            policy = AutopilotPolicy(envs, "ace")
            for step in range(400):
                envs.step(policy() if step < 200 else envs.action_space.sample())
    """
    checked = {**os.environ, "NUMBA_BOUNDSCHECK": "1"}
    subprocess.run([sys.executable, "-c", script], env=checked, check=True)


def test_progress_has_every_bit_of_the_simulators_on_long_legs_and_off_the_line():
    oval = api.load_track("oval")
    wide = replace(oval, widths=oval.widths * 3)
    envs = gymnasium.make_vec(ID, 64, track=wide, retire=False, full_lock=True, min_speed=-10)
    world, draw = envs.unwrapped.task.worlds[0], np.random.default_rng(0)
    assert (world.course.gates["last_point"] - world.course.gates["first_point"]).max() > 16
    plain, same = Simulator(world, size=64), np.ones(64, bool)
    envs.reset(seed=0)
    for _ in range(500):
        _, _, terminated, _, info = envs.step(draw.uniform([-0.5, -1], [0.6, 0], (64, 2)))
        batches = envs.unwrapped.episodes.cars.batches
        plain.command(batches["steer_command"].ravel(), batches["speed_command"].ravel())
        plain.step()
        assert np.array_equal(info["distance_m"][same], plain.outcomes["distance_m"][same])
        same &= ~terminated
    assert plain.outcomes["distance_m"].max() > 100
