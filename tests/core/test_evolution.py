import json
import random

import numpy as np
import pytest
from shapes import figure_eight, finger, ring

from cornracer import api
from cornracer.autopilot import blank_autopilot
from cornracer.evolve.genetic import GeneticSearch
from cornracer.evolve.memo import Memo
from cornracer.evolve.score import Score
from cornracer.evolve.syllabus import Syllabus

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
    fleet = run.watch(run.last_genomes)
    while fleet.driving.any():
        fleet.step(7)
    assert fleet.tallies["distance_m"].tolist() == [score.distance_m for score in run.last_scores]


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
    search = GeneticSearch(api.Settings(seed=1, population=90), blank_autopilot("classic", "road"))
    optimum = np.linspace(-0.5, 0.8, 20)  # lopsided, so that evening out children cannot find it
    for _ in range(80):
        cars = search.ask()
        errors = ((cars - optimum) ** 2).sum(axis=1)
        search.tell(
            [Score(-error, 0, False, None, None) for error in errors], cars[errors.argmin()]
        )
        assert all((cars == survivor).all(axis=1).any() for survivor in search.ask()[: 1 + 30])
    assert cars[errors.argmin()] == pytest.approx(optimum, abs=0.05)


def test_the_memo_simulates_each_car_once_and_stays_bounded():
    memo, simulated = Memo(5), []

    def simulate(genomes):
        simulated.extend(genomes[:, 0])
        return [Score(gene, 0, False, None, None) for gene in genomes[:, 0]]

    def look_up(key, *genes):
        cars = np.array(genes, np.float32)[:, None]
        return [score.distance_m for score in memo.look_up(key, cars, simulate)]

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
        return Syllabus([track or ring()], settings, blank_autopilot(pilot, car)).trial(0).key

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


def test_a_contender_that_crashes_on_a_later_lap_is_never_the_champion():
    failed = 0
    with api.Run.start([api.load_track("hairpins")], api.Settings(seed=2, population=60)) as run:
        while len(run.history) < 20:
            run.step()
            best = max(zip(run.last_scores, run.last_genomes, strict=True), key=lambda p: p[0].rank)
            if best[0].finished:
                car = run.champion.with_genes(best[1])
                failed += len(api.replay(car, "hairpins", laps=5).lap_s) < 5
    assert failed  # or this run would not show it
    assert len(api.replay(run.champion, "hairpins", laps=5).lap_s) == 5


@pytest.mark.parametrize(
    "damage",
    [
        lambda saved: saved["history"][0].__setitem__(-1, None),
        lambda saved: saved.update(contenders=[[1.0] * 19]),
        lambda saved: saved.update(average=[1e30] * 20),
    ],
    ids=["no first champion", "short contender", "huge average"],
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
