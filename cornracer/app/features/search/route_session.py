"""The route screen's searches, kept going without ever holding up a frame."""

import atexit
import time
from contextlib import suppress
from functools import cache, partial
from typing import NamedTuple

import numpy as np

from cornracer.app.core.warmup import start_child
from cornracer.app.features.search.route_view import LONGEST_LINE
from cornracer.app.ui.screen import Screen
from cornracer.base.errors import CornRacerError
from cornracer.challenges.route.methods import METHODS, MethodName
from cornracer.challenges.route.planner import Planner, Route, RouteQuery
from cornracer.challenges.route.search import Search

FRAME_BUDGET_S = 0.005
_SLICE = 1500  # pops between looks at the clock
_SCORING_SLICE = 100_000


class _Request(NamedTuple):
    query: RouteQuery
    methods: list[MethodName]
    pops: int  # made before the searches are shown


class SearchSession:
    """Two sets of searches: those on show, and one after another on a thread for the table."""

    def __init__(self, screen: Screen, query: RouteQuery) -> None:
        self._screen, self.query = screen, query
        self.planner: Planner | None = None  # it lags behind `query` while that is worked out
        self.problem = ""
        self.shown: dict[MethodName, Search] = {}
        self.routes: dict[MethodName, Route] = {}
        self.long_routes: dict[MethodName, np.ndarray] = {}  # a flag for each node
        self.scoring: Search | None = None
        self.planning = False

    def begin(self, query: RouteQuery, methods: list[MethodName], pops: int = 0) -> None:
        """Make new searches on a thread. The old ones stay on show until then."""
        self.query, self._request = query, _Request(query, methods, pops)
        if not self.planning:
            self._plan(self._request)

    def advance(self, pops: float) -> None:
        """Let each search on show pop this many nodes, or fewer if the frame's time is up."""
        deadline = time.perf_counter() + FRAME_BUDGET_S
        while pops >= 1 and time.perf_counter() < deadline and not (self.planning or self.finished):
            for search in self.shown.values():
                search.step(int(min(pops, _SLICE)))
            pops -= _SLICE

    @property
    def finished(self) -> bool:
        """Whether every search on show has ended."""
        return not self.planning and all(search.finished for search in self.shown.values())

    def close(self) -> None:
        """Drop the searches, which also stops the thread."""
        self.planner, self.scoring = None, None
        self.shown, self.routes, self.long_routes = {}, {}, {}

    def _plan(self, request: _Request) -> None:
        self.planning = True
        done, failed = partial(self._planned, request), partial(self._failed, request)
        self._screen.background(partial(_prepare, request, self.planner), done, failed)

    def _planned(self, request: _Request, result: tuple[Planner, dict[MethodName, Search]]) -> None:
        if result[0] is not self.planner:
            self.close()
        (self.planner, self.shown), self.problem = result, ""
        self._carry_on(request)

    def _failed(self, request: _Request, error: CornRacerError) -> None:
        self.close()
        self.problem = str(error)
        self._carry_on(request)

    def _carry_on(self, done: _Request) -> None:
        self.planning = False
        if done is not self._request:
            self._plan(self._request)
        elif self.scoring is None:
            self._score_next()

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


def _prepare(request: _Request, last: Planner | None) -> tuple[Planner, dict[MethodName, Search]]:
    _compile_in_child()
    planner = last if last and last.query is request.query else Planner(request.query)
    searches = {method: planner.search(method) for method in request.methods}
    for search in searches.values():
        search.preallocate()
        search.step(request.pops)
        search.path()  # like `step`, it loads its compiled code here, and not in a frame
    return planner, searches


@cache
def _compile_in_child() -> None:
    """Compiling holds the GIL, so a headless search fills the cache. Without one, a thread does."""
    with suppress(OSError), start_child("cornracer", "route", "--headless") as child:
        atexit.register(child.terminate)
