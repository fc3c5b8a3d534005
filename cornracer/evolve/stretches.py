"""Draws the stretches of road that a guided, randomised or racing run trains on.

A lap holds one draw of a car's faults, and at most one obstacle. Several short stretches cost the
same, and try each genome on several.
"""

import random
from collections.abc import Callable, Sequence
from functools import cache, lru_cache

import numpy as np

from cornracer.base.errors import CornRacerError
from cornracer.evolve.obstacles import Roadway
from cornracer.evolve.settings import Settings
from cornracer.evolve.trial import Stretch
from cornracer.model.autopilot import Autopilot
from cornracer.model.faults import Faults, draw_faults
from cornracer.sim.grid import starting_grid
from cornracer.sim.heat import HeatEpisode
from cornracer.sim.rollout import Episode
from cornracer.sim.rules import measuring_clearance, with_laser_faults
from cornracer.sim.state import Floats, Rules
from cornracer.sim.world import World
from cornracer.track.clearance import clear_start_gates

GATES = 16  # in a stretch, at least; they lie about one and a half road widths apart
FEWEST_GATES = 4
OBSTACLE_GATES = (2, 8)  # from the start to an obstacle
GATES_BEYOND = 3  # that obstacle
LOWEST_LIMIT = 1 / 8  # of the car's top speed
UNKNOWN_TRACK_FAULTS = 0.4  # of their sizes: a margin for tracks unlike any that were trained on
MOST_FOLLOWERS = 3  # on a stretch; among more that never give way, contact is often unavoidable
FOLLOWERS_SHARE = 0.75  # of the stretches of a run with rivals


