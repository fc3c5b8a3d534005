"""The grid race's side panel: the verdict, the position and the controls."""

from functools import partial

from pygame import Rect

from cornracer.app.core import theme
from cornracer.app.core.layout import Space
from cornracer.app.core.painter import Painter
from cornracer.app.features.search.grid_race_state import GridRaceState
from cornracer.app.ui.widgets import Button, Label, Panel, Tile, caption, choice
from cornracer.base.text import counted
from cornracer.challenges.grid_race.strategy import percent

_OPPONENTS = {
    "random": "Pushes the car up to one square, at random.",
    "wall": "Pushes the car towards the nearest wall.",
    "perfect": "Knows the game, and does the most harm.",
}
_RULES = (
    "Each turn, change your speed by up to 2 in x and in y. The opponent then shifts your "
    "landing by up to 1 in each. Touch a wall and you lose. Stop on a dot at the finish to win."
)


def add_panel(screen: GridRaceState, side: Space) -> None:
    """Add the side panel's widgets to the screen."""
    card = side.top(88, gap=16)
    Panel(screen, card, theme.NIGHT, 10)
    inside = screen.space(card, pad=12, gap=2)
    caption(screen, inside.top(16), "The best strategy")
    Label(screen, inside.rect, lambda: screen.verdict, 15, wrap=True)
    Tile(screen, side.top(104, gap=16), partial(_paint_position, screen), lambda: None)
    caption(screen, side.top(16, gap=6), "Opponent")
    names = {name: name.capitalize() for name in _OPPONENTS}
    choice(screen, side.top(36, gap=6), names, lambda: screen.opponent, screen.set_opponent)
    Label(screen, side.top(20, gap=18), lambda: _OPPONENTS[screen.opponent], 13, theme.MUTED)
    _add_controls(screen, side)
    Label(screen, side.top(60), partial(_key_to_hints, screen), 13, theme.MUTED, wrap=True)
    Label(screen, side.bottom(82), _RULES, 13, theme.MUTED, wrap=True)
    caption(screen, side.bottom(12), "Rules")


def _add_controls(screen: GridRaceState, side: Space) -> None:
    def begun() -> bool:
        return bool(screen.summary and (screen.summary.turns or screen.summary.result))

    Button(
        screen,
        side.top(44),
        lambda: "Pause" if screen.watching else "Watch the strategy",
        screen.toggle_watching,
        icon=lambda: "pause" if screen.watching else "play",
        key="space",
        style="primary",
        enabled=lambda: screen.summary is not None,
    )
    row = screen.space(side.top(38))
    again, undo = row.left(48), row.left(48)
    Button(screen, again, "", screen.restart, icon="restart", key="r", tip="Again", enabled=begun)
    Button(screen, undo, "", screen.undo, icon="undo", key="ctrl+z", tip="Undo", enabled=begun)
    Button(
        screen,
        row.rect,
        "Best move",
        screen.step,
        icon="skip",
        key="s",
        enabled=lambda: bool(screen.summary and screen.summary.choices),
    )
    Button(
        screen,
        side.top(38),
        "Show safe moves",
        lambda: setattr(screen, "hints", not screen.hints),
        icon="eye",
        key="h",
        selected=lambda: screen.hints,
    )


def _key_to_hints(screen: GridRaceState) -> str:
    if not (screen.hints and screen.summary and screen.summary.choices):
        return ""
    if screen.summary.moves_left:
        return "Green wins for certain within that many moves. A cross gives the opponent a chance."
    return "No move is safe. Amber gives the odds in percent against the random opponent."


def _paint_position(screen: GridRaceState, ui: Painter, box: Rect, _: bool) -> None:
    summary, figures = screen.summary, ["–"] * 4
    if summary:
        no_safe_win = "–" if summary.result else "None"
        figures = [
            f"{len(summary.turns):,}",
            "{}, {}".format(*summary.state.velocity),
            counted(summary.moves_left, "move") if summary.moves_left else no_safe_win,
            "–" if summary.result else percent(summary.odds),
        ]
    titles = ("Moves", "Velocity", "Safe win in", "Chance vs Random")
    cells = screen.space(box).grid(2, 2)
    for title, figure, cell in zip(titles, figures, cells, strict=True):
        ui.stat(title, figure, cell)
