"""The options that the form offers, each with values that can be chosen by mouse."""

from collections.abc import Collection
from typing import Any, NamedTuple, get_args

from cornracer.evolve.experiment.plan import flag_of
from cornracer.evolve.fitness.table import FITNESSES
from cornracer.evolve.operators.table import MATE, MUTATE, SELECT
from cornracer.evolve.settings import PRESETS, Replacement, SearchKind
from cornracer.model.conditions import ControlError
from cornracer.model.laws import LAWS


class Offer(NamedTuple):
    """An option as the form shows it."""

    title: str
    about: str
    values: Collection[Any]
    picked: Collection[Any] = ()  # the ones compared at first; by default, all


_CHANCES = (0, 0.05, 0.15, 0.3, 0.5, 0.9, 1)
OFFERS = {
    "mutation": Offer("Mutation", "The chance that each gene changes", _CHANCES, (0, 0.15, 0.5)),
    "mutation_size": Offer(
        "Mutation size", "How far a gene moves at first", (0.03, 0.1, 0.3, 0.7, 2), (0.1, 0.7, 2)
    ),
    "cooling": Offer(
        "Cooling", "How that size shrinks; 1 fixes it", (0.8, 0.94, 0.98, 1), (0.94, 1)
    ),
    "mutate": Offer("Mutation operator", "How a gene changes", MUTATE),
    "crossover": Offer("Crossover", "The chance that a child mixes parents", _CHANCES, (0, 0.9)),
    "mate": Offer("Crossover operator", "How parents are mixed", MATE),
    "mirroring": Offer("Mirroring", "The chance of a symmetric child", (0, 0.3, 0.7, 1), (0, 0.7)),
    "select": Offer("Selection", "How parents are chosen", SELECT),
    "tournament": Offer(
        "Tournament size", "Cars in each contest to be a parent", (1, 2, 3, 5, 10, 30), (1, 3, 10)
    ),
    "elite": Offer("Elite", "Best cars that live on unchanged", (0, 1, 3, 5, 9), (0, 3)),
    "replacement": Offer("Replacement", "Whether parents live on too", get_args(Replacement)),
    "population": Offer(
        "Population", "Cars in a generation", (10, 20, 50, 100, 200, 500, 1000), (10, 50, 200)
    ),
    "preset": Offer("Preset", "A whole set of settings", PRESETS),
    "search": Offer("Search", "The genetic algorithm or CMA-ES", get_args(SearchKind)),
    "pilot": Offer("Pilot", "Classic, or with a neural network", LAWS),
    "rays": Offer("Rays", "Distances that the car measures", (3, 5, 10, 20, 40, 64), (5, 20, 40)),
    "fitness": Offer("Fitness", "What counts as good driving", FITNESSES, ("default", "distance")),
    "validation": Offer("Validation", "Laps that a champion is tried on", (0, 1, 5, 10), (0, 5)),
    "generated": Offer("Random tracks", "More tracks to train on", (0, 2, 4, 8, 20), (0, 8)),
    "mapped": Offer("Mapped tracks", "Random tracks like real maps", (False, True)),
    "both_directions": Offer("Both directions", "Train in reverse too", (False, True)),
    "starts": Offer("Starts", "Places on each track to start from", (1, 2, 4, 8), (1, 4)),
    "randomize": Offer("Car faults", "Train in cars with random faults", (False, True)),
    "fault_size": Offer("Fault size", "A share of the car file's", (0.25, 0.5, 0.75, 1), (0.5, 1)),
    "guided": Offer("Guided", "A net corrects a guide that brakes", (False, True)),
    "max_speed": Offer("Speed limit", "In m/s, for the driver", (1.5, 3, 5, 10, 20, 40), (3, 5)),
    "rivals": Offer("Rivals", "Other cars on the road, at most", (0, 1, 3, 7), (0, 3)),
    "sensor_noise": Offer(
        "Sensor noise", "Metres of error in every distance", (0, 0.1, 0.5, 2), (0, 0.5)
    ),
    "control_error": Offer(
        "Control error", "A push after each decision", (None, *get_args(ControlError))
    ),
    "traffic": Offer("Tractors", "Slow traffic on the road", (0, 2, 5, 10), (0, 5)),
}


def offer_for(option: str) -> Offer:
    """Return an option's offer. One that only the command line can choose has no values."""
    return OFFERS.get(option) or Offer(flag_of(option).capitalize(), "", ())
