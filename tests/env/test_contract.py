"""Gymnasium's contract: its checker, its wrappers, and its own vector environment as the answer."""

import copy
import pickle
import subprocess
import sys
import warnings

import gymnasium
import numpy as np
import pytest
from gymnasium.error import ResetNeeded
from gymnasium.utils.env_checker import check_env, data_equivalence
from gymnasium.vector import AutoresetMode

from cornracer.api import Conditions, CornRacerError

ID = "cornracer.env:CornRacer-v0"
HARD = {
    "track": ["oval", "clover"],
    "random_starts": True,
    "conditions": Conditions(sensor_noise=0.5, control_error="random", traffic=2),
    "reward": {"time": -0.3, "steering": -2.0},
    "max_episode_steps": 45,
}


def random_actions(steps, *shape):
    return np.random.default_rng(0).uniform(-1.2, 1.2, (steps, *shape, 2)).astype(np.float32)


def assert_same_infos(ours, theirs):
    assert ours.keys() == theirs.keys()
    for key in [key for key in ours if not key.startswith("_")]:
        mask = ours[f"_{key}"]
        assert np.array_equal(mask, theirs[f"_{key}"])
        if isinstance(ours[key], dict):
            assert_same_infos(ours[key], theirs[key])
        else:
            assert np.array_equal(np.stack(ours[key][mask]), np.stack(theirs[key][mask])), key


@pytest.mark.parametrize("arguments", [{}, HARD, {"rays": 1}, {"rays": 2160, "car": "f1tenth"}])
def test_gymnasiums_checker_finds_nothing(arguments):
    env = gymnasium.make(ID, **arguments).unwrapped
    with warnings.catch_warnings(action="error"):
        check_env(env, skip_render_check=bool(arguments))


@pytest.mark.parametrize(("rays", "workers"), [(20, 1), (100, 2)])
@pytest.mark.parametrize("mode", AutoresetMode)
def test_each_car_equals_a_single_environment_with_its_seed(mode, rays, workers):
    ours = gymnasium.make_vec(ID, 11, autoreset_mode=mode, workers=workers, rays=rays, **HARD)
    theirs = gymnasium.make_vec(ID, 11, "sync", {"autoreset_mode": mode}, rays=rays, **HARD)
    assert ours.metadata["autoreset_mode"] is mode
    assert np.array_equal(ours.reset(seed=7)[0], theirs.reset(seed=7)[0])
    endings, tracks = np.zeros(2, int), set()
    for actions in random_actions(200, 11):
        *mine, infos = ours.step(actions)
        *expected, their_infos = theirs.step(actions)
        assert data_equivalence(mine, expected, exact=True)
        assert_same_infos(infos, their_infos)
        assert mine[0] in ours.observation_space
        endings += mine[2].sum(), mine[3].sum()
        tracks |= set(infos["track"])
        if mode is AutoresetMode.DISABLED and (ended := mine[2] | mine[3]).any():
            after = [envs.reset(options={"reset_mask": ended}) for envs in (ours, theirs)]
            assert np.array_equal(after[0][0], after[1][0])
            assert_same_infos(after[0][1], after[1][1])
    assert endings.min() >= 5 and tracks == {0, 1}
    seeds = [None, 3] * 5 + [2**70]
    assert np.array_equal(ours.reset(seed=seeds)[0], theirs.reset(seed=seeds)[0])
    ours.close()


def test_without_a_seed_every_car_and_every_environment_differs():
    noisy = {"conditions": {"sensor_noise": 1.0}}
    firsts = [gymnasium.make(ID, **noisy).reset()[0] for _ in range(2)]
    firsts += [*gymnasium.make_vec(ID, 2, **noisy).reset()[0]]
    assert len(np.unique(firsts, axis=0)) == 4


@pytest.mark.parametrize("mode", ["NextStep", "SameStep"])
def test_later_steps_leave_earlier_results_and_the_actions_alone(mode):
    envs, actions = gymnasium.make_vec(ID, 9, autoreset_mode=mode, **HARD), random_actions(60, 9)
    kept = [envs.reset(seed=0)]
    copies = [copy.deepcopy(kept[0])]
    for action in actions:
        kept.append(envs.step(action))
        copies.append(copy.deepcopy(kept[-1]))
    assert all(data_equivalence(a, b, exact=True) for a, b in zip(kept, copies, strict=True))
    assert np.array_equal(actions, random_actions(60, 9))


@pytest.mark.parametrize(
    "duplicate", [copy.deepcopy, lambda envs: pickle.loads(pickle.dumps(envs))]
)
def test_a_copy_drives_on_by_itself(duplicate):
    envs, actions = gymnasium.make_vec(ID, 9, workers=2, **HARD), random_actions(60, 9)
    envs.reset(seed=0)
    envs.step(actions[0])
    twin = duplicate(envs)
    expected = [envs.step(action)[0] for action in actions]
    for scenario in envs.episodes.scenarios.items:  # a copy that read these would start elsewhere
        scenario.starts["x"] += 1
    assert np.array_equal([twin.step(action)[0] for action in actions], expected)


