import numpy as np
import pygame
import pytest
from evolving import SMALL, evolve, watch_until
from harness import Window
from PIL import Image

from cornracer import api
from cornracer.app.features.evolve.screen import EvolveScreen
from cornracer.app.ui.genome_view import explain, ray_at
from cornracer.evolve.run import Run
from cornracer.evolve.settings import Settings


def test_turbo_in_the_window_ends_with_the_champion_of_a_headless_run(window, home):
    run = Run.start([home.tracks.load("oval")], Settings(**SMALL), home=home, generations=8)
    window.app.push(EvolveScreen(window.app, run, limited=True, leave_at_limit=True))
    window.until(lambda: not window.app.screens)
    assert len(run.history) == 8
    assert (
        run.champion.genes == api.evolve("oval", generations=8, workers=1, **SMALL).champion.genes
    )


def test_a_run_closed_with_the_window_resumes_from_the_garage_as_if_never_stopped(window, home):
    run = evolve(window, home, 3).run
    window.send(pygame.QUIT)
    assert home.autopilots.load(run.files.autopilot).genes == run.champion.genes
    again = Window(home)
    again.press("g")
    again.click("Runs")
    again.settle()
    again.click("Resume")
    again.settle()
    resumed = watch_until(again, 7).run
    again.close()
    assert resumed.champion.genes == api.evolve("oval", generations=7, **SMALL).champion.genes


def test_a_resumed_run_that_is_already_at_its_limit_shows_its_champion(window, home):
    done = api.evolve("oval", generations=3, **SMALL)
    window.app.push(EvolveScreen(window.app, Run.resume(home=home), limited=True))
    window.until(lambda: window.screen.population)
    assert window.screen.population.genomes.tolist() == [done.champion.genes]


def test_a_log_that_cannot_be_written_stops_the_run_with_a_message(window, home):
    screen = evolve(window, home)
    screen.run.files.log.unlink()
    screen.run.files.log.mkdir()
    window.press("n")
    window.until(lambda: "stopped" in screen.advice())
    assert screen.run.files.log.name in screen.advice()


def test_watching_moves_on_by_itself_and_pause_holds_it(window, home):
    screen = evolve(window, home)
    window.until(lambda: screen.population.number == 2, dt=0.1)
    window.press("space")
    held = screen.population.time_s
    window.frames(10, dt=0.1)
    assert (screen.population.time_s, len(screen.run.history)) == (held, 2)


def test_the_pace_is_simulated_seconds_to_each_real_one(window, home):
    screen = evolve(window, home, 5)
    window.press("-")
    before = screen.population.time_s
    window.frames(10, dt=0.1)
    assert screen.population.time_s - before == pytest.approx(4)


def test_clicking_the_chart_shows_that_generations_champion(window, home):
    screen = evolve(window, home, 6)
    window.until(lambda: screen.sidebar.chart.generations == 6, dt=0)
    box = window.find("Generation").rect
    window.click((round(box.x + screen.sidebar.chart.x_of(2)), box.centery))
    assert screen.population.genomes.tolist() == [screen.run.champion_of(2).genes]
    window.click("Live")
    window.until(lambda: screen.population.simulator.size == 40)


def test_clicking_a_car_follows_it(window, home):
    screen = evolve(window, home, 5)
    window.frames(6, dt=0.1)
    window.press("space")
    population = screen.population
    last = np.where(
        population.simulator.driving, population.simulator.outcomes["distance_m"], np.inf
    ).argmin()
    window.click(screen.camera.to_pixel(population.poses[last]))
    assert np.hypot(*(screen.chased_pose() - population.poses[last])[:2]) < 1
    assert screen.chasing


def test_a_run_that_cannot_improve_says_so(window, home):
    screen = evolve(window, home, mutation=0, crossover=0)
    assert screen.advice() == ""
    window.click("Turbo")
    window.until(lambda: len(screen.run.history) > 25)
    assert screen.advice().startswith("No better for")


def test_settings_start_a_new_run_with_them(window, home):
    first = evolve(window, home)
    window.press("s")
    window.click("More cars")
    window.click("Tracks and rays")
    window.click("Both ways")
    window.click("To the wall")
    window.click("Basics")
    window.click("The same seed")
    window.press("end")
    window.type("7")
    window.click("Start evolving")
    window.settle()
    settings = window.screen.run.settings
    assert (settings.population, settings.seed, settings.both_directions) == (20, 37, True)
    assert settings.conditions.control_error == "adversarial"
    assert first not in window.app.screens


def test_a_promoted_champion_is_a_net_that_is_no_slower(window, home):
    classic = evolve(window, home, 8).run.champion
    window.click("Add a network")
    window.settle()
    net = watch_until(window, 1).run.champion
    assert net.pilot == "net"
    assert net.lap_s <= classic.lap_s * 1.02


def test_the_evolution_and_its_chart_can_be_saved_as_pictures(window, home):
    evolve(window, home, 2)
    for option in (-3, -2):
        window.press("e")
        window.click(window.screen.widgets[option].rect.center)
        window.settle()
    (gif,), (chart,) = (list((home.folder / "pictures").glob(end)) for end in ("*.gif", "*.png"))
    with Image.open(gif) as film, Image.open(chart) as picture:
        assert film.n_frames > 10
        assert picture.size == (1600, 1000)


@pytest.mark.parametrize(
    ("degrees", "gene", "words"),
    [
        (0, 1, "straight ahead speeds it up"),
        (90, 1, "90° left steers it left"),
        (-45, -1, "45° right steers it left and slows it"),
        (180, 1, "behind slows it"),
    ],
)
def test_a_coefficient_is_explained_by_what_it_does(degrees, gene, words):
    assert explain(np.radians([degrees]), np.array([gene]), 0).endswith(f"{words}.")


def test_the_polar_plot_has_ahead_at_the_top_and_left_on_the_left():
    box, angles = pygame.Rect(0, 0, 100, 100), np.radians([0, 90, 180, -90])
    pointers = (50, 5), (5, 50), (95, 50), (0, 0)
    assert [ray_at(box, angles, at) for at in pointers] == [0, 1, 3, None]


def test_the_first_lap_is_announced_only_once_it_has_been_seen(window, home):
    screen = evolve(window, home)
    screen.pace = 16
    window.until(lambda: any("lap" in message for message in window.messages), dt=0.05)
    assert screen.population.simulator.outcomes["laps"].any()
    assert window.messages == [f"First full lap, in generation {screen.population.number}!"]
    assert screen.population.number == screen.run.first_lap_generation


@pytest.mark.parametrize("generation", [1, None])
def test_replay_and_race_take_the_same_car(window, home, generation):
    screen = evolve(window, home, 6)
    assert screen.run.champion_of(1).genes != screen.run.champion.genes
    if generation:
        screen.player.show_champion(generation)
    window.press("space")
    wanted = screen.run.champion_of(generation) if generation else screen.run.champion
    window.press("2")
    window.settle()
    assert window.screen.playback.autopilot.genes == wanted.genes
    window.press("escape")
    window.press("1")
    window.settle()
    offered = window.screen.quick.strengths
    assert wanted.genes in [
        one.field[0].autopilot.genes for one in offered if one.field[0].autopilot
    ]
    window.press("escape")
    window.find("Replay this one" if generation else "Replay the best")
