import json
import random

import numpy as np
import pytest
from shapes import figure_eight, finger, ring

from cornracer import api
from cornracer.evolve.checkpoint import read_checkpoint
from cornracer.evolve.cma import NOISY, REPEATABLE, CmaEs
from cornracer.evolve.genetic import GeneticAlgorithm
from cornracer.evolve.memo import Memo
from cornracer.evolve.sampler import EpisodeSampler
from cornracer.evolve.scores import Scores
from cornracer.model.autopilot import blank_autopilot
from cornracer.model.car import CARS, ROAD
from cornracer.sim.simulator import Simulator
from cornracer.sim.state import Status

KINDS = {
    "classic": {},
    "classic by cma": {"search": "cma"},
    "net": {"pilot": "net"},
    "net by tournament": {"pilot": "net", "search": "tournament"},
    "noisy": {"conditions": api.Conditions(sensor_noise=0.5, control_error="random")},
    "generated": {"generated": 3, "both_directions": True},
}


def short_run(**options):
    return api.evolve(ring(), **{"seed": 4, "population": 24, "generations": 8, **options})


@pytest.mark.parametrize("make", [figure_eight, lambda: finger(10), lambda: "grand-prix"])
def test_a_default_run_laps_by_generation_15_and_its_champion_keeps_lapping(make):
    track = make()
    run = api.evolve(track, seed=0, generations=15)
    laps = api.replay(run.files.autopilot, track, laps=5).lap_s
    assert len(laps) == 5
    assert laps[0] == run.champion.lap_s


@pytest.mark.parametrize("kind", KINDS)
def test_neither_workers_nor_a_stop_change_the_champion(kind):
    whole = short_run(workers=1, **KINDS[kind])
    half = short_run(workers=3, generations=3, **KINDS[kind])
    random.seed(1)
    resumed = api.Run.resume(half.files.checkpoint, generations=8, workers=2).finish()
    assert resumed.champion.genes == whole.champion.genes
    assert [past.mean_m for past in resumed.history] == [past.mean_m for past in whole.history]
    assert resumed.files.autopilot == half.files.autopilot
    assert api.load_autopilot(resumed.files.autopilot).genes == whole.champion.genes


def test_the_watched_cars_drive_the_runs_that_were_scored():
    run = short_run(population=21, generations=1)
    simulator = run.watch(run.last_genomes)
    while simulator.driving.any():
        simulator.step(7)
    assert simulator.outcomes["distance_m"].tolist() == run.last_results.distance_m.tolist()


def test_a_run_leaves_the_global_random_numbers_alone():
    before = random.getstate()
    short_run()
    assert random.getstate() == before


def test_the_champion_never_gets_worse_and_survivors_come_from_the_memo():
    run = short_run(population=60, generations=12)
    laps = [past.lap_s for past in run.history if past.lap_s]
    assert laps == sorted(laps, reverse=True)
    assert laps[-1] < laps[0]
    assert all(past.memo_hits >= 20 for past in run.history[1:])


def test_tournaments_choose_a_third_as_parents_and_the_search_finds_a_known_optimum():
    search = GeneticAlgorithm(api.Settings(seed=1, population=90), blank_autopilot("classic", ROAD))
    optimum = np.linspace(-0.5, 0.8, 20)  # lopsided, so that evening out children cannot find it
    for _ in range(80):
        cars = search.ask()
        errors = ((cars - optimum) ** 2).sum(axis=1)
        search.tell(Scores.of(-errors), cars[errors.argmin()])
        assert all((cars == survivor).all(axis=1).any() for survivor in search.ask()[: 1 + 30])
    assert cars[errors.argmin()] == pytest.approx(optimum, abs=0.05)


@pytest.mark.parametrize("params", [NOISY, REPEATABLE])
def test_cma_learns_the_shape_of_a_slanted_valley_and_finds_its_known_floor(params):
    search = CmaEs(1, 40, [0.0] * 8, params=params)
    floor, axes = np.linspace(-1, 2, 8), np.linalg.qr(np.vander(np.arange(8.0)))[0]
    misses = []
    for _ in range(200):
        offsets = search.ask() - floor
        search.tell(Scores.of(-((offsets @ axes * np.logspace(0, 2, 8)) ** 2).sum(axis=1)), None)
        misses.append(abs(offsets[0]).max())
    assert min(misses) < 1e-3


