"""An environment's `render_mode`. It loads pygame only when the first frame is drawn."""

from functools import cached_property
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cornracer.base.errors import CornRacerError
from cornracer.env.task import Task
from cornracer.sim.episodes import Episodes

RENDER_MODES = ["human", "rgb_array"]


class Display:
    """The frames and the window of one environment."""

    def __init__(self, task: Task, episodes: Episodes, render_mode: str | None) -> None:
        if render_mode not in (None, *RENDER_MODES):
            modes = " or ".join(RENDER_MODES)
            raise CornRacerError(f"The render_mode must be {modes}, not {render_mode!r}.")
        self._task, self._episodes = task, episodes

    def frame(self, car: int) -> NDArray[np.uint8]:
        """Return a picture that follows one car, shape (height, width, 3)."""
        return self._view.frame(self._shot(car, with_others=False))

    def show(self) -> None:
        """Show the first car, and any others on its track, in a window and in real time."""
        self._view.show(self._shot(0, with_others=True))

    def close(self) -> None:
        """Close the window, if there is one."""
        if view := vars(self).pop("_view", None):
            view.close()

    def __getstate__(self) -> dict[str, Any]:
        """Return what a copy needs, which draws its own pictures."""
        return {name: value for name, value in vars(self).items() if name != "_view"}

    @cached_property
    def _view(self) -> Any:
        from cornracer.app.scene.chase_view import ChaseView

        return ChaseView(self._task.car)

    def _shot(self, car: int, with_others: bool) -> Any:
        from cornracer.app.scene.chase_view import Shot

        task, episodes = self._task, self._episodes.episodes
        outcomes = self._episodes.cars.outcomes.ravel()[: len(episodes)]
        episode, outcome = episodes[car], outcomes[car]
        world = task.worlds[episode["track"]]
        poses = np.column_stack([outcomes["x"], outcomes["y"], outcomes["heading"]])
        poses[:, :2] += world.origin
        others = (episodes["track"] == episode["track"]) & with_others
        others[car] = False
        return Shot(
            world=world,
            conditions=task.conditions,
            seed=int(episode["scenario"] % task.timetables),
            time_s=float(outcome["decisions"] * task.car.period),
            pose=poses[car],
            speed=float(outcome["speed"]),
            laps=int(outcome["laps"]),
            lap_s=float(episode["lap_s"]),
            others=poses[others],
        )
