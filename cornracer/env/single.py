"""`CornRacerEnv`: one car as a Gymnasium environment."""

from typing import Any

import gymnasium
import numpy as np
from gymnasium.error import ResetNeeded
from numpy.typing import ArrayLike, NDArray

from cornracer.base.errors import CornRacerError
from cornracer.env.display import RENDER_MODES, Display
from cornracer.env.interface import checked_actions
from cornracer.env.task import Task
from cornracer.sim.episode_state import INFO_FIELDS, RewardTerms
from cornracer.sim.state import Floats

_INFO_NAMES = tuple(INFO_FIELDS)


def _info(result: tuple[Any, ...]) -> dict[str, Any]:
    """Return the `info` of a `RESULT`, whose first fields it holds, followed by the reward's."""
    info = dict(zip(_INFO_NAMES, result))  # noqa: B905  (a keyword would double the time)
    info["reward_terms"] = dict(zip(RewardTerms._fields, result[len(_INFO_NAMES) :]))  # noqa: B905
    return info


class CornRacerEnv(gymnasium.Env[Floats, ArrayLike]):
    """One car. The arguments are those of `Task`; `gymnasium.make` adds the limit on steps."""

    metadata = {"render_modes": RENDER_MODES, "render_fps": 20}  # noqa: RUF012

    def __init__(self, *track: Any, render_mode: str | None = None, **arguments: Any) -> None:
        self.task = Task(*track, **arguments)
        self.episodes = self.task.episodes()
        self.observation_space = self.task.interface.observation_space()
        self.action_space = self.task.interface.action_space()
        self.metadata = {**self.metadata, "render_fps": round(self.task.car.rate)}
        self.render_mode, self._display = (
            render_mode,
            Display(self.task, self.episodes, render_mode),
        )
        self._is_seeded = self._is_running = False

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Floats, dict[str, Any]]:
        """Begin an episode. Return the observation and the info."""
        if options:
            raise CornRacerError(f"reset takes no options, but was given {', '.join(options)}.")
        super().reset(seed=seed)
        if seed is not None or not self._is_seeded:
            self.episodes.seed(0, int(self.np_random.integers(2**63)) if seed is None else seed)
        observations, results = self.episodes.restart()
        self._is_seeded = self._is_running = True
        if self.render_mode == "human":
            self._display.show()
        return observations[0], _info(results.tolist()[0])

    def step(self, action: ArrayLike) -> tuple[Floats, float, bool, bool, dict[str, Any]]:
        """Drive one decision. Return the observation, reward, terminated, truncated and info."""
        if not self._is_running:
            raise ResetNeeded("No episode is running. Call reset before step.")
        self.episodes.actions[0] = checked_actions(action, (2,))
        observations, results = self.episodes.step()
        [result] = results.tolist()
        reward, terminated, truncated = result[-3:]
        self._is_running = not terminated
        if self.render_mode == "human":
            self._display.show()
        return observations[0], reward, terminated, truncated, _info(result)

    def render(self) -> NDArray[np.uint8] | None:
        """Return a picture, shape (480, 720, 3), if the `render_mode` is "rgb_array"."""
        return self._display.frame(0) if self.render_mode == "rgb_array" else None

    def close(self) -> None:
        """Close the window, if there is one."""
        self._display.close()