def test_it_makes_no_difference_when_cma_does_its_deferred_work_or_whether_it_is_restored():
    eager, lazy, restored = (CmaEs(1, 9, [0.0] * 5) for _ in "abc")
    for _ in range(6):
        scores = Scores.of(eager.ask().sum(axis=1))
        for search in (eager, lazy, restored):
            search.tell(scores, None)
        eager.do_deferred_work()
        restored.restore(restored.state())
        assert (eager.ask() == lazy.ask()).all() and (eager.ask() == restored.ask()).all()


def test_the_memo_simulates_each_car_once_and_stays_bounded():
    memo, simulated = Memo(5, np.dtype(float)), []

    def simulate(genomes):
        simulated.extend(genomes[:, 0])
        return genomes[:, 0].astype(float)

    def look_up(key, *genes):
        cars = np.array(genes, np.float32)[:, None]
        return memo.look_up(key, cars, simulate)[:, 0].tolist()

    assert look_up(b"a", 1, 2, 1) == [1, 2, 1]
    assert look_up(b"a", 2, 3) == [2, 3]
    assert (simulated, memo.hits) == ([1, 2, 3], 2)
    look_up(b"b", 2)
    assert simulated == [1, 2, 3, 2]
    assert look_up(b"a", *range(9)) == list(range(9))
    assert len(memo) == 5


def test_every_track_car_law_and_condition_has_its_own_memo_key():
    def key(track=None, pilot="classic", car="road", **conditions):
        settings = api.Settings(seed=1, conditions=api.Conditions(**conditions))
        return (
            EpisodeSampler([track or ring()], settings, blank_autopilot(pilot, CARS[car]))
            .trial(0)
            .key
        )

    others = [key(ring(81)), key(ring(width=15)), key(ring().reversed()), key(pilot="net")]
    others += [key(car="f1tenth"), key(sensor_noise=1), key(sensor_noise=2), key(traffic=2)]
    assert key() == key()
    assert len({key(), *others}) == 1 + len(others)


def test_a_promoted_classic_drives_exactly_as_it_did():
    rookie = api.load_autopilot("rookie")
    classic, net = (api.replay(pilot, "clover") for pilot in (rookie, rookie.as_pilot("net")))
    assert (classic.telemetry == net.telemetry).all()
    run = api.evolve("clover", origin="rookie", pilot="net", seed=1, population=12, generations=1)
    assert run.champion.pilot == "net"
    assert run.champion.lap_s <= classic.lap_s[0]


def test_a_run_that_cannot_improve_says_so():
    with api.Run.start(
        [ring()], api.Settings(seed=1, population=8, mutation=0, crossover=0)
    ) as run:
        stuck = [run.step() and run.has_plateaued for _ in range(22)]
    assert (stuck[5], stuck[-1]) == (False, True)


def test_the_log_has_a_line_per_generation_even_after_a_resume():
    run = short_run(generations=3)
    with run.files.log.open("a") as log:
        log.write("generation    4  cut off by a cra")
    api.Run.resume("last", generations=5).finish()
    lines = [line.split() for line in run.files.log.read_text().splitlines() if line[0] != "#"]
    assert [int(words[1]) for words in lines] == [1, 2, 3, 4, 5]
    assert [float(word) for word in lines[2][-20:]] == pytest.approx(run.champion.genes, abs=5e-4)


def laps_of(run, genes, track):
    return len(api.replay(run.champion.with_genes(genes), track, laps=5).lap_s)


@pytest.mark.parametrize("seed", range(8))
def test_even_the_shortest_run_promotes_its_best_car_that_keeps_lapping(seed):
    run = api.evolve("oval", seed=seed, generations=1)
    results = run.last_results
    finishers = np.flatnonzero(results.finished_starts[0])
    lasting = [car for car in finishers if laps_of(run, run.last_genomes[car], "oval") == 5]
    assert laps_of(run, np.array(run.champion.genes), "oval") == 5
    assert run.champion.lap_s == min(results.lap_s[lasting])


def test_a_car_that_has_failed_validation_no_longer_counts_as_a_finisher():
    with api.Run.start([api.load_track("oval")], api.Settings(seed=3)) as run:
        marked = []
        while len(run.history) < 4:
            run.step()
            results = run.last_results
            marked += list(run.last_genomes[results.finished_starts[0] & ~results.finished])
    assert marked
    assert all(0 < laps_of(run, genes, "oval") < 5 for genes in marked)


