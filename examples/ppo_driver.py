"""The policy that `ppo.py` saved, as a driver. It needs neither torch nor Stable-Baselines3.

cornracer race examples/ppo_driver.py ace --track oval
"""

from collections.abc import Callable, Mapping
from pathlib import Path

import numpy as np

from cornracer.env import PolicyDriver

WEIGHTS = Path(__file__).with_name("ppo_policy.npz")
INTERFACE = {"car": "road", "rays": 21, "field_of_view": np.pi}  # in training and in races


def network(weights: Mapping[str, np.ndarray]) -> Callable[[np.ndarray], np.ndarray]:
    """Return the policy with these weights: layers of tanh units, and then a linear one."""
    *hidden, last = [(weights[f"weight{i}"], weights[f"bias{i}"]) for i in range(len(weights) // 2)]

    def policy(values: np.ndarray) -> np.ndarray:
        for weight, bias in hidden:
            values = np.tanh(weight @ values + bias)
        return last[0] @ values + last[1]

    return policy


class Driver(PolicyDriver):
    """The saved policy."""

    def __init__(self) -> None:
        super().__init__(network(np.load(WEIGHTS)), **INTERFACE)
