"""Random tracks from a seed, one at a time or as a mix to train on."""

import random
from dataclasses import replace

from cornracer.model.car import ROAD, Car
from cornracer.model.car_file import CarLike, car_named
from cornracer.track.generated.circuits import mapped_circuit
from cornracer.track.generated.halls import mapped_hall
from cornracer.track.generated.scale_models import scale_model
from cornracer.track.generated.styles import smooth_track
from cornracer.track.model import Track

TRAINING_SEEDS_FROM = 2**32  # above those of `track generate`, whose tracks therefore stay unseen
SPRINT_EVERY = 8
# Which of every eight training tracks are mapped ones, counting from 1.
MAPPED_PLACES = {"hall": (2, 3, 4, 6, 7), "circuit": (3, 5, 7)}


def generate_track(
    seed: int, car: CarLike = ROAD, name: str | None = None, mapped: bool = False
) -> Track:
    """Return a random loop sized for `car`. The same seed always gives the same track.

    A `mapped` one is like the map of a real hall or circuit, whichever is the car's venue.
    """
    car = car_named(car)
    like_a_map = mapped_hall if car.venue == "hall" else mapped_circuit
    track = (like_a_map if mapped else smooth_track)(random.Random(seed), car, seed)
    return replace(track, name=name) if name else track


def training_tracks(
    seed: int, count: int, car: Car, mapped: bool = True, racing: bool = False
) -> list[Track]:
    """Return `count` generated tracks to train on, none of which `track generate` makes.

    Some are cut down to sprints, or a driver would learn to turn back from any dead end. Without
    `mapped`, all are smooth. For `racing` in a hall, half are scale models of circuits instead.
    """
    first, places = TRAINING_SEEDS_FROM + seed * 1000, MAPPED_PLACES[car.venue] * mapped
    tracks = [
        scale_model(random.Random(first + n), car, f"generated-{n}")
        if racing and car.venue == "hall" and n % 2
        else generate_track(first + n, car, f"generated-{n}", n % SPRINT_EVERY in places)
        for n in range(1, count + 1)
    ]
    for at in range(SPRINT_EVERY - 1, count, SPRINT_EVERY):
        track, kept = tracks[at], len(tracks[at].centre) // 3
        centre, widths = track.centre[:kept], track.widths[:kept]
        tracks[at] = Track(track.name, centre, widths, closed=False, car=car)
    return tracks
