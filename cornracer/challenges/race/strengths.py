"""Rivals at several strengths for a person to race, made from the autopilots that are at hand."""

import math
from collections.abc import Sequence
from contextlib import suppress
from typing import NamedTuple

import numpy as np
from msgspec.structs import replace

from cornracer.base.errors import CornRacerError
from cornracer.challenges.race.contact_race import ContactRace
from cornracer.challenges.race.entrant import GAP_NAMES, Entrant
from cornracer.challenges.race.racer import RaceSetup
from cornracer.evolve.checkpoint import SUFFIX, read_checkpoint, saved_runs
from cornracer.evolve.generation import Generation
from cornracer.model.autopilot import Autopilot
from cornracer.model.car import Car
from cornracer.model.conditions import IDEAL
from cornracer.sim.heat import Heat
from cornracer.sim.state import ENDLESS, Status
from cornracer.sim.world import world_of
from cornracer.store.home import Home
from cornracer.track.model import Track
from cornracer.track.reference import reference_lap

NAMES = ("Easy", "Medium", "Hard", "Champion")
BACK_MARKERS = {"Snail": 1.3, "Tortoise": 1.15}  # their lap times over Easy's
FIELD = 3  # rivals in a race
EASY_OVER_IDEAL = 2.6  # Easy's lap time, in reference laps
EASY_OVER_CHAMPION = 1.5  # and at least this, in the champion's laps
EASY_WIDTHS = 1.0  # of the road that it covers in a second, at most, since people react slowly
CLOSE_ENOUGH = 1.05  # a lap time within this factor of the wanted one needs no speed limit
BISECTIONS = 9
MOST_CHAMPIONS = 24  # of a run, that are timed
TRAFFIC_TRAINED = "racer"  # how the names of the shipped drivers that can follow a car begin


class Rival(NamedTuple):
    """A driver with any speed limit, and its lap from rest when it is alone on the track."""

    autopilot: Autopilot | None  # None is the built-in rival
    lap_s: float
    speed_limit: float = math.inf  # m/s

    def entrant(self, name: str) -> Entrant:
        """Return it as an entrant of this name."""
        return Entrant(name, self.autopilot, speed_limit=self.speed_limit)


class Strength(NamedTuple):
    """A choice of rivals to race."""

    name: str
    field: list[Entrant]  # in the order of the grid; the first is the one to beat
    lap_s: float | None  # the first one's, if it laps


def strengths_on(
    track: Track,
    car: Car,
    shipped: Sequence[Autopilot],
    champion: Autopilot | None = None,
    earlier: Sequence[Autopilot] = (),
) -> list[Strength]:
    """Return the strengths for a track, the weakest first. All the autopilots must be in `car`.

    The strongest is `champion`, or else the best shipped driver. The others are `earlier` champions
    of its run, or shipped drivers where there are none, held to a speed at which they lap in the
    wanted time. Each races together with the next weaker ones. A `champion` that cannot lap is
    offered first, alone. The built-in rival stands in where no autopilot can do the time.
    """
    chosen, own = _timed(track, [champion] if champion else []), _timed(track, earlier)
    racers = [one for one in shipped if one.name.startswith(TRAFFIC_TRAINED)]
    others = _timed(track, racers) or _timed(track, shipped)
    unready = [_alone(Entrant("Learner", champion))] if champion and not chosen else []
    top = min(chosen or others or [_built_in(track, car, math.inf)], key=lambda one: one.lap_s)
    if top.lap_s == math.inf:
        return [*unready, _alone(Entrant(GAP_NAMES[0]))]
    pools = (own + chosen, others) if own else (others, chosen)
    ideal_s, steerable_s = (
        reference_lap(track, car).time_s,
        track.length_m / (EASY_WIDTHS * track.width_m),
    )
    easy_s = max(EASY_OVER_IDEAL * ideal_s, EASY_OVER_CHAMPION * top.lap_s, steerable_s)
    wanted = {name: share * easy_s for name, share in BACK_MARKERS.items()}
    wanted |= zip(NAMES[:-1], np.geomspace(easy_s, top.lap_s, len(NAMES)).tolist(), strict=False)
    rivals = {
        name: _rival_for(track, pools, lap_s) or _built_in(track, car, track.length_m / lap_s)
        for name, lap_s in wanted.items()
    }
    strengths, field, weaker_s = unready, list[Entrant](), math.inf
    for name, rival in (rivals | {NAMES[-1]: top}).items():
        if rival.lap_s < weaker_s:
            field, weaker_s = [rival.entrant(name), *field][:FIELD], rival.lap_s
            strengths += [Strength(name, field, rival.lap_s)] * (name in NAMES)
    return strengths


