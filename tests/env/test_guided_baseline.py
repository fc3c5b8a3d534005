"""A guided net, which has a memory, as the environment's baseline."""

import gymnasium
import numpy as np
import pytest
from guiding import HALL, guided_net

from cornracer import api
from cornracer.env import AutopilotPolicy


@pytest.mark.parametrize("limit", [None, 2.5])
@pytest.mark.parametrize("asked", [1, 2])
def test_it_repeats_its_replay_however_often_it_is_asked(limit, asked):
    net = guided_net(spread=0.03, max_speed=limit)
    env = gymnasium.make("cornracer.env:CornRacer-v0", track=HALL, car="f1tenth")
    policy, replay = AutopilotPolicy(env, net), api.replay(net, HALL).telemetry
    steps = min(len(replay) - 1, 100)
    assert steps > 20
    for _ in range(2):  # the second episode begins with an empty memory
        env.reset(seed=0)
        infos = [env.step([policy() for _ in range(asked)][-1])[-1] for _ in range(steps)]
        for name in ("speed", "steer"):
            expected = replay[name][1 : steps + 1]
            assert [info[name] for info in infos] == pytest.approx(expected, abs=1e-3)
    assert max(info["speed"] for info in infos) < 1.02 * (limit or np.inf)
