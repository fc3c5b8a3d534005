"""The duelist, an evolved duel driver: its neural network and its file.

One neuron decides whether the rival will reach the next waypoint first. If so, the car heads for
the waypoint after it. It never gives up to a rival that stands still, which might never arrive. A
small network then drives. Its inputs are mirrored so that the target is always on the left.
"""

from pathlib import Path

import msgspec
import numpy as np

from cornracer.base.files import FORMAT, encode_json, read_json
from cornracer.challenges.duel.arena import (
    Command,
    Observation,
    ObservedCar,
    Vectors,
    useful_steering,
)
from cornracer.model.autopilot import LARGEST_GENE
from cornracer.sim.state import Floats
from cornracer.store.collection import FileCollection
from cornracer.store.home import SHIPPED, Home

SHIPPED_NAME = "duelist"
CHOICE_INPUTS, INPUTS, HIDDEN = 9, 10, 6
GENES = CHOICE_INPUTS + INPUTS * HIDDEN + (INPUTS + HIDDEN) * 2
DISTANCE_SCALE, SPEED_SCALE = 20.0, 10.0  # m and m/s that the network's inputs scale to 1
STANDING_SPEED = 1.0  # m/s; a slower rival counts as standing still. It is well above the noise


class Duelist(msgspec.Struct, frozen=True, kw_only=True):
    """An evolved duel driver as it is saved: a name and the weights of its network."""

    format: int = FORMAT
    name: str = SHIPPED_NAME
    command: str | None = None  # repeats the evolution that made it
    genes: list[float]

    def __post_init__(self) -> None:
        if len(self.genes) != GENES:
            raise ValueError(f"a duelist has {GENES} genes, not {len(self.genes)}")
        if not all(abs(gene) <= LARGEST_GENE for gene in self.genes):
            raise ValueError(f"the genes must lie within ±{LARGEST_GENE:g}")


def duelists(home: Home) -> FileCollection[Duelist]:
    """Return the collection of saved duelists, the shipped one included."""
    return FileCollection(
        "duelist",
        home.autopilots.folder / "duel",
        {SHIPPED_NAME: SHIPPED / "evolved" / f"{SHIPPED_NAME}.json"},
        _read,
        _encode,
    )


def _read(path: Path) -> Duelist:
    return read_json(path, Duelist, "a duelist")


def _encode(duelist: Duelist, name: str) -> bytes:
    return msgspec.json.format(encode_json(msgspec.structs.replace(duelist, name=name))) + b"\n"


class Network:
    """A duel driver made of neural networks, one for each copy of the duels."""

    def __init__(self, genomes: Floats, duels: int = 1) -> None:
        """Unpack `genomes`, shape (copies, GENES). Giving the number of `duels` only adds speed."""
        genes = np.asarray(genomes, np.float32).T[..., None].repeat(duels, axis=2)
        choice, hidden, output = np.split(genes, np.cumsum([CHOICE_INPUTS, INPUTS * HIDDEN]))
        self._choice = choice[:, None]
        self._hidden = hidden.reshape(INPUTS, HIDDEN, -1, duels)
        self._output = output.reshape(INPUTS + HIDDEN, 2, -1, duels)

    def __call__(self, observation: Observation) -> Command:
        """Return (steering angle in rad, target speed in m/s), each (copies, duels)."""
        me, waypoints = observation.me, observation.waypoints
        one = np.ones(me.position.shape, np.float32)
        mine = _approach_features(me, waypoints[0])
        theirs = _approach_features(observation.other, waypoints[0])
        gives_up = _weighted_sum([*mine, *theirs, one], self._choice)[0] > 0
        gives_up &= abs(observation.other.speed) > STANDING_SPEED
        target, after = me.to_local(np.where(gives_up, waypoints[1:], waypoints[:2]))
        side, distance = np.copysign(one, target.imag), abs(target) + 1e-6
        onward = (after - target) / (abs(after - target) + 1e-6)
        inputs = [
            *(
                abs(np.angle(target)),
                abs(target.imag) / distance,
                np.sqrt(distance / DISTANCE_SCALE),
            ),
            *(1 / (1 + distance / 4), me.speed / SPEED_SCALE, onward.real, onward.imag * side),
            *(gives_up * one, gives_up * theirs[0], one),
        ]
        hidden = np.tanh(_weighted_sum(inputs, self._hidden))
        steer, speed = _weighted_sum([*inputs, *hidden], self._output)
        return side * np.tanh(2 * steer) * useful_steering(me.speed), SPEED_SCALE * speed


def _approach_features(car: ObservedCar, waypoint: Vectors) -> list[Floats]:
    """Return a car's scaled distance, bearing, closing speed and speed, relative to a waypoint."""
    offset = car.to_local(waypoint)
    distance = abs(offset) + 1e-6
    speed = car.speed / SPEED_SCALE
    return [
        distance / DISTANCE_SCALE,
        abs(np.angle(offset)),
        speed * offset.real / distance,
        abs(speed),
    ]


def _weighted_sum(inputs: list[Floats], weights: Floats) -> Floats:
    """Return the weighted sum of the inputs.

    The terms are added in a fixed order, so that rounding never depends on the size of the batch.
    """
    total = inputs[0] * weights[0]
    for value, weight in zip(inputs[1:], weights[1:], strict=True):
        total += value * weight
    return total
