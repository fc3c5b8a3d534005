import json
import math
import shlex
import signal
from functools import partial

import numpy as np
import pytest
import shapely
from shapes import car_at, field

from cornracer.challenges.duel import duel
from cornracer.challenges.duel.arena import CAR, REACH_M, STEPS, Arena, Observation, ObservedCar
from cornracer.challenges.duel.duelist import GENES, Network, duelists
from cornracer.challenges.duel.evolution import DuelEvolution
from cornracer.challenges.duel.fuzzy import fuzzy
from cornracer.challenges.duel.heuristic import TUNED_K, heuristic
from cornracer.cli import main
from cornracer.sim.free_cars import FreeCars
from cornracer.sim.world import World

SEEDS = [(9, n) for n in range(12)]


def parked(view):
    return 0.0, 0.0


def test_duel_cars_move_exactly_as_track_cars_do():
    on_track, free = car_at(World(field(500)), 0, 0, 0), FreeCars(CAR, (3, 5))
    for steer, speed in np.random.default_rng(0).uniform((-0.3, 0), (0.3, 25), (60, 2)):
        on_track.command(steer, speed)
        on_track.step(2)
        free["steer_command"], free["speed_command"] = steer, speed
        free.move()
    assert [free[name][2, 4] for name in ("x", "y", "heading")] == on_track.poses[0].tolist()


def test_only_the_first_waypoint_counts_and_the_first_car_there_takes_it():
    arena = Arena(SEEDS[:1])
    while not arena.is_over:
        before, waypoints, scores = arena.positions, arena.waypoints.ravel(), arena.scores.copy()
        arena.step([fuzzy(arena.observe(0)), heuristic(arena.observe(1))])
        paths = np.stack([before.ravel(), arena.positions.ravel()], axis=1) - waypoints[0]
        lines = shapely.linestrings(paths.real, paths.imag)
        reached = shapely.distance(shapely.Point(0, 0), lines) <= REACH_M
        gained = (arena.scores - scores).ravel()
        assert gained.sum() == reached.any() and (gained <= reached).all()
        assert arena.waypoints.ravel()[0] == waypoints[gained.sum()]
    assert arena.steps == STEPS == 500 and arena.scores.min() > 0


def test_of_two_cars_that_arrive_in_one_step_the_earlier_scores():
    arena = Arena(SEEDS, 2)
    goal, head_start = arena.waypoints[0], np.array([[3.4, 4.2], [4.2, 3.4]])[..., None]
    arena.cars["x"], arena.cars["y"], arena.cars["speed"] = goal.real, goal.imag - head_start, 20
    arena.positions = arena.cars["x"] + 1j * arena.cars["y"]
    arena.step([(0, 20), (0, 20)])
    assert (arena.scores == np.eye(2)[..., None]).all()


def test_drivers_see_through_noise_and_cars_are_jolted():
    arena = Arena([(3, n) for n in range(400)])
    first, second = arena.observe(0), arena.observe(1)
    errors = [first.waypoints - arena.waypoints, *first.me[:2], *first.other[:2]]
    assert [error.real.std() for error in errors] == pytest.approx([0.25] * 5, rel=0.12)
    assert (first.me.position != second.other.position).all()
    arena.step([(0, 0), (0, 0)])
    assert arena.positions.imag.std() == pytest.approx(0.05, rel=0.1)


def test_a_duel_does_not_depend_on_those_played_beside_it(home):
    genes = np.array([duelists(home).load("duelist").genes] * 3)
    genes[0] = np.random.default_rng(0).normal(size=GENES)
    together, alone = Arena(SEEDS, 3), Arena(SEEDS[7:8])
    together.play(Network(genes), heuristic)
    alone.play(Network(genes[2:]), heuristic)
    assert np.array_equal(together.positions[:, 2, 7], alone.positions.ravel())


@pytest.mark.parametrize("driver", [heuristic, fuzzy])
def test_the_rule_based_rivals_steer_at_the_waypoint_and_collect_several(driver):
    arena = Arena(SEEDS[:2])
    me = ObservedCar(*(np.full((1, 2), value, np.complex64) for value in (0, 8j, 1j)))
    left_and_right = np.array([[[-10 + 10j, 10 + 10j]]] * 3, np.complex64)
    steer, _ = driver(Observation(left_and_right, me, me, arena.observe(0).own_state))
    assert np.sign(steer).tolist() == [[1, -1]]
    assert Arena(SEEDS).play(driver, parked)[0].mean() > 7


def test_the_heuristics_k_beats_a_much_smaller_or_larger_one():
    factors = np.array([1, 0.4, 2.5], np.float32)[:, None]
    arena = Arena([(11, n) for n in range(150)], 3)
    own, others = arena.play(partial(heuristic, k=TUNED_K * factors), fuzzy)
    assert (own - others).mean(axis=1).argmax() == 0


@pytest.mark.parametrize("rival", ["heuristic", "fuzzy"])
def test_the_shipped_duelist_wins_three_quarters_of_200_unseen_duels(rival):
    best = duel(["duelist", rival], 200, seed=31337).table[0]
    assert best.driver == "duelist" and best.wins >= 150


def test_the_duelist_does_not_wait_for_a_car_that_stands_still(home):
    duelist = Network(np.array([duelists(home).load("duelist").genes]))
    assert Arena(SEEDS).play(duelist, parked)[0].mean() > 10