def test_waiting_for_each_validation_changes_neither_history_nor_log():
    hurried = short_run(workers=2)
    with api.Run.start([ring()], api.Settings(seed=4, population=24), workers=2) as patient:
        seen = [patient.step() for _ in range(8)]
    assert seen == hurried.history
    logs = [run.files.log.read_text().partition("\ngeneration")[2] for run in (hurried, patient)]
    assert logs[0] == logs[1] and logs[0].count("\n") == 8


def test_where_trials_vary_the_centre_is_averaged_and_its_failures_come_up_again():
    settings = api.Settings(seed=1, population=8, pilot="net", generated=12)
    with api.Run.start([], settings) as run:
        centres = [run.step() and run.last_genomes[0] for _ in range(2)]
    saved = read_checkpoint(run.files.checkpoint)
    assert saved.average == pytest.approx(0.2 * centres[0] + 0.8 * centres[1], abs=1e-6)
    sampler = EpisodeSampler(run.tracks, run.settings, run.champion)
    validation = sampler.validation.episodes
    simulators = [
        Simulator(w, run.champion, centres[1:], rules=r, start=start) for w, r, start in validation
    ]
    ends = [simulator.step(10**6) or simulator.outcomes["status"][0] for simulator in simulators]
    assert saved.hard == [at for at, end in enumerate(ends) if end != Status.FINISHED] != []
    for generation in range(10):
        assert validation[5].world in [
            world for world, *_ in sampler.trial(generation, [5]).episodes
        ]
    assert [track.closed for track in run.tracks].count(False) == 1


@pytest.mark.parametrize(
    ("options", "starts", "validation_starts"),
    [({}, 2, 96), ({"starts": 1}, 1, 96), ({"generated": 3}, 1, 96), ({"pilot": "classic"}, 1, 0)],
)
def test_a_plain_net_for_a_real_car_is_tried_from_more_starts(options, starts, validation_starts):
    plain = {"pilot": "net", "guided": False, "randomize": False}
    settings = api.Settings(seed=1, population=4, **plain | options)
    with api.Run.start([api.generate_track(1, "f1tenth")], settings) as run:
        run.step()
    sampler = EpisodeSampler(run.tracks, run.settings, run.champion)
    assert sampler.trial(0).episodes[0].starts.size == starts
    assert len(sampler.validation.episodes) == 1 + validation_starts


def test_a_run_closed_before_its_first_generation_can_be_resumed():
    api.Run.start([ring()], api.Settings(seed=4, population=24)).close()
    assert api.Run.resume(generations=8).finish().champion.genes == short_run().champion.genes


def test_a_resumed_champion_holds_the_record_by_its_driving_and_not_by_its_saved_score():
    path = short_run(generations=3).files.checkpoint
    saved = json.loads(path.read_text())
    saved["champion"][1][:2] = 1e6, 0.001
    path.write_text(json.dumps(saved))
    resumed = api.Run.resume(path, generations=8).finish()
    assert resumed.champion.genes == short_run().champion.genes
    assert any(past.champion for past in resumed.history[3:])


def test_a_run_can_start_from_the_largest_genes():
    origin = blank_autopilot("classic", ROAD).with_genes(np.full(20, 1e6))
    assert np.abs(short_run(origin=origin, generations=1).last_genomes).max() == 1e6


@pytest.mark.parametrize(
    "damage",
    [
        lambda saved: saved["history"][0].__setitem__(8, None),
        lambda saved: saved.update(average=[1.0] * 19),
        lambda saved: saved.update(average=[1e30] * 20),
    ],
    ids=["no first champion", "short average", "huge average"],
)
def test_a_checkpoint_whose_cars_are_damaged_is_refused(damage):
    path = short_run().files.checkpoint
    damage(saved := json.loads(path.read_text()))
    path.write_text(json.dumps(saved))
    with pytest.raises(api.CornRacerError, match="champion"):
        api.Run.resume(path)


def test_a_run_in_progress_cannot_be_resumed_beside_itself():
    with api.Run.start([ring()]), pytest.raises(api.CornRacerError, match="another window"):
        api.Run.resume("last")
