"""The route screen's searches, kept going without ever holding up a frame."""

import atexit
import time
from contextlib import suppress
from functools import cache, partial

import numpy as np

from cornracer.app.challenges.route_view import LONGEST_LINE
from cornracer.app.screen import Screen
from cornracer.app.warmup import start_child
from cornracer.challenges.route.journey import Journey, Planner, Route
from cornracer.challenges.route.methods import METHODS, MethodName
from cornracer.challenges.route.search import Search
from cornracer.errors import CornRacerError

FRAME_BUDGET_S = 0.005
_SLICE = 1500  # pops between looks at the clock
_HEAD_START = 400_000  # pops made on a thread before a search is shown at its end
_SCORING_SLICE = 100_000


class Session:
    """Two sets of searches: those on show, and one after another on a thread for the table."""

    def __init__(self, screen: Screen, journey: Journey) -> None:
        self._screen, self.journey = screen, journey
        self.planner: Planner | None = None  # it lags behind `journey` while that is worked out
        self.problem = ""
        self.shown: dict[MethodName, Search] = {}
        self.routes: dict[MethodName, Route] = {}
        self.long_routes: dict[MethodName, np.ndarray] = {}  # a flag for each node
        self.scoring: Search | None = None
        self.planning = False

    def plan(self, journey: Journey, at_once: list[MethodName]) -> None:
        """The searches in `at_once` arrive run, so that a dragged route does not flicker."""
        self.journey, self._at_once = journey, at_once
        if not self.planning:
            self.planning = True
            done, failed = partial(self._planned, journey), partial(self._failed, journey)
            self._screen.background(partial(_prepare, journey, at_once), done, failed)

    def search(self, method: MethodName) -> Search | None:
        if self.planner and method not in self.shown:
            self.shown[method] = self.planner.search(method)
        return self.shown.get(method)

    def advance(self, methods: list[MethodName], pops: float) -> None:
        """Each search pops as many as the others, and all stop when the frame's time is up."""
        deadline = time.perf_counter() + FRAME_BUDGET_S
        while pops >= 1 and time.perf_counter() < deadline and not self.finished(methods):
            for search in filter(None, map(self.search, methods)):
                search.step(int(min(pops, _SLICE)))
            pops -= _SLICE

    def finished(self, methods: list[MethodName]) -> bool:
        return all(search.finished for search in filter(None, map(self.search, methods)))

    def close(self) -> None:
        self.planner, self.scoring = None, None
        self.shown, self.routes, self.long_routes = {}, {}, {}

    def _planned(self, journey: Journey, result: tuple[Planner, dict[MethodName, Search]]) -> None:
        self.close()
        (self.planner, self.shown), self.problem = result, ""
        if self._is_latest(journey):
            self._score_next()

    def _failed(self, journey: Journey, error: CornRacerError) -> None:
        self.close()
        self.problem = str(error)
        self._is_latest(journey)

    def _is_latest(self, journey: Journey) -> bool:
        """If it is not, the latest is planned next."""
        self.planning = False
        if journey is not self.journey:
            self.plan(self.journey, self._at_once)
        return not self.planning

    def _score_next(self) -> None:
        waiting = [method for method in METHODS if method not in self.routes]
        self.scoring = None
        if self.planner and waiting:
            method = min(waiting, key=lambda m: (m == "ids", m not in self.shown))
            self.scoring = search = self.planner.search(method)
            work = partial(self._score, self.planner, search)
            self._screen.background(work, partial(self._scored, search))

    def _score(self, planner: Planner, search: Search) -> tuple[Route, np.ndarray | None]:
        while search is self.scoring and not search.finished:
            search.step(_SCORING_SLICE)
        if not (search.found and search.depth > LONGEST_LINE):
            return planner.route(search), None
        on_route = np.zeros(planner.grid.count, bool)
        on_route[search.path()] = True
        return planner.route(search), on_route

    def _scored(self, search: Search, result: tuple[Route, np.ndarray | None]) -> None:
        if search is self.scoring:
            self.routes[search.method], on_route = result
            if on_route is not None:
                self.long_routes[search.method] = on_route
            self._score_next()


def _prepare(
    journey: Journey, at_once: list[MethodName]
) -> tuple[Planner, dict[MethodName, Search]]:
    _compile_in_child()
    planner = Planner(journey)
    planner.search("astar").step()  # loads the compiled code here, and not in a frame
    searches = {method: planner.search(method) for method in at_once}
    for search in searches.values():
        search.step(_HEAD_START)
    return planner, searches


@cache
def _compile_in_child() -> None:
    """Compiling holds the GIL, so a headless search fills the cache. Without one, a thread does."""
    with suppress(OSError), start_child("cornracer", "route", "--headless") as child:
        atexit.register(child.terminate)
