"""`Episodes`: cars that follow a policy's actions, each through one episode after another."""

from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cached_property
from itertools import pairwise
from typing import Any

import numpy as np
from numpy.typing import NDArray

from cornracer.base.simd import WIDTH
from cornracer.model.car import Car
from cornracer.model.laser import Laser
from cornracer.sim.episode_state import EPISODE, RESULT, EpisodeRules, NextAction, Scenario, Scratch
from cornracer.sim.episode_step import advance
from cornracer.sim.jit import specialised
from cornracer.sim.native_list import NativeList
from cornracer.sim.packing import pack_car, pack_controller
from cornracer.sim.scaling import OWN_STATE, Scaling
from cornracer.sim.simulator import empty_cars
from cornracer.sim.state import GROUP_RAYS, Floats
from cornracer.sim.wide_scan import pack_fans

# Observations, (cars, rays + OWN_STATE), and a `RESULT` for each car.
Step = tuple[Floats, NDArray[np.void]]


def _scratch(laser: Laser, scenarios: Sequence[Scenario]) -> Scratch:
    fans = pack_fans(laser, [scenario.walls for scenario in scenarios])
    ranges = np.zeros(len(fans.middles) * GROUP_RAYS, np.float32)
    return Scratch(ranges, np.zeros(WIDTH, np.float32), fans)


class Episodes:
    """`size` cars that never meet. A car's episodes depend on its own seed and actions alone."""

    def __init__(
        self,
        car: Car,
        laser: Laser,
        scaling: Scaling,
        rules: EpisodeRules,
        scenarios: Sequence[Scenario],
        size: int = 1,
        workers: int = 1,
    ) -> None:
        self.size, self.scenarios = size, NativeList(scenarios)
        self.cars, self.episodes = empty_cars(size, 0), np.zeros(size, EPISODE)
        self.episodes["ended"] = True
        self.actions = np.zeros((size, 2))  # the next `step` follows these
        controller = pack_controller(laser)
        self._constants = pack_car(car), scaling, rules, controller
        self._observation_shape = size, controller.rays + OWN_STATE
        batches = len(self.cars.batches)
        ends = np.linspace(0, batches, min(workers, batches) + 1).astype(int).tolist()
        # Each thread's working memory and batches.
        self._shares = [(_scratch(laser, scenarios), first, end) for first, end in pairwise(ends)]

    @property
    def ended(self) -> NDArray[np.bool_]:
        """Whether each car's episode has ended, shape (cars,)."""
        return self.episodes["ended"] != 0

    def seed(self, car: int, seed: int) -> None:
        """Seed one car's random numbers. Its next episode has the noise of a replay with `seed`."""
        self.episodes["stream"][car], self.episodes["next_seed"][car] = seed % 2**64, seed % 2**32

    def restart(self, cars: NDArray[np.bool_] | slice = slice(None)) -> Step:
        """Begin the next episode of these cars. Return what all cars now observe."""
        self.episodes["due"] = NextAction.OBSERVE
        self.episodes["due"][cars] = NextAction.RESTART
        return self._advance(*self._blank_step(), False)

    def restart_ended(self, observations: Floats, results: NDArray[np.void]) -> None:
        """Begin the next episode of the cars whose last has ended, and overwrite their rows."""
        self.episodes["due"][self.ended] = NextAction.RESTART
        self._advance(observations, results, False)

    def step(self) -> Step:
        """Move every car by its row of `actions`. One whose episode has ended begins the next."""
        return self._advance(*self._blank_step(), True)

    def close(self) -> None:
        """End the threads. A later step starts them again."""
        if pool := vars(self).pop("_pool", None):
            pool.shutdown()

    def __getstate__(self) -> dict[str, Any]:
        """Return what a copy needs. It finds its own threads, machine code and addresses."""
        return {name: value for name, value in vars(self).items() if name not in ("_pool", "_run")}

    def _blank_step(self) -> Step:
        return np.empty(self._observation_shape, np.float32), np.empty(self.size, RESULT)

    def _advance(self, observations: Floats, results: NDArray[np.void], moving: bool) -> Step:
        if len(self._shares) == 1:
            self._run(observations, results, *self._shares[0], moving)
        else:
            own, *others = [(observations, results, *share, moving) for share in self._shares]
            pending = [self._pool.submit(self._run, *share) for share in others]
            try:
                self._run(*own)
            finally:  # even after Ctrl-C, no thread may still be moving cars
                for share in pending:
                    share.result()
        return observations, results

    @cached_property
    def _run(self) -> Callable[..., None]:
        fixed = *self._constants, self.scenarios.native, self.cars, self.episodes, self.actions
        return specialised(advance, fixed, (*self._blank_step(), *self._shares[0], True))

    @cached_property
    def _pool(self) -> ThreadPoolExecutor:
        return ThreadPoolExecutor(len(self._shares) - 1, "episodes")