def lapping_champions(like: Autopilot, history: Sequence[Generation]) -> list[Autopilot]:
    """Return a spread of a run's champions that could lap. `like` has the run's law and rays."""
    lapping = [(past.number, past.champion) for past in history if past.champion and past.lap_s]
    if len(lapping) > MOST_CHAMPIONS:  # the early ones differ the most
        picks = np.unique(np.geomspace(1, len(lapping), MOST_CHAMPIONS).round().astype(int))
        lapping = [lapping[pick - 1] for pick in picks]
    return [
        replace(like.with_genes(np.frombuffer(genes, np.float32)), name=f"generation {number}")
        for number, genes in lapping
    ]


def saved_champions(home: Home, autopilot: Autopilot) -> list[Autopilot]:
    """Return the `lapping_champions` of the run that made an autopilot, if it is still saved."""
    with suppress(CornRacerError):
        for path in saved_runs(home):
            if path.name == f"{autopilot.run}{SUFFIX}":
                saved = read_checkpoint(path)
                return lapping_champions(saved.origin.in_car(autopilot.vehicle), saved.history)
    return []


def _alone(entrant: Entrant) -> Strength:
    return Strength(entrant.name.capitalize(), [entrant], None)


def _built_in(track: Track, car: Car, speed_limit: float) -> Rival:
    """Return the built-in rival under a speed limit. It is too slow to time more than once."""
    entrant = Entrant(GAP_NAMES[0], speed_limit=speed_limit)
    race = ContactRace([entrant], RaceSetup(track, car, 1, IDEAL, 0, "bump"), keep_trail=False)
    race.finish()
    return Rival(None, race.results[0].time_s or math.inf, speed_limit)


def _timed(track: Track, autopilots: Sequence[Autopilot]) -> list[Rival]:
    """Return those that lap the track."""
    rivals = [Rival(one, _lap_s(track, one, math.inf)) for one in autopilots]
    return [rival for rival in rivals if rival.lap_s < math.inf]


def _lap_s(track: Track, autopilot: Autopilot, speed_limit: float) -> float:
    """Return the first of two laps in seconds, or infinity if the car crashes or stalls."""
    world = world_of(track, autopilot.vehicle, autopilot.ray_range)
    heat = Heat(world, [autopilot], [world.start(2)])
    heat.limit_speed(0, speed_limit)
    heat.step(ENDLESS)
    outcome = heat.outcomes[0]
    return float(outcome["first_lap_s"]) if outcome["status"] == Status.FINISHED else math.inf


def _rival_for(track: Track, pools: Sequence[Sequence[Rival]], wanted_s: float) -> Rival | None:
    """Return a rival that laps in about `wanted_s`: the slowest of a pool that can be made to."""
    for pool in pools:
        for rival in sorted(pool, key=lambda one: -one.lap_s):
            if rival.lap_s < wanted_s * CLOSE_ENOUGH:
                held = _held_back(track, rival, wanted_s)
                if wanted_s / CLOSE_ENOUGH < held.lap_s < wanted_s * CLOSE_ENOUGH:
                    return held
    return None


def _held_back(track: Track, rival: Rival, wanted_s: float) -> Rival:
    """Return the rival with the speed limit that brings its lap nearest to `wanted_s`."""
    if not rival.autopilot or rival.lap_s * CLOSE_ENOUGH > wanted_s:
        return rival
    tried, low, high = [], track.length_m / wanted_s / 2, rival.autopilot.vehicle.top_speed
    for _ in range(BISECTIONS):
        limit = math.sqrt(low * high)
        tried.append(Rival(rival.autopilot, _lap_s(track, rival.autopilot, limit), limit))
        low, high = (limit, high) if tried[-1].lap_s > wanted_s else (low, limit)
    return min(tried, key=lambda one: abs(one.lap_s - wanted_s))