class StretchSampler:
    """The stretches of one run."""

    def __init__(
        self,
        settings: Settings,
        autopilot: Autopilot,
        rules_for: Callable[[World, random.Random], Rules],
    ) -> None:
        """`rules_for` gives the rules of the run's conditions and margins in a world."""
        self._settings, self._rules_for = settings, rules_for
        self._roadway = cache(Roadway)
        self._start_gates = cache(self._find_start_gates)
        self._grid = lru_cache(maxsize=1000)(self._find_grid)
        car, has_obstacles = autopilot.vehicle, settings.randomize and autopilot.law.for_real_cars
        self._top_speed = min(autopilot.max_speed or car.top_speed, car.top_speed)
        self._box_share = car.vary_box if has_obstacles else 0.0
        self._barrier_share = car.vary_barrier if has_obstacles else 0.0
        margin = UNKNOWN_TRACK_FAULTS if settings.generated else 0.0
        self._fault_share = settings.fault_size if settings.randomize else margin
        self._limit_share = car.vary_speed_limit * autopilot.guided

    def draw(
        self, worlds: Sequence[World], rng: random.Random, champions: Sequence[Floats] = ()
    ) -> list[Stretch]:
        """Return a stretch in each world. The first is a whole lap, so that there are lap times.

        With rivals the last is a heat, against copies of the car and any earlier `champions`.
        """
        if self._settings.conditions.traffic:  # which leaves only the start line clear
            return [self.lap(world, rng) for world in worlds]
        # The kinds are dealt evenly, so that every generation has its share of each.
        others = len(worlds) - 1
        shares = [(place + rng.random()) / others for place in range(others)]
        stretches = [
            self._stretch(w, share, rng) for w, share in zip(worlds[1:], shares, strict=True)
        ]
        heat = self._heat(worlds[-1], rng, champions) if self._settings.rivals else None
        return [self.lap(worlds[0], rng), *stretches, *([heat] if heat else [])]

    def lap(self, world: World, rng: random.Random) -> Stretch:
        """Return one lap from a random place, or the whole of a sprint."""
        anywhere = world.track.closed and not self._settings.conditions.traffic
        gate = rng.choice(self._start_gates(world)) if anywhere else 0
        start = world.start(1, gate, seed=rng.getrandbits(32))
        return Stretch(Episode(*self._car_and_rules(world, rng), start), world.track.length_m)

    def _stretch(self, world: World, share: float, rng: random.Random) -> Stretch:
        """Return a stretch of the kind that `share`, from 0 to 1, falls on."""
        gate = rng.choice(self._start_gates(world))
        faulty_world, rules = self._car_and_rules(world, rng)
        legs = np.roll(world.course.gates["leg_m"], -gate).astype(float)
        to_gate_m = np.cumsum(legs if world.track.closed else legs[: len(legs) - gate])
        from_m = float(world.track.along[world.course.gates["first_point"][gate]])
        # A fast car needs a long stretch, or it would never learn to brake from its top speed.
        gathering = int(np.searchsorted(to_gate_m, self._top_speed**2 / world.car.drive))
        gates, roadway = min(max(GATES, gathering), len(to_gate_m)), self._roadway(world)

        if self._settings.rivals:  # they take the first shares, which become negative
            share = (share - FOLLOWERS_SHARE) / (1 - FOLLOWERS_SHARE)
        if share >= 0 and rng.random() < self._limit_share:
            least = min(LOWEST_LIMIT * world.car.top_speed, self._top_speed)
            limit = least * (0.75 * self._top_speed / least) ** rng.random()
            rules = rules._replace(speed_limit=limit)
            gates = min(max(round(1.5 * GATES * limit / world.car.top_speed), FEWEST_GATES), gates)

        is_closed, rivals_s = 0 <= share < self._barrier_share, tuple[float, ...]()
        if share < 0:
            count = rng.randint(1, min(self._settings.rivals, MOST_FOLLOWERS))
            traffic, rivals_s = roadway.rivals(count, from_m, from_m + to_gate_m[gates - 1], rng)
            rules = rules._replace(traffic=traffic)
        elif share < self._barrier_share + self._box_share:
            before = max(min(rng.randint(*OBSTACLE_GATES), gates - 2), 1)
            at_m = from_m + to_gate_m[before - 1] + rng.random() * legs[before % len(legs)]
            traffic = roadway.barrier(at_m) if is_closed else roadway.box(at_m, rng)
            rules, gates = rules._replace(traffic=traffic), min(before + GATES_BEYOND, gates)

        start = world.start(1, gate, seed=rng.getrandbits(32))
        start["gates_to_pass"] = gates
        episode, is_blocked = Episode(faulty_world, rules, start), rules.traffic.vertices > 0
        return Stretch(episode, to_gate_m[gates - 1], is_closed, is_blocked, rivals_s)

    def _heat(
        self, world: World, rng: random.Random, champions: Sequence[Floats]
    ) -> Stretch | None:
        """Return a race from a grid, or None where the track has no room for one."""
        gate = rng.choice(self._start_gates(world))
        grid = self._grid(world, gate) if world.track.closed else None
        if grid is None:
            return None
        starts, gates = grid.copy(), min(GATES, len(world.course.gates))
        starts["gates_to_pass"] = gates
        starts["rng_state"] = [rng.getrandbits(32) for _ in starts]
        rivals = [
            rng.choice(champions) if champions and rng.random() < 0.25 else None for _ in starts[1:]
        ]
        episode = HeatEpisode(*self._car_and_rules(world, rng), starts, [*rivals, None])
        length_m = float(np.roll(world.course.gates["leg_m"], -gate)[:gates].sum())
        return Stretch(episode, length_m, may_be_blocked=True)

    def _car_and_rules(self, world: World, rng: random.Random) -> tuple[World, Rules]:
        rules = measuring_clearance(self._rules_for(world, rng), world)
        if not self._fault_share:
            return world, rules
        faults = Faults(*(size * self._fault_share for size in draw_faults(world.car, rng)))
        return world.with_faults(faults), with_laser_faults(rules, faults)

    def _find_start_gates(self, world: World) -> list[int]:
        gates = clear_start_gates(world.track, world.car)
        last = len(world.course.gates) - FEWEST_GATES
        return [gate for gate in gates if world.track.closed or gate == 0 or gate <= last]

    def _find_grid(self, world: World, gate: int) -> np.ndarray | None:
        try:
            return starting_grid(world, 1 + self._settings.rivals, line_gate=gate)
        except CornRacerError:
            return None
