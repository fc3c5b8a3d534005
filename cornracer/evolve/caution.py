"""How much a driver leaves to spare in training, if it is meant for more than one empty track."""

from typing import NamedTuple

from cornracer.evolve.settings import Settings
from cornracer.model.car import Car
from cornracer.model.laws import LAWS

MARGIN = 0.05  # car lengths
LONG_PROOF = 96  # starts; a champion chosen on fewer has often just been lucky


class Caution(NamedTuple):
    margin: float = 0.0  # car lengths round the body
    most_margins: float = 1.0  # a generation drives with up to this many: near misses then teach
    noise: float = 0.0  # car lengths, at least
    tyre_limit: float = 1.0  # share of the grip; more is strain
    strain_cost: float = 0.0  # seconds for each second of strain
    starts: int = 1  # by default, on each track of a generation
    proof_starts: int = 24  # at least, where trials vary


NONE = Caution()
ANYWHERE = Caution(MARGIN)
REAL_CAR = Caution(
    MARGIN, noise=0.025, tyre_limit=0.95, strain_cost=3.0, starts=2, proof_starts=LONG_PROOF
)
# An unknown track asks more of the tyres than those trained on.
REAL_CAR_ANYWHERE = REAL_CAR._replace(most_margins=2.5, tyre_limit=0.9, starts=1)


def caution_for(settings: Settings, pilot: str, car: Car) -> Caution:
    if car.real and LAWS[pilot].for_real_cars:
        caution = REAL_CAR_ANYWHERE if settings.generated else REAL_CAR
    else:
        caution = ANYWHERE if settings.generated else NONE
    if settings.conditions.traffic:
        return caution._replace(margin=MARGIN, most_margins=5.0, proof_starts=LONG_PROOF)
    return caution
