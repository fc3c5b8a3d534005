"""`AutopilotPolicy`: an autopilot as a policy, to compare with or to imitate."""

from typing import Any

import numpy as np
from numpy.typing import NDArray

from cornracer.api import AutopilotLike, load_autopilot
from cornracer.base.errors import CornRacerError
from cornracer.base.simd import WIDTH
from cornracer.env.single import CornRacerEnv
from cornracer.env.vector import CornRacerVectorEnv
from cornracer.sim.episode_step import autopilot_actions
from cornracer.sim.native_list import NativeList
from cornracer.sim.packing import controller_of, pack_car
from cornracer.sim.state import Cars


class AutopilotPolicy:
    """An autopilot that says what it would do now in one environment, single or vector.

    It looks with its own rays, so the environment may have any. Asking changes nothing there.
    """

    def __init__(self, env: Any, autopilot: AutopilotLike) -> None:
        self._env, self.autopilot = env.unwrapped, load_autopilot(autopilot)
        if not isinstance(self._env, CornRacerEnv | CornRacerVectorEnv):
            raise CornRacerError(f"An autopilot needs a CornRacer environment, not {self._env}.")
        task, laser = self._env.task, self.autopilot.laser
        if self.autopilot.vehicle.name != task.car.name:
            raise CornRacerError(
                f"{self.autopilot.name}: It drives the {self.autopilot.car} car, "
                f"and this environment has the {task.car} car."
            )
        controller = controller_of(self.autopilot)
        self._constants = pack_car(task.car), task.interface.scaling, controller
        self._scenarios = NativeList(task.scenarios(task.worlds_for(laser.range_m)))
        self._genes = np.repeat(np.array(self.autopilot.genes, np.float32)[None, :, None], WIDTH, 2)
        self._decisions = self._before = self._after = np.zeros(1, np.float32)

    def __call__(self, observation: object = None) -> NDArray[np.float64]:
        """Return the action, shape (2,) or (num_envs, 2). The observation is not needed.

        It is float64, which keeps every bit of the command, so that a lap is the replay's exactly.
        """
        running = self._env.episodes
        cars = Cars(running.cars.batches.copy(), running.cars.outcomes.copy(), self._genes)
        # A law remembers its last decision. Asked twice in one step, it must not count both.
        decisions = cars.outcomes["decisions"][:, None]
        memory = np.where(decisions == self._decisions, self._before, self._after) * (decisions > 0)
        cars.batches["memory"], self._before, self._decisions = memory, memory, decisions
        locks, actions = np.empty(WIDTH, np.float32), np.empty((running.size, 2))
        autopilot_actions(
            *self._constants, self._scenarios.native, cars, running.episodes, locks, actions
        )
        self._after = cars.batches["memory"]
        return actions[0] if isinstance(self._env, CornRacerEnv) else actions
