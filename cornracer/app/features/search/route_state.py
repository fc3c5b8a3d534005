"""The state of the route screen, and the actions that its panel and markers take."""

import math

from pygame import Rect

from cornracer.app.core.host import Host
from cornracer.app.features.search.route_session import SearchSession
from cornracer.app.features.search.route_view import scenery_of
from cornracer.app.scene.camera import Camera
from cornracer.app.ui.screen import Screen
from cornracer.challenges.route.finder import load_map
from cornracer.challenges.route.maps import SHIPPED_MAZE
from cornracer.challenges.route.methods import METHODS, MethodName
from cornracer.challenges.route.penalties import NO_PENALTIES, Penalties
from cornracer.challenges.route.planner import RouteQuery

HEAD_START = 400_000  # pops made before a dragged route is shown, so that it does not flicker
PACES = (*(digit * 10**power for power in range(6) for digit in (1, 3)), math.inf)  # nodes a second


class RouteState(Screen):
    """The query, the chosen search and its pace. `RouteScreen` adds the layout and drawing."""

    def __init__(
        self, host: Host, query: RouteQuery | None, method: MethodName, compare: bool
    ) -> None:
        super().__init__(host)
        query = query or RouteQuery.on_map(load_map(SHIPPED_MAZE))
        self.method, self.compare, self.tool = method, compare, "start"
        self.penalties = Penalties() if query.penalties == NO_PENALTIES else query.penalties
        self.pace: float = PACES[7]
        self.camera, self.session = Camera(), SearchSession(self, query)
        self._scenery = scenery_of(query.area)
        self.field = Rect()  # where the map is shown
        self._owed = 0.0  # pops
        self.change(query)

    @property
    def query(self) -> RouteQuery:
        """The map, the start, the goal and the costs."""
        return self.session.query

    @property
    def methods(self) -> list[MethodName]:
        """The search methods on show."""
        return list(METHODS) if self.compare else [self.method]

    @property
    def running(self) -> bool:
        """Whether the searches are playing."""
        return self._playing and not self.session.finished

    def change(self, query: RouteQuery, at_once: bool = False) -> None:
        """Search with another query. With `at_once`, skip to the result."""
        if query.area is not self.query.area:
            self._scenery, self.camera.fitted = scenery_of(query.area), True
            self.refresh()
        self._playing, self._rushing = True, at_once
        self.session.begin(query, self.methods, HEAD_START if at_once else 0)

    def set_method(self, method: MethodName) -> None:
        """Choose the search to watch."""
        self.method = method
        if not self.compare:
            self.restart()

    def set_compare(self, compare: bool) -> None:
        """Choose between one search and all six side by side."""
        self.compare, self.camera.fitted = compare, True
        self.restart()
        self.refresh()

    def restart(self) -> None:
        """Start the searches again."""
        self.change(self.query)

    def toggle(self) -> None:
        """Play or pause. A search that has ended starts again."""
        if self.session.finished:
            self.restart()
        else:
            self._playing, self._rushing = not self._playing, False

    def step(self) -> None:
        """Pop one node."""
        self._playing = self._rushing = False
        if self.session.finished or self.session.planning:
            self.session.begin(self.query, self.methods, pops=1)
        else:
            self.session.advance(1)

    def skip(self) -> None:
        """Run to the end at full speed."""
        self._playing = self._rushing = True

    def update(self, dt: float) -> None:
        if self._rushing or (self._playing and self.pace == math.inf):
            self.session.advance(math.inf)
        elif self._playing:
            pops, self._owed = divmod(self._owed + self.pace * dt, 1)
            self.session.advance(pops)
