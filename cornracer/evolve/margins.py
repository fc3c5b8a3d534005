"""Safety margins: what a driver leaves to spare, if it is meant for more than one empty track."""

from cornracer.evolve.safety_margins import NONE, SafetyMargins
from cornracer.evolve.settings import Settings
from cornracer.model.car import Car
from cornracer.model.laws.law import Law

BODY_MARGIN = 0.05  # car lengths
MANY_STARTS = 96  # in a validation; a champion chosen on fewer has often just been lucky

ANY_TRACK = SafetyMargins(BODY_MARGIN)
REAL_CAR = SafetyMargins(
    BODY_MARGIN,
    noise=0.025,
    tyre_limit=0.95,
    grip_excess_cost=3.0,
    starts=2,
    validation_starts=MANY_STARTS,
)
# An unknown track asks more of the tyres than those trained on.
REAL_CAR_ANY_TRACK = REAL_CAR._replace(max_body_factor=2.5, tyre_limit=0.9, starts=1)
# The drawn friction already leaves grip to spare in most cars.
STRETCHES = SafetyMargins(
    noise=0.02,
    grip_excess_cost=2.0,
    starts=20,
    validation_starts=1000,
    near_miss_cost=8.0,
    near_miss=0.08,
    champions_luck=0.01,
)
# In the exact car on a known track, laps differ little, so fewer starts will do.
EXACT_CAR = STRETCHES._replace(tyre_limit=0.97, grip_excess_cost=2.5, starts=14, near_miss_cost=6.0)
STRETCHES_ANY_TRACK = STRETCHES._replace(
    tyre_limit=0.95,
    grip_excess_cost=3.0,
    starts=5,
    validation_starts=1500,
    near_miss=0.2,
    champions_luck=0.0,
)


def margins_for(settings: Settings, law: Law, car: Car) -> SafetyMargins:
    """Return the margins that a run trains with."""
    if settings.uses_stretches:
        margins = STRETCHES if settings.randomize or settings.rivals else EXACT_CAR
        margins = STRETCHES_ANY_TRACK if settings.generated else margins
        if settings.rivals and not car.real:  # its rivals slide through the bends, and so may it
            return margins._replace(grip_excess_cost=0.0)
        return margins._replace(starts=2) if settings.conditions.traffic else margins
    if car.real and law.for_real_cars:
        margins = REAL_CAR_ANY_TRACK if settings.generated else REAL_CAR
    else:
        margins = ANY_TRACK if settings.generated else NONE
    if settings.conditions.traffic:
        return margins._replace(
            body=BODY_MARGIN, max_body_factor=5.0, validation_starts=MANY_STARTS
        )
    return margins
