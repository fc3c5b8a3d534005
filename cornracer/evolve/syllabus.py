"""Chooses the trials of a run: what each generation drives, and what a champion must prove."""

import hashlib
import random
from collections.abc import Sequence
from functools import lru_cache

import numpy as np

from cornracer.evolve.caution import NONE, caution_for
from cornracer.evolve.settings import Settings
from cornracer.evolve.trial import Trial
from cornracer.model.autopilot import Autopilot
from cornracer.model.conditions import IDEAL
from cornracer.sim.rollout import Episode
from cornracer.sim.rules import pack_rules
from cornracer.sim.state import Record
from cornracer.sim.world import World
from cornracer.track.clearance import clear_start_gates
from cornracer.track.model import Track

# A lap counts only if the car survives this far into the next, where it brakes from a higher speed.
RUN_ON_CAR_LENGTHS, RUN_ON_LAPS = 250, 0.5  # the shorter
RUN_ON_WIDTHS = 7.5  # from a random start
PROOF_LAPS = 5
MOST_PLAIN_TRACKS = 6
TRACKS_AT_A_TIME, HARD_AT_A_TIME = 4, 1  # where trials vary
PROOF_STARTS_A_GENERATION = 24  # so a longer proof is driven less often
SEEDS = 64  # flows of traffic


class Syllabus:
    """A plain run repeats one trial. With luck or many tracks, each generation draws a new one."""

    def __init__(self, tracks: list[Track], settings: Settings, autopilot: Autopilot) -> None:
        self._settings, self._starts = settings, settings.starts or 1
        if settings.both_directions:
            tracks = [*tracks, *(track.reversed() for track in tracks)]
        self.worlds = [World(track, autopilot.vehicle, autopilot.ray_range) for track in tracks]
        self.pilot = autopilot
        tracks_key = [track.fingerprint for track in tracks]
        self._identity = (
            tracks_key,
            settings,
            autopilot.pilot,
            autopilot.vehicle,
            autopilot.ray_range,
            autopilot.ray_angles,
        )
        self._caution = caution_for(settings, autopilot.pilot, autopilot.vehicle)
        self._rules = lru_cache(maxsize=2 * SEEDS)(pack_rules)
        self._start_gates = lru_cache(maxsize=None)(clear_start_gates)
        self.varies = (
            self._caution != NONE
            or settings.conditions != IDEAL
            or self._starts > 1
            or len(self.worlds) > MOST_PLAIN_TRACKS
        )
        self.showcase = self._from_the_line(self.worlds[0], 1)  # what the live view shows
        least = self._caution.proof_starts
        self.proof_every = -(-max(len(self.worlds), least) // PROOF_STARTS_A_GENERATION)
        if self.varies:
            draw, starts = random.Random(settings.seed), -(-least // len(self.worlds))
            others = [self._drawn(world, 1, draw) for world in self.worlds for _ in range(starts)]
            self.proof = self._trial(
                "proof", [self._from_the_line(self.worlds[0], PROOF_LAPS), *others]
            )
        else:
            self._plain = self._trial(
                "plain", [self._from_the_line(world, 1) for world in self.worlds]
            )
            self.proof = self._trial(
                "proof", [self._from_the_line(w, PROOF_LAPS) for w in self.worlds]
            )

    def trial(self, generation: int, hard: Sequence[int] = ()) -> Trial:
        """Among many tracks, those of the `hard` episodes of the proof come up more often."""
        if not self.varies:
            return self._plain
        draw = random.Random(f"{self._settings.seed} {generation}")
        worlds = draw.sample(self.worlds, min(len(self.worlds), TRACKS_AT_A_TIME))
        if len(worlds) < len(self.worlds):
            failed = [episode.world for at, episode in enumerate(self.proof.episodes) if at in hard]
            again = draw.sample(failed, min(len(failed), HARD_AT_A_TIME))
            worlds[: len(again)] = again
        most = self._caution.most_margins
        episodes = [self._drawn(w, self._starts, draw, draw.uniform(1, most)) for w in worlds]
        return self._trial((generation, hard), episodes)

    def _trial(self, label: object, episodes: list[Episode]) -> Trial:
        """The tracks, settings, law and label decide the episodes, so they make the memo's key."""
        key = hashlib.sha256(repr((self._identity, label)).encode()).digest()
        return Trial(key, episodes, self._caution.strain_cost)

    def _from_the_line(self, world: World, laps: int) -> Episode:
        """Exactly what a replay with the run's seed drives."""
        seed = self._settings.seed
        start = world.start(laps, run_on_m=_run_on_m(world) * (laps == 1), seed=seed)
        return Episode(world, self._rules(world, self._settings.conditions, seed), start)

    def _drawn(self, world: World, starts: int, draw: random.Random, margins: float = 1) -> Episode:
        conditions, caution, length = self._settings.conditions, self._caution, world.car.length
        seed = self._settings.seed + draw.randrange(SEEDS) * bool(conditions.traffic)
        rules = self._rules(world, conditions, seed)
        rules = rules._replace(
            margin=max(rules.margin, margins * caution.margin * length),
            sensor_noise=max(rules.sensor_noise, caution.noise * length),
            tyre_limit=caution.tyre_limit,
        )
        return Episode(world, rules, np.array([self._start(world, draw) for _ in range(starts)]))

    def _start(self, world: World, draw: random.Random) -> Record:
        """Traffic leaves only the start line clear, and a sprint begins nowhere else."""
        anywhere = world.track.closed and not self._settings.conditions.traffic
        gate = draw.choice(self._start_gates(world.track, world.car)) if anywhere else 0
        run_on = RUN_ON_WIDTHS * world.track.width_m if anywhere else _run_on_m(world)
        return world.start(1, gate, run_on, seed=draw.getrandbits(32))


def _run_on_m(world: World) -> float:
    return min(RUN_ON_CAR_LENGTHS * world.car.length, RUN_ON_LAPS * world.track.length_m)