def test_the_usual_wrappers_work(tmp_path):
    from moviepy import VideoFileClip

    env = gymnasium.make(ID, render_mode="rgb_array", max_episode_steps=12)
    env = gymnasium.wrappers.RecordVideo(env, tmp_path / "videos", disable_logger=True)
    env = gymnasium.wrappers.NormalizeObservation(gymnasium.wrappers.RecordEpisodeStatistics(env))
    env.reset(seed=0)
    steps = [env.step(np.float32([0, 1])) for _ in range(12)]
    env.close()
    observation, _, terminated, truncated, info = steps[-1]
    assert truncated and not terminated and observation[-3] > 1  # the speed is above its mean
    assert info["episode"]["l"] == 12
    assert info["episode"]["r"] == pytest.approx(info["distance_m"] / 4.2)
    with VideoFileClip(next((tmp_path / "videos").glob("*.mp4"))) as video:
        assert (video.size, video.fps, video.n_frames) == ([720, 480], 20, 13)


def test_the_usual_vector_wrappers_work():
    wrappers = gymnasium.wrappers.vector
    envs = wrappers.RecordEpisodeStatistics(gymnasium.make_vec(ID, 3, max_episode_steps=5))
    envs = wrappers.DictInfoToList(wrappers.NormalizeObservation(envs))
    envs.reset(seed=0)
    infos = [envs.step(np.float32([[0, 1]] * 3))[-1] for _ in range(11)]
    for info in (infos[4][2], infos[10][0]):
        assert info["episode"]["l"] == 5
        assert info["episode"]["r"] == pytest.approx(info["distance_m"] / 4.2)


BAD_ACTIONS = {
    "must be finite": [[np.nan, 0], [0, np.inf]],
    "must have the shape": [[0.0], [0, 0, 0], [[0, 0]], [0, [1, 2]]],
    "real numbers": [["0", "1"], [None, 1], [1j, 0]],
}


@pytest.mark.parametrize(
    ("message", "bad"), [(message, bad) for message, all in BAD_ACTIONS.items() for bad in all]
)
def test_a_bad_action_is_refused_and_changes_nothing(message, bad):
    for make, good, wrong in (
        (lambda: gymnasium.make(ID, disable_env_checker=True), [0.1, 1], bad),
        (lambda: gymnasium.make_vec(ID, 3), [[0.1, 1]] * 3, [[0, 0], bad, [0, 0]]),
    ):
        env, untroubled = make(), make()
        env.reset(seed=0), untroubled.reset(seed=0)
        with pytest.raises(CornRacerError, match=message):
            env.step(wrong)
        assert data_equivalence(env.step(good), untroubled.step(good), exact=True)


def test_one_action_is_not_spread_over_all_cars_and_a_nan_names_its_car():
    envs = gymnasium.make_vec(ID, 2)
    envs.reset()
    with pytest.raises(CornRacerError, match=r"shape \(2, 2\)"):
        envs.step([0, 0])
    with pytest.raises(CornRacerError, match="car 1"):
        envs.step([[0, 0], [0, np.nan]])


def test_an_action_out_of_range_is_clipped():
    envs = gymnasium.make_vec(ID, 4)
    envs.reset(seed=0)
    for _ in range(10):
        observations = envs.step([[1e308, 7], [1, 1], [-2, -1e30], [-1, -1]])[0]
    assert np.array_equal(observations[::2], observations[1::2])
    assert not np.array_equal(observations[0], observations[2])


def test_a_step_needs_a_running_episode():
    single = gymnasium.make(ID).unwrapped
    vector = gymnasium.make_vec(ID, 1, autoreset_mode="Disabled")
    for env, action in ((single, [1, 1]), (vector, [[1, 1]])):
        with pytest.raises(ResetNeeded):
            env.step(action)
        env.reset()
        while not env.step(action)[2]:
            pass
        with pytest.raises(ResetNeeded):
            env.step(action)


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ({"rays": 0}, "rays"),
        ({"rays": 2161}, "rays"),
        ({"rays": [np.nan]}, "rays"),
        ({"rays": [0.0], "field_of_view": 1}, "not both"),
        ({"field_of_view": 180}, "field_of_view"),
        ({"max_speed": 101}, "max_speed"),
        ({"min_speed": np.nan}, "min_speed"),
        ({"track": []}, "track"),
        ({"track": "nowhere"}, "nowhere"),
        ({"car": "bus"}, "bus"),
        ({"laps": 0}, "laps"),
        ({"reward": {"speed": 1}}, "no reward term speed"),
        ({"reward": {"crash": np.nan}}, "reward"),
        ({"conditions": {"noise": 1}}, "no condition noise"),
        ({"conditions": {"control_error": "wild"}}, "conditions"),
        ({"ray": 5}, "no argument ray"),
        ({"render_mode": "ansi"}, "render_mode"),
        ({"autoreset_mode": "never"}, "autoreset_mode"),
        ({"workers": 0}, "workers"),
        ({"num_envs": 10**9}, "num_envs"),
    ],
)
def test_a_bad_argument_is_named(arguments, message):
    with pytest.raises(CornRacerError, match=message):
        gymnasium.make_vec(ID, **arguments)


def test_pygame_is_loaded_only_to_render():
    script = f"""if True:
        import sys, gymnasium
        env = gymnasium.make("{ID}", render_mode="rgb_array")
        env.reset(), env.step([0, 0])
        assert "pygame" not in sys.modules
        env.render()
        assert "pygame" in sys.modules and "cornracer.app.ui" not in sys.modules
    """
    done = subprocess.run([sys.executable, "-c", script], capture_output=True, text=True)
    assert (done.returncode, done.stdout) == (0, ""), done.stderr
