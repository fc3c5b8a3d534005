"""Scale models of full-size circuits, which small cars race each other on."""

import random

import shapely

from cornracer.model.car import ROAD, Car
from cornracer.track.generated.circuits import mapped_circuit
from cornracer.track.generated.styles import smooth_track
from cornracer.track.model import Track
from cornracer.track.stroke import track_from_line

SCALES = (0.6, 1.0)  # of the circuit, over that of the car
WIDTHS = (0.95, 1.25)  # as shares of the car's usual road, which leaves room to pass


def scale_model(rng: random.Random, car: Car, name: str) -> Track:
    """Return a circuit of the road car, shrunk for `car` and widened, with its lanes apart."""
    while True:
        circuit = rng.choice((mapped_circuit, smooth_track))(rng, ROAD, 0)
        line = circuit.centre * car.length / ROAD.length * rng.uniform(*SCALES)
        width = car.road_width * rng.uniform(*WIDTHS)
        middle = shapely.LinearRing(line)
        road = middle.buffer(0.52 * width)
        if (
            middle.is_simple
            and len(road.interiors) == 1
            and road.area > 1.035 * width * middle.length
        ):
            return track_from_line(line, name, width=width, car=car, closed=True)
