"""The kernels of episodes, made of the pieces of `sim/step.py`.

A step here is: move by the action, check for a crash, count the gates, then sense. That is the
order of `drive` begun one piece later, so a car draws the same random numbers in both.
"""

import numpy as np
from numpy.typing import NDArray

from cornracer.base.inlining import inlined
from cornracer.base.simd import WIDTH, prefetch
from cornracer.sim.control import decide
from cornracer.sim.disturbances import first_rng_state
from cornracer.sim.episode_state import EpisodeRules, NextAction, RewardTerms, Scenario, Scratch
from cornracer.sim.jit import kernel
from cornracer.sim.native_list import NativeItems, item_at
from cornracer.sim.near_pieces import near_pieces
from cornracer.sim.physics import move
from cornracer.sim.scaling import Scaling, action_for, command, note_locks, observe
from cornracer.sim.state import CarConstants, Cars, Controller, Floats, Record, Status, Walls
from cornracer.sim.step import after_move, locate, place, report, sense
from cornracer.sim.wide_scan import sense_any_width

FLOATS_PER_LINE = 16  # of the processor's cache


@inlined
def _draw(episode: Record, count: int) -> int:
    """Return a random number below `count`, at most 2**32, from a car's stream (SplitMix64)."""
    episode.stream += np.uint64(0x9E3779B97F4A7C15)
    bits = episode.stream
    bits = (bits ^ bits >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    bits = (bits ^ bits >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return np.int64((bits >> np.uint64(32)) * np.uint64(count) >> np.uint64(32))  # type: ignore[return-value]


@inlined
def _choose_start(
    scenarios: NativeItems, timetables: int, episode: Record, outcomes: NDArray[np.void], slot: int
) -> None:
    """Draw the next episode's scenario and start, and put the start in the car's outcome."""
    seed, episode.track = episode.next_seed, _draw(episode, len(scenarios.rows) // timetables)
    episode.scenario = episode.track * timetables + seed % timetables
    starts = item_at(scenarios, episode.scenario).starts
    outcomes[slot] = starts[_draw(episode, len(starts))]
    outcomes[slot].rng_state = first_rng_state(seed)
    episode.next_seed = _draw(episode, 2**32)
    episode.last_action[0] = episode.last_action[1] = episode.lap_s = episode.best_lap_s = 0


@inlined
def _prefetch_near(walls: Walls, cell: Record) -> None:
    """Fetch the walls that a car may hit. A thousand other cars have used the cache since."""
    for row in range(4):
        prefetch(walls.near, row * walls.near.shape[1] + cell.near)


@inlined
def _prefetch_chains(walls: Walls, cell: Record) -> None:
    """Fetch the first three cache lines of each row of the walls that a car may see."""
    for row in range(3):
        for line in range(3):
            at = min(cell.chain + line * FLOATS_PER_LINE, cell.chain_end)
            prefetch(walls.chains, row * walls.chains.shape[1] + at)


@inlined
def _end_decision(
    car: CarConstants,
    scenario: Scenario,
    batch: Record,
    slot: int,
    outcome: Record,
    episode: Record,
) -> None:
    """Check a car that has moved for a crash, a stall and gates, and time its laps."""
    laps, lap_began_s = outcome.laps, outcome.lap_began_s
    after_move(car, scenario.walls, scenario.course, scenario.rules, batch, slot, outcome)
    if outcome.laps > laps:
        episode.lap_s = outcome.lap_began_s - lap_began_s
        episode.best_lap_s = min(episode.best_lap_s, episode.lap_s) if laps else episode.lap_s


@inlined
def _write_state(
    scenario: Scenario, batch: Record, slot: int, outcome: Record, episode: Record, result: Record
) -> None:
    result.x, result.y = outcome.x + scenario.origin_x, outcome.y + scenario.origin_y
    result.heading, result.speed, result.steer = outcome.heading, outcome.speed, batch.steer[slot]
    result.slip, result.yaw_rate = batch.slip[slot], batch.yaw_rate[slot]
    result.distance_m, result.laps = outcome.distance_m, outcome.laps
    result.lap_s, result.best_lap_s, result.track = episode.lap_s, episode.best_lap_s, episode.track
    result.crashed = outcome.status == Status.CRASHED
    result.stalled = outcome.status == Status.STALLED
    result.finished = outcome.status == Status.FINISHED
    result.terminated = outcome.status != Status.DRIVING


@inlined
def _write_reward(
    car: CarConstants, weights: RewardTerms, steer: float, episode: Record, result: Record
) -> None:
    """Add the reward and its terms to a result that holds the state. Only a step earns any."""
    terms = RewardTerms(0.0, 0.0, 0.0, 0.0, 0.0)
    if episode.due == NextAction.NOTHING:
        terms = RewardTerms(
            progress=result.distance_m - episode.last_distance_m,
            crash=1.0 if result.crashed else 0.0,
            stall=1.0 if result.stalled else 0.0,
            time=car.period,
            steering=abs(steer - episode.last_steer),
        )
    episode.last_distance_m, episode.last_steer = result.distance_m, steer
    result.progress, result.crash, result.stall, result.time, result.steering = terms
    reward = 0.0
    for term in range(len(terms)):
        reward += weights[term] * terms[term]
    result.reward = reward


@kernel
def advance(
    car: CarConstants,
    scaling: Scaling,
    rules: EpisodeRules,
    controller: Controller,
    scenarios: NativeItems,
    cars: Cars,
    episodes: NDArray[np.void],
    actions: NDArray[np.float64],
    observations: Floats,
    results: NDArray[np.void],
    scratch: Scratch,
    first_batch: int,
    end_batch: int,
    moving: bool,
) -> None:
    """Step the cars of these batches by their actions, and write their observations and results.

    A car whose episode has ended begins its next one instead. Unless `moving`, no car moves, and
    only those with a `NextAction` are written. Each stage is done for all of a batch's cars before
    the next, so that their waits for memory and for divisions overlap.
    """
    for index in range(first_batch, end_batch):
        batch, outcomes, first = cars.batches[index], cars.outcomes[index], index * WIDTH
        own = episodes[first : first + WIDTH]
        if moving:
            note_locks(car, scaling, batch, scratch.locks)
            for slot in range(len(own)):
                action, episode = actions[first + slot], own[slot]
                _prefetch_near(item_at(scenarios, episode.scenario).walls, outcomes[slot].cell)
                command(scaling, scratch.locks[slot], action, batch, slot)
                episode.last_action[0], episode.last_action[1] = action[0], action[1]
                episode.due = (
                    NextAction.RESTART.value if episode.ended else NextAction.NOTHING.value
                )
            move(car, batch, 1.0)

        for slot in range(len(own)):
            episode, outcome = own[slot], outcomes[slot]
            if episode.due == NextAction.RESTART:
                _choose_start(scenarios, rules.timetables, episode, outcomes, slot)
                place(batch, slot, outcome)
            elif episode.due == NextAction.OBSERVE:
                outcome.rng_state = episode.scan_rng_state
            elif moving:
                _end_decision(
                    car, item_at(scenarios, episode.scenario), batch, slot, outcome, episode
                )

        for slot in range(len(own)):
            if moving or own[slot].due != NextAction.NOTHING:
                scenario, outcome = item_at(scenarios, own[slot].scenario), outcomes[slot]
                locate(scenario.walls, batch, slot, outcome)
                gate = scenario.course.gates[np.uintp(outcome.gate)]
                pieces = near_pieces(scenario.line, gate, batch.x[slot], batch.y[slot])
                report(scenario.course, batch, slot, outcome, pieces[0], pieces[1])
                _prefetch_chains(scenario.walls, outcome.cell)
                prefetch(results, first + slot)
                prefetch(observations, (first + slot) * observations.shape[1])

        for slot in range(len(own)):
            episode, outcome, result = own[slot], outcomes[slot], results[first + slot]
            if not moving and episode.due == NextAction.NOTHING:
                continue
            scenario, ranges = item_at(scenarios, episode.scenario), scratch.ranges
            _write_state(scenario, batch, slot, outcome, episode, result)
            _write_reward(car, rules.weights, batch.steer_command[slot], episode, result)
            result.time_s = outcome.decisions * car.period
            result.truncated = outcome.decisions >= rules.max_steps
            episode.ended = result.terminated or result.truncated
            episode.due, episode.scan_rng_state = NextAction.NOTHING.value, outcome.rng_state
            walls, fans = scenario.walls, scratch.fans
            sense_any_width(walls, scenario.rules, controller, fans, batch, slot, outcome, ranges)
            observe(car, ranges, outcome.speed, episode.last_action, observations[first + slot])


@kernel
def autopilot_actions(
    car: CarConstants,
    scaling: Scaling,
    controller: Controller,
    scenarios: NativeItems,
    cars: Cars,
    episodes: NDArray[np.void],
    locks: Floats,
    actions: NDArray[np.float64],
) -> None:
    """Write the action that a control law takes for each car. It changes `cars`, so give a copy."""
    for index in range(len(cars.batches)):
        batch, first = cars.batches[index], index * WIDTH
        slots = min(WIDTH, len(episodes) - first)
        for slot in range(slots):
            episode, outcome = episodes[first + slot], cars.outcomes[index, slot]
            scenario, ranges = item_at(scenarios, episode.scenario), batch.ranges[slot]
            outcome.rng_state = episode.scan_rng_state
            locate(scenario.walls, batch, slot, outcome)
            sense(scenario.walls, scenario.rules, controller, batch, slot, outcome, ranges)
        decide(car, car.top_speed, controller, batch, cars.genes[0])
        note_locks(car, scaling, batch, locks)
        for slot in range(slots):
            action_for(scaling, locks[slot], batch, slot, actions[first + slot])
