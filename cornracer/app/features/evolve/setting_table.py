"""How the window names, explains and offers each setting of a run."""

from collections.abc import Mapping, Sequence
from typing import Any, NamedTuple

from cornracer.model.laser import FEWEST_RAYS, MOST_RAYS


class Control(NamedTuple):
    """How a setting is offered: as `steps` of a number, as `options`, or else as an operator."""

    name: str
    tip: str
    steps: Sequence[float] = ()
    form: str = "{:g}"
    options: Mapping[Any, str] = {}  # beside `steps`, the words for a few of those

    def words(self, value: Any) -> str:
        """Return a value as the control shows it."""
        return self.options.get(value) or (self.form.format(value) if self.steps else str(value))


_CHANCES = (0, 0.02, 0.05, 0.1, 0.15, 0.2, 0.3, 0.4, 0.5, 0.6, 0.7, 0.8, 0.9, 1)
CONTROLS = {
    "population": Control(
        "Population",
        "More cars find more, and take longer",
        (10, 20, 50, 100, 200, 500, 1000, 2000, 5000),
        "{:,} cars",
    ),
    "search": Control(
        "Search",
        "The genetic algorithm breeds the best cars. CMA-ES moves a cloud of them, as suits a net",
        options={"tournament": "Genetic", "cma": "CMA-ES"},
    ),
    "rays": Control(
        "Rays", "How many distances to the walls a car measures", range(FEWEST_RAYS, MOST_RAYS + 1)
    ),
    "select": Control("Selection", "How the parents are chosen"),
    "tournament": Control(
        "Tournament size",
        "Cars in each contest to be a parent. With more, the best take over sooner",
        (1, 2, 3, 4, 5, 7, 10, 20),
    ),
    "elite": Control(
        "Elites", "The best cars, which live on unchanged", (0, 1, 2, 3, 5, 9, 20, 50)
    ),
    "replacement": Control(
        "Parents",
        "Whether the parents live on beside their children, or only the elites do",
        options={"overlapping": "Live on", "generational": "Are replaced"},
    ),
    "mate": Control("Crossover", "How parents' genes become a child's"),
    "crossover": Control(
        "Crossover chance", "The chance that a child mixes its parents", _CHANCES, "{:.0%}"
    ),
    "mirroring": Control(
        "Mirroring",
        "The chance that a crossed child is averaged with its mirror image. It soon fades",
        _CHANCES,
        "{:.0%}",
    ),
    "mutate": Control("Mutation", "What happens to a gene that mutates"),
    "mutation": Control(
        "Mutation chance", "The chance that each gene of a child changes", _CHANCES, "{:.0%}"
    ),
    "mutation_size": Control(
        "Mutation size",
        "How far a mutated gene moves at first. A first gene lies between -1 and 1",
        (0, 0.02, 0.05, 0.1, 0.2, 0.3, 0.5, 0.7, 1, 1.5, 2, 3),
    ),
    "cooling": Control(
        "Cooling",
        "The mutation size is multiplied by this in each generation. At 1 it stays the same",
        (0.8, 0.9, 0.94, 0.97, 0.99, 1),
        "× {:g}",
    ),
    "breeding": Control(
        "Mutation code",
        "NumPy mutates all children at once, and DEAP one by one. The chances are the same",
        options={None: "Auto", "vectorised": "NumPy", "deap": "DEAP"},
    ),
    "validation": Control(
        "Validation laps",
        "Test laps in a row that a car is tried on before it becomes the champion",
        (0, 1, 2, 3, 5, 10, 20),
    ),
    "generated": Control(
        "Random tracks",
        "Train on generated tracks too, for a driver that goes anywhere",
        (0, 2, 5, 10, 20, 50),
    ),
    "mapped": Control(
        "Random walls",
        "Many random tracks can be like maps of real places, with ragged walls and side rooms",
        options={False: "Smooth", True: "Like maps"},
    ),
    "both_directions": Control(
        "Direction", "Which way round the cars drive", options={False: "One way", True: "Both ways"}
    ),
    "randomize": Control(
        "Car faults",
        "Random faults, such as less grip or a late command, prepare a driver for a real car",
        options={False: "None", True: "Random"},
    ),
    "fault_size": Control(
        "Fault size", "How much of the sizes in the car's file", (0.25, 0.5, 0.75, 1), "{:.0%}"
    ),
    "guided": Control(
        "Guide",
        "A guided net corrects a guide, which steers round things and brakes in time",
        options={False: "Off", True: "On"},
    ),
    "max_speed": Control(
        "Speed limit",
        "The most that the driver ever asks for, in training and afterwards",
        (0, 1, 1.5, 2, 3, 4, 5, 6, 8, 10, 15, 20, 30, 40, 50),
        "{:g} m/s",
        dict.fromkeys((0, None), "None"),
    ),
    "rivals": Control(
        "Rivals",
        "The most other cars on the road. The fitness pays for passing them without a touch",
        range(8),
        options={0: "None"},
    ),
}


def describe_setting(field: str, value: Any) -> str:
    """Return a setting and its value in the words of the dialogs: "mutation chance 15%"."""
    if not (control := CONTROLS.get(field)):
        return f"{field.replace('_', ' ')} {value}"
    return f"{control.name} {control.words(value)}".lower()
