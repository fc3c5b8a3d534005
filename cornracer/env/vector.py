"""`CornRacerVectorEnv`: many cars that one compiled call steps, as a Gymnasium `VectorEnv`."""

from collections.abc import Sequence
from functools import cache
from typing import Annotated, Any

import numpy as np
from gymnasium.error import ResetNeeded
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from msgspec import Meta
from numpy.typing import ArrayLike, NDArray

from cornracer.base.checks import Count, checked
from cornracer.base.errors import CornRacerError
from cornracer.env.display import RENDER_MODES, Display
from cornracer.env.interface import checked_actions
from cornracer.env.task import Task
from cornracer.sim.episode_state import INFO_FIELDS, RewardTerms
from cornracer.sim.state import Floats

MAX_EPISODE_STEPS = 3000  # by default
MAX_CARS = 2**20
MAX_WORKERS = 256

Flags = NDArray[np.bool_]


@cache
def _mask_names(names: tuple[str, ...]) -> list[str]:
    return [f"_{name}" for name in names]


def _columns(results: NDArray[np.void], names: tuple[str, ...], cars: Flags) -> dict[str, Any]:
    """Return these fields, each with Gymnasium's mask `_name` of the cars that it holds for."""
    return {name: results[name] for name in names} | dict.fromkeys(_mask_names(names), cars)


def _infos(results: NDArray[np.void], cars: Flags) -> dict[str, Any]:
    terms = {"reward_terms": _columns(results, RewardTerms._fields, cars), "_reward_terms": cars}
    return _columns(results, tuple(INFO_FIELDS), cars) | terms


class CornRacerVectorEnv(VectorEnv[Floats, ArrayLike, NDArray[Any]]):
    """`num_envs` cars that never meet, on `workers` threads. The other arguments are `Task`'s."""

    metadata = {  # noqa: RUF012
        "render_modes": RENDER_MODES,
        "render_fps": 20,
        "autoreset_mode": AutoresetMode.NEXT_STEP,
    }

    def __init__(
        self,
        num_envs: int = 1,
        *,
        max_episode_steps: int | None = MAX_EPISODE_STEPS,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        workers: int = 1,
        render_mode: str | None = None,
        **arguments: Any,
    ) -> None:
        self.num_envs = checked("num_envs", num_envs, Annotated[int, Meta(ge=1, le=MAX_CARS)])
        workers = checked("workers", workers, Annotated[int, Meta(ge=1, le=MAX_WORKERS)])
        limit = None if max_episode_steps == -1 else max_episode_steps  # as in `gymnasium.make`
        limit = checked("max_episode_steps", limit, Count | None)
        self.autoreset_mode = checked("autoreset_mode", autoreset_mode, AutoresetMode)
        self.task = Task(**arguments)
        self.episodes = self.task.episodes(self.num_envs, limit, workers)
        self.single_observation_space = self.task.interface.observation_space()
        self.single_action_space = self.task.interface.action_space()
        self.observation_space = batch_space(self.single_observation_space, self.num_envs)
        self.action_space = batch_space(self.single_action_space, self.num_envs)
        own = {"render_fps": round(self.task.car.rate), "autoreset_mode": self.autoreset_mode}
        self.metadata = self.metadata | own
        self.render_mode, self._display = (
            render_mode,
            Display(self.task, self.episodes, render_mode),
        )
        self._has_begun = False

    def reset(
        self,
        *,
        seed: int | Sequence[int | None] | None = None,
        options: dict[str, Any] | None = None,
    ) -> tuple[Floats, dict[str, Any]]:
        """Begin an episode for all cars, or for those of `options["reset_mask"]`.

        Car i gets the seed `seed + i`, or `seed[i]`. Return the observations and the infos.
        """
        cars, seeds = self._cars_to_reset(options or {}), self._seeds(seed)
        super().reset(seed=seeds[0])
        for car in np.flatnonzero(cars).tolist():
            if (own := seeds[car]) is not None:
                self.episodes.seed(car, own)
            elif not self._has_begun:
                self.episodes.seed(car, int(self.np_random.integers(2**63)))
        observations, results = self.episodes.restart(cars)
        self._has_begun = True
        if self.render_mode == "human":
            self._display.show()
        return observations, _infos(results, cars)

    def step(
        self, actions: ArrayLike
    ) -> tuple[Floats, NDArray[np.float64], Flags, Flags, dict[str, Any]]:
        """Drive one decision. Return observations, rewards, terminations, truncations and infos."""
        if not self._has_begun:
            raise ResetNeeded("No episode is running. Call reset before step.")
        if self.autoreset_mode is AutoresetMode.DISABLED and self.episodes.ended.any():
            car = self.episodes.ended.argmax()
            raise ResetNeeded(f"The episode of car {car} has ended. Reset it first.")
        self.episodes.actions[:] = checked_actions(actions, (self.num_envs, 2))
        observations, results = self.episodes.step()
        rewards, terminations = results["reward"].copy(), results["terminated"].copy()
        truncations = results["truncated"].copy()
        infos = _infos(results, np.ones(self.num_envs, bool))
        if self.autoreset_mode is AutoresetMode.SAME_STEP:
            infos |= self._restart_at_once(observations, results, terminations | truncations)
        if self.render_mode == "human":
            self._display.show()
        return observations, rewards, terminations, truncations, infos

    def render(self) -> tuple[NDArray[np.uint8], ...] | None:
        """Return a picture of each car, if the `render_mode` is "rgb_array"."""
        if self.render_mode != "rgb_array":
            return None
        return tuple(map(self._display.frame, range(self.num_envs)))

    def close_extras(self) -> None:
        """End the threads, and close the window if there is one."""
        self.episodes.close()
        self._display.close()

    def _restart_at_once(
        self, observations: Floats, results: NDArray[np.void], ended: Flags
    ) -> dict[str, Any]:
        """Overwrite the ended cars' rows with a new start. Return the infos that keep the old."""
        if not ended.any():
            return {}
        last = np.full(self.num_envs, None, object)
        for car in np.flatnonzero(ended).tolist():
            last[car] = observations[car].copy()
        infos = {"final_obs": last, "final_info": _infos(results.copy(), ended)}
        self.episodes.restart_ended(observations, results)
        return infos | {"_final_obs": ended, "_final_info": ended}

    def _cars_to_reset(self, options: dict[str, Any]) -> Flags:
        if unknown := options.keys() - {"reset_mask"}:
            raise CornRacerError(f"The only option of reset is reset_mask, not {min(unknown)}.")
        cars = np.array(options.get("reset_mask", np.ones(self.num_envs, bool)))
        if cars.dtype != bool or cars.shape != (self.num_envs,):
            raise CornRacerError(f"The reset_mask must be {self.num_envs} booleans.")
        if not (self._has_begun or cars.all()):
            raise ResetNeeded("The first reset must be of all cars.")
        return cars

    def _seeds(self, seed: Any) -> Sequence[int | None]:
        kind = Annotated[int, Meta(ge=0)] | None
        if np.ndim(seed) == 0:
            first = checked("seed", seed, kind)
            return [None] * self.num_envs if first is None else range(first, first + self.num_envs)
        if len(seed) != self.num_envs:
            raise CornRacerError(f"Give one seed, or {self.num_envs}, not {len(seed)}.")
        return [checked("seed", each, kind) for each in seed]
