"""What the user has chosen for the next experiment."""

from dataclasses import dataclass, field
from typing import Any

from cornracer.app.features.experiment.options import offer_for
from cornracer.base.errors import CornRacerError
from cornracer.evolve.experiment.experiment import Experiment
from cornracer.evolve.experiment.plan import (
    DEFAULT_SEEDS,
    FIRST_SEED,
    Plan,
    fixed_options,
    make_plan,
)
from cornracer.model.autopilot import Autopilot
from cornracer.track.model import Track

GENERATIONS = 30  # enough to see arms part, and quick enough for a class


@dataclass
class Form:
    """The arguments of `make_plan`, which may not make a sound plan yet."""

    tracks: list[Track]
    test_tracks: list[Track] = field(default_factory=list)
    vary: dict[str, list[Any]] = field(default_factory=dict)
    fixed: dict[str, Any] = field(default_factory=dict)  # options that hold for every arm
    first_seed: int = FIRST_SEED
    seeds: int = DEFAULT_SEEDS
    generations: int | None = GENERATIONS
    seconds: float | None = None
    origin: Autopilot | None = None

    @classmethod
    def of(cls, experiment: Experiment) -> "Form":
        """Return the form that sets up this experiment again."""
        plan = experiment.plan
        vary: dict[str, list[Any]] = {option: [] for option in plan.varied}
        for arm in plan.arms:
            for option, name in arm.values.items():
                value = arm.settings.car if option == "car" else name  # its file may be gone
                if value not in vary[option]:
                    vary[option].append(value)
        return cls(
            list(experiment.tracks),
            list(experiment.test_tracks),
            vary,
            fixed_options(plan),
            plan.first_seed,
            plan.seed_count,
            plan.generations,
            plan.seconds,
            plan.origin,
        )

    def vary_instead(self, old: str | None, new: str | None) -> None:
        """Vary the option `new` in place of `old`. None stands for no option."""
        options = [new if option == old else option for option in self.vary] + [new]
        for option in filter(None, options):
            offer = offer_for(option)
            self.vary.setdefault(option, list(offer.picked or offer.values))
            self.fixed.pop(option, None)
        self.vary = {option: self.vary[option] for option in options if option}

    def toggle(self, option: str, value: Any) -> None:
        """Add a value to those that are compared, or take it out."""
        values = self.vary[option]
        values.remove(value) if value in values else values.append(value)
        if all(isinstance(one, int | float) for one in values):
            values.sort()

    def plan(self) -> Plan:
        """Return the plan, or raise `CornRacerError` to say what is wrong."""
        for option, values in self.vary.items():
            if not values:
                raise CornRacerError(f"Choose a value of {offer_for(option).title.lower()}.")
        return make_plan(
            self.tracks,
            self.vary,
            {**self.fixed, "seed": self.first_seed},
            seeds=self.seeds,
            generations=self.generations,
            seconds=self.seconds,
            origin=self.origin,
            test=self.test_tracks,
        )
