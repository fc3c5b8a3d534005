"""The state of the route screen, and the actions that its panel and markers take."""

import math

from pygame import Rect

from cornracer.app.core.host import Host
from cornracer.app.features.search.route_session import SearchSession
from cornracer.app.features.search.route_view import scenery_of
from cornracer.app.scene.camera import Camera
from cornracer.app.ui.screen import Screen
from cornracer.challenges.route.atlas import SHIPPED_MAZE
from cornracer.challenges.route.finder import load_map
from cornracer.challenges.route.journey import Journey
from cornracer.challenges.route.methods import METHODS, MethodName
from cornracer.challenges.route.penalties import PLAIN, Penalties

HEAD_START = 400_000  # pops made before a dragged route is shown, so that it does not flicker
PACES = (*(digit * 10**power for power in range(6) for digit in (1, 3)), math.inf)  # nodes a second


class RouteState(Screen):
    """The journey, the chosen search and its pace. `RouteScreen` adds the layout and drawing."""

    def __init__(
        self, host: Host, journey: Journey | None, method: MethodName, compare: bool
    ) -> None:
        super().__init__(host)
        journey = journey or Journey.across(load_map(SHIPPED_MAZE))
        self.method, self.compare, self.tool = method, compare, "start"
        self.penalties = Penalties() if journey.penalties == PLAIN else journey.penalties
        self.pace: float = PACES[7]
        self.camera, self.session = Camera(), SearchSession(self, journey)
        self._scenery = scenery_of(journey.area)
        self.field = Rect()  # where the map is shown
        self._owed = 0.0  # pops
        self.change(journey)

    @property
    def journey(self) -> Journey:
        return self.session.journey

    @property
    def methods(self) -> list[MethodName]:
        """Those on show."""
        return list(METHODS) if self.compare else [self.method]

    @property
    def running(self) -> bool:
        return self._playing and not self.session.finished

    def change(self, journey: Journey, at_once: bool = False) -> None:
        if journey.area is not self.journey.area:
            self._scenery, self.camera.fitted = scenery_of(journey.area), True
            self.refresh()
        self._playing, self._rushing = True, at_once
        self.session.begin(journey, self.methods, HEAD_START if at_once else 0)

    def set_method(self, method: MethodName) -> None:
        self.method = method
        if not self.compare:
            self.restart()

    def set_compare(self, compare: bool) -> None:
        self.compare, self.camera.fitted = compare, True
        self.restart()
        self.refresh()

    def restart(self) -> None:
        self.change(self.journey)

    def toggle(self) -> None:
        if self.session.finished:
            self.restart()
        else:
            self._playing, self._rushing = not self._playing, False

    def step(self) -> None:
        self._playing = self._rushing = False
        if self.session.finished or self.session.planning:
            self.session.begin(self.journey, self.methods, pops=1)
        else:
            self.session.advance(1)

    def skip(self) -> None:
        self._playing = self._rushing = True

    def update(self, dt: float) -> None:
        if self._rushing or (self._playing and self.pace == math.inf):
            self.session.advance(math.inf)
        elif self._playing:
            pops, self._owed = divmod(self._owed + self.pace * dt, 1)
            self.session.advance(pops)
