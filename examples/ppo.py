"""Train a driver with Stable-Baselines3's PPO, and save it for `ppo_driver.py`.

pip install stable-baselines3
python examples/ppo.py oval --seconds 60
"""

import argparse
import time
from collections.abc import Iterator
from pathlib import Path
from typing import Any

import gymnasium
import numpy as np
import torch
from ppo_driver import INTERFACE, WEIGHTS, network
from stable_baselines3 import PPO
from stable_baselines3.common.vec_env import VecEnv, VecNormalize

ID = "cornracer.env:CornRacer-v0"
CARS, STEPS_PER_UPDATE = 128, 64
DISCOUNT = 0.99


class CornRacerVecEnv(VecEnv):
    """Corn Racer's vector environment in the shape of Stable-Baselines3's own `VecEnv`."""

    def __init__(self, num_envs: int, **arguments: Any) -> None:
        # Stable-Baselines3 expects a new episode's first observation in the step that ends the old.
        self.envs = gymnasium.make_vec(ID, num_envs, autoreset_mode="SameStep", **arguments)
        spaces = self.envs.single_observation_space, self.envs.single_action_space
        super().__init__(num_envs, *spaces)

    def reset(self) -> np.ndarray:
        """Begin an episode for every car, and return the observations."""
        observations, _ = self.envs.reset(seed=self._seeds)
        self._reset_seeds()
        return observations

    def step_async(self, actions: np.ndarray) -> None:
        """Note the actions of the next step."""
        self.actions = actions

    def step_wait(self) -> tuple[np.ndarray, np.ndarray, np.ndarray, list[dict]]:
        """Return the observations, the rewards, which episodes ended, and an info for each car."""
        observations, rewards, terminated, truncated, info = self.envs.step(self.actions)
        ended, infos = terminated | truncated, [{} for _ in range(self.num_envs)]
        for car in np.flatnonzero(ended):
            infos[car]["terminal_observation"] = info["final_obs"][car]
            infos[car]["TimeLimit.truncated"] = not terminated[car]
        return observations, rewards, ended, infos

    def close(self) -> None:
        """Close the environment."""
        self.envs.close()

    def get_attr(self, attr_name: str, indices: Any = None) -> list:
        """Return an attribute, which all cars share, once for each."""
        return [getattr(self.envs, attr_name) for _ in self._get_indices(indices)]

    def set_attr(self, attr_name: str, value: Any, indices: Any = None) -> None:
        """Refuse: the cars are not objects of their own."""
        raise NotImplementedError

    def env_method(self, method_name: str, *args: Any, indices: Any = None, **kwargs: Any) -> list:
        """Refuse: the cars are not objects of their own."""
        raise NotImplementedError

    def env_is_wrapped(self, wrapper_class: type, indices: Any = None) -> list[bool]:
        """Return False for each car."""
        return [False for _ in self._get_indices(indices)]


def weights_of(model: PPO) -> dict[str, np.ndarray]:
    """Return the policy's layers as plain arrays, which `ppo_driver.network` can run."""
    layers = [*model.policy.mlp_extractor.policy_net[::2], model.policy.action_net]
    return {
        f"{name}{index}": values.detach().numpy().copy()
        for index, layer in enumerate(layers)
        for name, values in layer.named_parameters()
    }


def lap_time(env: gymnasium.Env, weights: dict[str, np.ndarray]) -> float | None:
    """Return the seconds of a lap from a standing start, without exploration, or None."""
    policy, (observation, info), ended = network(weights), env.reset(), False
    while not ended:
        observation, _, terminated, truncated, info = env.step(policy(observation))
        ended = terminated or truncated
    return info["lap_s"] or None


def train(track: str, seed: int, seconds: float) -> Iterator[tuple[int, float, float | None, dict]]:
    """Yield, after each update: the steps and CPU seconds so far, the lap time, and the weights."""
    torch.set_num_threads(1)
    cars = CornRacerVecEnv(CARS, track=track, random_starts=True, **INTERFACE)
    model = PPO(
        "MlpPolicy",
        # Only the rewards: normalised observations would have to be normalised in a race too.
        VecNormalize(cars, norm_obs=False, gamma=DISCOUNT),
        n_steps=STEPS_PER_UPDATE,
        batch_size=1024,
        n_epochs=5,
        learning_rate=1e-3,
        gamma=DISCOUNT,
        policy_kwargs={"log_std_init": -0.7},
        seed=seed,
        device="cpu",
    )
    test = gymnasium.make(ID, track=track, laps=1, **INTERFACE)
    test.reset(seed=seed)  # compiles the simulator before the clock starts
    spent = 0.0
    while spent < seconds:
        began = time.process_time()
        model.learn(CARS * STEPS_PER_UPDATE, reset_num_timesteps=False)
        spent += time.process_time() - began
        weights = weights_of(model)
        yield model.num_timesteps, spent, lap_time(test, weights), weights


def main() -> None:
    """Train, and save the policy each time that it sets a new best lap."""
    parser = argparse.ArgumentParser(description="Train a driver with PPO.")
    parser.add_argument("track", nargs="?", default="oval")
    parser.add_argument("--seconds", type=float, default=60, help="of CPU time")
    parser.add_argument("--seed", type=int, default=1)
    parser.add_argument("--output", type=Path, default=WEIGHTS)
    args, best = parser.parse_args(), np.inf
    for steps, spent, lap_s, weights in train(args.track, args.seed, args.seconds):
        if lap_s and lap_s < best:
            best = lap_s
            np.savez(args.output, **weights)
            print(f"{steps:>10,} steps {spent:6.1f} s   lap {lap_s:.2f} s", flush=True)
    print(f"Saved {args.output}." if best < np.inf else "No lap yet. Give it more --seconds.")


if __name__ == "__main__":
    main()