def test_without_drivers_the_built_in_three_play_a_round_robin(capsys):
    assert main(["duel", "--headless", "--json", "--rounds", "10"]) == 0
    table = json.loads(capsys.readouterr().out)["table"]
    assert [row["driver"] for row in table] == ["duelist", "fuzzy", "heuristic"]
    assert sum(row["points"] for row in table) == 30


def test_the_manuals_duel_driver_collects_waypoints(manuals_drivers, script):
    best, worst = duel([script("return 0, 0"), manuals_drivers[1]], 2).table
    assert (best.driver, best.wins) == (str(manuals_drivers[1]), 2)
    assert best.waypoints > 14 and worst.waypoints < 3


def test_a_file_gets_a_new_driver_and_a_true_view_in_each_duel(script):
    checks = (
        "self.n = getattr(self, 'n', 0) + 1; waypoints, me, other = seen; "
        "assert self.n <= 500 and waypoints.shape == (3, 2); "
        f"assert self.n > 1 or abs(me.heading - {math.pi / 2}) + abs(other.x) + abs(me.vy) < 2; "
        "return 0, 0"
    )
    assert duel([script(checks), "fuzzy"], 2).forfeits() == []


def test_a_faulty_file_forfeits_its_matches_and_the_others_play_on(script):
    tournament = duel([script("return 'left'"), "fuzzy", "heuristic"], 4)
    assert tournament.table[-1][1:5] == (0, 0, 0, 8)
    assert sum(row.points for row in tournament.table) == 12
    assert "returned 'left'" in tournament.forfeits()[0]


def test_evolution_improves_on_its_first_champion():
    evolution = DuelEvolution(seed=2, generations=6, population=32)
    history = [evolution.step() for _ in range(6)]
    assert history[-1].lead > history[0].lead + 2
    assert history[-1].champion_lead > history[0].champion_lead


def test_an_evolved_duelist_is_saved_beside_the_others_and_its_command_repeats_it(home, capsys):
    words = ["--json", "--rounds", "1", "--name", "duelist"]
    main(["duel", "--evolve", "--headless", "--generations", "1", "--population", "6", *words])
    first = json.loads(capsys.readouterr().out)["duelist"]
    main([*shlex.split(duelists(home).load(first).command)[1:], *words])
    saved = [duelists(home).load(name) for name in ("duelist", "duelist-2", "duelist-3")]
    assert saved[0].genes != saved[1].genes == saved[2].genes
    assert not any(entry.problem for entry in home.autopilots.entries())


def evolve_until(generation, fault, monkeypatch, *words):
    """Run the command, with `fault` raised in place of that generation."""
    step = DuelEvolution.step

    def step_or_fail(evolution):
        if len(evolution.history) + 1 == generation:
            raise fault
        return step(evolution)

    monkeypatch.setattr(DuelEvolution, "step", step_or_fail)
    return main(["duel", "--evolve", "--headless", "--population", "6", "--rounds", "1", *words])


def test_an_evolution_that_is_killed_leaves_its_champion_in_one_file(home, monkeypatch):
    with pytest.raises(SystemExit):
        evolve_until(4, SystemExit, monkeypatch, "--seed", "1")
    unbroken = DuelEvolution(1, population=6)
    for _ in range(3):
        unbroken.step()
    assert [entry.item for entry in duelists(home).entries()[1:]] == [unbroken.champion]


def test_a_second_ctrl_c_in_the_first_generation_saves_no_random_duelist(home, monkeypatch):
    assert evolve_until(1, KeyboardInterrupt, monkeypatch) == 130
    assert len(duelists(home).paths()) == 1


def test_ctrl_c_ends_an_evolution_after_the_generation_in_hand(home, monkeypatch, capsys):
    step = DuelEvolution.step
    monkeypatch.setattr(
        DuelEvolution, "step", lambda self: signal.raise_signal(signal.SIGINT) or step(self)
    )
    assert main(["duel", "--evolve", "--json", "--headless", "--population=6", "--rounds=1"]) == 0
    assert json.loads(capsys.readouterr().out)["generations"] == 1
    assert len(duelists(home).paths()) == 2


def test_a_folder_that_cannot_be_written_shows_after_one_generation(home, monkeypatch, capsys):
    home.folder.write_text("a file in the way")
    assert evolve_until(2, AssertionError, monkeypatch) == 2
    assert "my-duelist.json" in capsys.readouterr().err


@pytest.mark.parametrize("name", ["me", "fuzzy", "heuristic"])
def test_a_duelist_never_takes_a_name_that_means_another_driver(name):
    assert DuelEvolution(0, name=name).champion.name == f"{name}-2"


@pytest.mark.parametrize(
    ("words", "cause"),
    [
        (["me", "fuzzy"], "window"),
        (["rookie", "fuzzy"], "heuristic, fuzzy, me or a .py file"),
        (["short.json"], "short.json: This is damaged or is not a duelist"),
        (["--rounds", "100001"], "1 to 100,000"),
        (["--generations", "5"], "go with --evolve"),
        (["--evolve", "--population", "1"], "population must be"),
    ],
)
def test_bad_input_is_refused_with_its_cause(words, cause, capsys, tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "short.json").write_text('{"format": 1, "genes": [1, 2]}')
    assert main(["duel", *words, "--headless"]) == 2
    assert cause in capsys.readouterr().err
