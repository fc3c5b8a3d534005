"""The fitnesses that a run can choose by name. Their terms are in `terms.py`."""

from cornracer.evolve.fitness.weighted_sum import Fitness

_QUICK_LAP = {"distance": 1.0, "lap-speed": 1.0, "crawling": 1.0}
_RACE_TIME = {"lap-time": 1.0, "grip-excess": 1.0, "failure": 1.0}
_STRETCH_TIME = {**_RACE_TIME, "near-miss": 1.0, "places": 1.0}

# A new fitness is a line here. A new term is a function, and a line in `terms.TERMS`.
FITNESSES: dict[str, Fitness] = {
    "default": Fitness(
        "Get far, then lap quickly", _QUICK_LAP, _RACE_TIME, _STRETCH_TIME, is_default=True
    ),
    "plain": Fitness("The default without its crawling penalty", {"distance": 1, "lap-speed": 1}),
    "distance": Fitness("Get far, at any speed", {"distance": 1}),
    "smooth": Fitness("Lap quickly, and move the wheel little", {**_QUICK_LAP, "smoothness": 4}),
    "centre": Fitness("Lap quickly, in the middle of the road", {**_QUICK_LAP, "clearance": 4}),
}
