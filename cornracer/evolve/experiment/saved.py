"""An experiment as it is saved: its plan, and the result of every run that finished."""

from pathlib import Path
from typing import Annotated

import msgspec
from msgspec.structs import replace

from cornracer.base.files import read_json
from cornracer.evolve.checkpoint import from_format_2
from cornracer.evolve.experiment.plan import Plan
from cornracer.evolve.generation import Generation
from cornracer.model.autopilot import Autopilot

SUFFIX = ".experiment.json"


class UnseenDrive(msgspec.Struct, frozen=True):
    """What a champion did on a test track."""

    lap_s: float | None  # from a standing start
    distance_m: float


class RunResult(msgspec.Struct, frozen=True, kw_only=True):
    """One finished run of an experiment."""

    arm: int  # its place among the plan's arms
    seed: int
    first_lap_generation: int | None
    car_steps: int
    champion: Autopilot
    tests: list[UnseenDrive]  # one for each test track
    history: Annotated[list[Generation], msgspec.Meta(min_length=1)]

    @property
    def lap_s(self) -> float | None:
        """The champion's standing-start lap on the first track, or None if it has none."""
        return self.champion.lap_s


class SavedExperiment(msgspec.Struct, kw_only=True):
    """The fields of an experiment's file."""

    format: int
    version: str  # of the program that ran it
    plan: Plan
    runs: list[RunResult] = []

    def __post_init__(self) -> None:
        plan = self.plan
        if len({(run.arm, run.seed) for run in self.runs}) < len(self.runs):
            raise ValueError("it holds a run twice")
        for run in self.runs:
            is_planned = 0 <= run.arm < len(plan.arms) and run.seed in plan.seeds
            if not is_planned or len(run.tests) != len(plan.test_tracks):
                raise ValueError("its runs do not agree with its plan")


def read_experiment(path: Path) -> SavedExperiment:
    """Return what an experiment's file holds. Reading it runs no code."""
    saved = read_json(path, SavedExperiment, "an experiment")
    if saved.format < 3:
        arms = [replace(arm, settings=from_format_2(arm.settings)) for arm in saved.plan.arms]
        saved.plan = replace(saved.plan, arms=arms)
    return saved
