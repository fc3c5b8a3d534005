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
        return self._renderer.frame(car)

    def show(self) -> None:
        """Show the first car, and any others on its track, in a window and in real time."""
        self._renderer.show()

    def close(self) -> None:
        """Close the window, if there is one."""
        if renderer := vars(self).pop("_renderer", None):
            renderer.close()

    def __getstate__(self) -> dict[str, Any]:
        """Return what a copy needs, which draws its own pictures."""
        return {name: value for name, value in vars(self).items() if name != "_renderer"}

    @cached_property
    def _renderer(self) -> Any:
        from cornracer.env.renderer import Renderer

        return Renderer(self._task, self._episodes)
