"""Opens the Evolve screen and steps it, for the tests of its views."""

from cornracer.evolve.settings import make_settings

SMALL = {"seed": 3, "population": 40}


def evolve(window, home, generations=1, **settings):
    window.app.open("evolve", home.tracks.load("oval"), make_settings(**SMALL | settings))
    window.settle()
    return watch_until(window, generations)


def watch_until(window, generations):
    screen = window.screen
    window.until(lambda: screen.population)
    while screen.population.number < generations:
        shown = screen.population
        window.press("n")
        window.until(lambda shown=shown: screen.population is not shown)
    return screen
