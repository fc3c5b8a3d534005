"""The route screen's dialogs: its finer settings, and the track made from a route."""

from collections.abc import Callable
from dataclasses import replace
from functools import partial

from pygame import Rect

from cornracer.app.core.host import Host
from cornracer.app.core.layout import Space
from cornracer.app.core.painter import Painter
from cornracer.app.ui.cards import paint_track_card
from cornracer.app.ui.dialogs import Dialog
from cornracer.app.ui.modes import mode_buttons
from cornracer.app.ui.widgets import Tile, choice, stepper
from cornracer.challenges.route.maps import Map, map_of_world
from cornracer.challenges.route.penalties import Penalties
from cornracer.challenges.route.planner import RouteQuery
from cornracer.track.model import Track

_FACTORS = (*(tenths / 10 for tenths in range(10, 21)), 2.5, 3, 4, 5, 10, 20, 50, 100)
_WORLD_SIZES_M = (50, 100, 200, 300, 400, 500, 600, 800, 1000, 1200, 1600, 2000, 4000)
_PENALTIES = {
    "along": ("Along a wall", "Between two cells that both touch an obstacle"),
    "leaving": ("Leaving a wall", "Out of a cell that touches an obstacle"),
    "entering": ("Reaching a wall", "Into a cell that touches an obstacle"),
    "second_ring": ("Near a wall", "Into or between cells that are two from an obstacle"),
}


class RouteSettings(Dialog):
    """The dialog for the penalties, the corners and the world's size.

    `done` gets the query, and the penalties to use whenever penalised mode is on.
    """

    def __init__(
        self,
        host: Host,
        query: RouteQuery,
        penalties: Penalties,
        done: Callable[[RouteQuery, Penalties], object],
    ) -> None:
        super().__init__(host)
        self.query, self.penalties, self._done = query, penalties, done
        self.world_size_m = query.area.width_m

    def layout(self) -> None:
        is_world = self.query.area.world_file is not None
        inside = self.frame("Route settings", 540, 372 + 44 * is_world)
        for field in _PENALTIES:
            self._add_penalty(inside, field)
        tip = "Whether a diagonal move may brush the corner of a blocked cell"
        choice(
            self,
            self.row(inside, "Corners", tip),
            {False: "Go round", True: "Cut"},
            lambda: self.query.cut_corners,
            lambda cut: setattr(self, "query", replace(self.query, cut_corners=cut)),
            tip,
        )
        if is_world:
            stepper(
                self,
                self.row(inside, "World size", "The side of the square world"),
                _WORLD_SIZES_M,
                lambda: self.world_size_m,
                partial(setattr, self, "world_size_m"),
                "{:,g} m".format,
            )
        self.main_button(inside, "Apply", self._apply)

    def _add_penalty(self, inside: Space, field: str) -> None:
        def change(factor: float) -> None:
            self.penalties = replace(self.penalties, **{field: factor})
            self.query = replace(self.query, penalties=self.penalties)

        label, tip = _PENALTIES[field]
        box, value = self.row(inside, label, tip), lambda: getattr(self.penalties, field)
        stepper(self, box, _FACTORS, value, change, "cost × {:g}".format, tip=tip)

    def _apply(self) -> None:
        self.host.pop()
        area = self.query.area
        if area.world_file and self.world_size_m != area.width_m:
            resize = partial(map_of_world, area.world_file, self.world_size_m)
            self.host.load("Reading the world", resize, self._resized, needs_simulator=False)
        else:
            self._done(self.query, self.penalties)

    def _resized(self, area: Map) -> None:
        self._done(self.query.with_map(area), self.penalties)


class NewTrack(Dialog):
    """Shows the track that was made from a route, and offers to drive or evolve on it."""

    def __init__(self, host: Host, track: Track) -> None:
        super().__init__(host)
        self.track = track

    def layout(self) -> None:
        inside = self.frame("Saved with your tracks", 620, 560)
        mode_buttons(self, self.space(inside.bottom(48, gap=14)).columns(3), lambda: self.track)
        Tile(self, inside.rect, self._paint, lambda: None)

    def _paint(self, ui: Painter, box: Rect, _: bool) -> None:
        paint_track_card(self.track, ui, box, hovered=False)
