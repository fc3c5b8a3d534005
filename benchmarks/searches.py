"""Route finding and the grid race."""

import time
from collections.abc import Iterator
from functools import partial
from pathlib import Path
from tempfile import TemporaryDirectory

from benchmarks.table import Row, command, timed
from cornracer.challenges.grid_race.contest import grid_race
from cornracer.challenges.grid_race.sources import SHIPPED_PROBLEMS, load_problems
from cornracer.challenges.route.finder import find_route, load_map
from cornracer.challenges.route.maps import SHIPPED_MAZE
from cornracer.challenges.route.penalties import Penalties
from cornracer.challenges.route.planner import RouteQuery
from cornracer.store.home import Home

SIDE_M = 400
FRAMES = 240


def rows(outside: Path | None) -> Iterator[Row]:
    maze = outside / "mazes" / "small_maze1.bzw" if outside else SHIPPED_MAZE
    yield from _routes(maze)
    yield from _races(outside / "mazes" / "grid_races.json" if outside else SHIPPED_PROBLEMS)
    yield from _frames(maze)


def _routes(maze: Path) -> Iterator[Row]:
    def cross(cells: int, search: str = "astar", **options: Penalties) -> None:
        find_route(load_map(maze, SIDE_M), search=search, cell_m=SIDE_M / cells, **options)

    cross(100)
    for subject, action, goal in (
        ("A*, 400² cells", partial(cross, 400), 50),
        ("A* penalised, 400² cells", partial(cross, 400, penalties=Penalties()), 50),
        ("A*, 2000² cells", partial(cross, 2000), None),
        ("deepening, 400² cells", partial(cross, 400, "ids"), None),
    ):
        yield Row("route", "Python", f"{maze.name}, {subject}", 1000 * timed(action), "ms", goal)
    words = ("route", maze, "--world-size", SIDE_M, "--cell", 1, "--headless")
    seconds = timed(partial(command, *words))
    yield Row("route", "command line", f"{maze.name}, A*, 400² cells", seconds, "s")


def _races(file: Path) -> Iterator[Row]:
    problems = load_problems(file, Home().tracks.load)
    seconds = {problem.name: timed(partial(grid_race, problem), 1) for problem in problems}
    slowest = max(seconds, key=seconds.__getitem__)
    subject = f"{slowest}, the slowest of {len(problems)}"
    yield Row("grid race", "Python", subject, seconds[slowest], "s", 2)
    whole = timed(partial(command, "grid-race", file, "--problem", slowest, "--headless"))
    yield Row("grid race", "command line", subject, whole, "s", 2)
    yield Row("grid race", "Python", "hairpins", timed(partial(grid_race, "hairpins"), 1), "s")


def _frames(maze: Path) -> Iterator[Row]:
    """The slowest frame while searches run flat out. It needs a display, or SDL's dummy one."""
    from cornracer.app.features.search.route import RouteScreen
    from cornracer.app.main import open_window

    for subject, cells, compare in (("deepening", 1600, False), ("six searches", 400, True)):
        with TemporaryDirectory() as folder:
            app = open_window(Home(folder), (1440, 900))
            query = RouteQuery.on_map(load_map(maze, SIDE_M), cell_m=SIDE_M / cells)
            app.push(screen := RouteScreen(app, query, "ids", compare))
            while screen.session.planning:
                app.frame(1 / 60, [])
                time.sleep(1 / 60)
            screen.skip()
            slowest = max(timed(partial(app.frame, 1 / 60, []), 1) for _ in range(FRAMES))
            app.quit()
            app.window.destroy()
        yield Row(
            "route", "window", f"slowest frame, {subject}, {cells}²", 1000 * slowest, "ms", 50
        )
