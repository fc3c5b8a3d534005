"""The route screen's side panel: the six searches in a table, and the controls."""

import math
from dataclasses import replace
from functools import partial

from pygame import Rect

from cornracer.app.core import theme
from cornracer.app.core.layout import Space
from cornracer.app.core.painter import Painter
from cornracer.app.features.search import route_view
from cornracer.app.features.search.route_state import PACES, RouteState
from cornracer.app.ui.widgets import Button, Label, Tile, caption, choice, stepper
from cornracer.base.text import counted
from cornracer.challenges.route.methods import METHODS, MethodName
from cornracer.challenges.route.penalties import NO_PENALTIES

_CELLS_M = sorted(round(c * 10**p, 3) for p in range(-2, 3) for c in (1, 1.5, 2, 2.5, 4, 5, 8))
_COLUMNS = {"EXPLORED": 0.62, "COST": 0.78, "LENGTH": 0.975}  # right edges, as shares of a row
_IDEAS: dict[MethodName, str] = {
    "dfs": "Explores the newest cell next. It finds a route, and seldom a good one.",
    "bfs": "Explores the oldest cell next, so it finds the route with the fewest moves.",
    "ids": "Depth-first, again and again, one move deeper each time. It finds the fewest moves.",
    "ucs": "Explores the cheapest cell so far, so it finds the cheapest route.",
    "greedy": "Explores the cell that looks nearest the goal. Quick, but easily misled.",
    "astar": "Adds the cost so far to an estimate of the rest: the cheapest route, for less work.",
}
_LEGEND = {
    "Explored first": route_view.EARLY,
    "Explored last": route_view.LATE,
    "Waiting": route_view.FRONTIER,
    "Route": theme.GOLD,
    "Costs extra": theme.mix(theme.TARMAC, route_view.PENALTY, 0.6),
}


def add_panel(screen: RouteState, side: Space) -> None:
    """Add the side panel's widgets to the screen."""
    _add_table(screen, side)
    Label(screen, side.top(42), lambda: _IDEAS[screen.method], 13.5, theme.MUTED, wrap=True)
    views = {False: "One search", True: "Six side by side"}
    choice(screen, side.top(36, gap=20), views, lambda: screen.compare, screen.set_compare)
    _add_transport(screen, screen.space(side.top(42)))
    stepper(
        screen,
        _row(screen, side, "Pace", gap=20),
        PACES,
        lambda: screen.pace,
        partial(setattr, screen, "pace"),
        lambda pace: "Flat out" if pace == math.inf else f"{counted(pace, 'cell')} a second",
        keys=("-", "="),
        tip="How fast the search runs",
    )
    _add_query(screen, side)
    Tile(screen, side.bottom(44), _paint_legend, lambda: None)


def _add_table(screen: RouteState, side: Space) -> None:
    head = side.top(18, gap=4)
    for title, share in _COLUMNS.items():
        box = Rect(head.topleft, (head.width * share, head.height))
        caption(screen, screen.space(box).right(80), title, "midright")
    for number, method in enumerate(METHODS, 1):
        choose = screen.shortcuts[str(number)] = partial(screen.set_method, method)
        paint = partial(_paint_row, screen, method)
        Tile(screen, side.top(34, gap=4), paint, choose, f"Watch it  ({number})")
    side.top(4, gap=0)


def _add_transport(screen: RouteState, row: Space) -> None:
    Button(screen, row.right(48), "", screen.skip, icon="skip", key="e", tip="Run to the end")
    Button(screen, row.right(100), "Step", screen.step, key="s", tip="Explore one more cell")
    Button(screen, row.left(48), "", screen.restart, icon="restart", key="r", tip="Start again")
    Button(
        screen,
        row.rect,
        lambda: "Pause" if screen.running else "Play",
        screen.toggle,
        icon=lambda: "pause" if screen.running else "play",
        key="space",
    )


def _add_query(screen: RouteState, side: Space) -> None:
    choice(
        screen,
        _row(screen, side, "Move the"),
        {"start": "Start", "goal": "Goal"},
        lambda: screen.tool,
        partial(setattr, screen, "tool"),
        "A click on the map moves this marker. You can also drag either one",
    )
    choice(
        screen,
        _row(screen, side, "Costs"),
        {False: "All equal", True: "Avoid walls"},
        lambda: screen.query.penalties != NO_PENALTIES,
        lambda on: screen.change(
            replace(screen.query, penalties=screen.penalties if on else NO_PENALTIES)
        ),
        "With Avoid walls, a move costs more beside an obstacle. Settings says how much",
    )
    usual = screen.query.area.cell_m
    stepper(
        screen,
        _row(screen, side, "Cell size"),
        sorted({usual, *(cell for cell in _CELLS_M if usual / 10 <= cell <= usual * 10)}),
        lambda: screen.query.cell_m,
        lambda cell_m: screen.change(replace(screen.query, cell_m=cell_m)),
        "{:g} m".format,
        keys=("[", "]"),
        tip="Smaller cells mean more work for the search",
    )


def _row(screen: RouteState, side: Space, label: str, gap: float = 8) -> Rect:
    row = screen.space(side.top(36, gap))
    Label(screen, row.left(84), label, colour=theme.MUTED)
    return row.rect


def _paint_row(
    screen: RouteState, method: MethodName, ui: Painter, box: Rect, hovered: bool
) -> None:
    chosen = method == screen.method
    ui.panel(box, theme.SELECTED if chosen else theme.HOVER if hovered else theme.RAISED, 8)
    ink, y = theme.NIGHT if chosen else theme.TEXT, box.centery
    ui = ui.normal  # the table has no room for large text
    ui.text(METHODS[method], (box.x + ui.px(10), y), 13.5, ink, bold=True, anchor="midleft")
    for figure, share in zip(_figures(screen, method), _COLUMNS.values(), strict=True):
        ui.text(figure, (box.x + box.width * share, y), 13.5, ink, anchor="midright")


def _figures(screen: RouteState, method: MethodName) -> tuple[str, str, str]:
    route, scoring = screen.session.routes.get(method), screen.session.scoring
    if route is None:
        return _short(scoring.popped) if scoring and scoring.method == method else "", "", "…"
    if route.cost is None or route.length_m is None:
        return _short(route.popped), "–", "–"
    return _short(route.popped), _metres(route.cost), _metres(route.length_m)


def _short(count: float) -> str:
    return f"{count:,.0f}" if count < 1e6 else f"{count / 1e6:,.{int(count < 1e8)}f} M"


def _metres(value: float) -> str:
    return f"{value:,.1f}" if value < 1e4 else _short(value)


def _paint_legend(ui: Painter, box: Rect, _: bool) -> None:
    for (words, colour), cell in zip(
        _LEGEND.items(), Space(box, ui.scale).grid(3, 2), strict=False
    ):
        ui.panel(Rect(cell.x, cell.centery - ui.px(6), ui.px(12), ui.px(12)), colour, 3)
        at, width = (cell.x + ui.px(18), cell.centery), cell.width - ui.px(10)
        ui.text(words, at, 13, theme.MUTED, anchor="midleft", width=width)
