"""An evolved duel driver: its law, and its file.

One neuron decides whether the next waypoint is lost, and if so the car makes for the one after.
None is lost to a car that stands still, which might never take it.
A small network then drives, in a view mirrored so that the target is always on the left.
"""

from pathlib import Path

import msgspec
import numpy as np

from cornracer.base.files import FORMAT, encode_json, read_json
from cornracer.challenges.duel.arena import Command, Places, Seen, View, useful_lock
from cornracer.model.autopilot import LARGEST_GENE
from cornracer.sim.state import Floats
from cornracer.store.home import SHIPPED, Home
from cornracer.store.shelf import Shelf

SHIPPED_NAME = "duelist"
CHOICE_INPUTS, INPUTS, HIDDEN = 9, 10, 6
GENES = CHOICE_INPUTS + INPUTS * HIDDEN + (INPUTS + HIDDEN) * 2
METRES, SPEED = 20.0, 10.0  # what the network sees as 1
STANDING = 1.0  # m/s, well clear of the noise


class Duelist(msgspec.Struct, frozen=True, kw_only=True):
    format: int = FORMAT
    name: str = SHIPPED_NAME
    command: str | None = None  # repeats the evolution that made it
    genes: list[float]

    def __post_init__(self) -> None:
        if len(self.genes) != GENES:
            raise ValueError(f"a duelist has {GENES} genes, not {len(self.genes)}")
        if not all(abs(gene) <= LARGEST_GENE for gene in self.genes):
            raise ValueError(f"the genes must lie within ±{LARGEST_GENE:g}")


def duelists(home: Home) -> Shelf[Duelist]:
    return Shelf(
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
    """A driver with one row of `genomes` for each copy of the duels."""

    def __init__(self, genomes: Floats, duels: int = 1) -> None:
        """It drives any number of duels, but fastest when told how many."""
        genes = np.asarray(genomes, np.float32).T[..., None].repeat(duels, axis=2)
        choice, hidden, output = np.split(genes, np.cumsum([CHOICE_INPUTS, INPUTS * HIDDEN]))
        self._choice = choice[:, None]
        self._hidden = hidden.reshape(INPUTS, HIDDEN, -1, duels)
        self._output = output.reshape(INPUTS + HIDDEN, 2, -1, duels)

    def __call__(self, view: View) -> Command:
        me, waypoints, one = view.me, view.waypoints, np.ones(view.me.place.shape, np.float32)
        mine, theirs = _prospects(me, waypoints[0]), _prospects(view.other, waypoints[0])
        gives_up = _weighted([*mine, *theirs, one], self._choice)[0] > 0
        gives_up &= abs(view.other.speed) > STANDING
        target, after = me.sees(np.where(gives_up, waypoints[1:], waypoints[:2]))
        side, distance = np.copysign(one, target.imag), abs(target) + 1e-6
        onward = (after - target) / (abs(after - target) + 1e-6)
        inputs = [
            *(abs(np.angle(target)), abs(target.imag) / distance, np.sqrt(distance / METRES)),
            *(1 / (1 + distance / 4), me.speed / SPEED, onward.real, onward.imag * side),
            *(gives_up * one, gives_up * theirs[0], one),
        ]
        hidden = np.tanh(_weighted(inputs, self._hidden))
        steer, speed = _weighted([*inputs, *hidden], self._output)
        return side * np.tanh(2 * steer) * useful_lock(me.speed), SPEED * speed


def _prospects(car: Seen, waypoint: Places) -> list[Floats]:
    """How far a car is from the waypoint, how far off its nose, how fast it closes and drives."""
    offset = car.sees(waypoint)
    distance = abs(offset) + 1e-6
    speed = car.speed / SPEED
    return [distance / METRES, abs(np.angle(offset)), speed * offset.real / distance, abs(speed)]


def _weighted(inputs: list[Floats], weights: Floats) -> Floats:
    """Summed in turn, so that one duel's result never depends on how many are played with it."""
    total = inputs[0] * weights[0]
    for value, weight in zip(inputs[1:], weights[1:], strict=True):
        total += value * weight
    return total
