"""The menu of challenges. Each is imported only when it is opened."""

import importlib
from functools import partial
from typing import TYPE_CHECKING

from cornracer.app.ui.dialogs import Menu, Option

if TYPE_CHECKING:
    from cornracer.app.shell import App

# Each module in app/challenges, its screen, and the menu's words and icon.
CHALLENGES = (
    ("race", "RaceScreen", "Race", "Autopilots, rivals and you, on a track or in a league", "flag"),
    ("duel", "DuelScreen", "Duel", "Two cars chase the same waypoints", "target"),
    ("route", "RouteScreen", "Route", "Watch six searches find a way across a map", "route"),
    ("grid_race", "GridRaceScreen", "Grid race", "Pencil and paper, against an adversary", "grid"),
)


def challenges_menu(app: "App") -> Menu:
    options = [
        Option(title, partial(_open, app, module, screen), detail, icon)
        for module, screen, title, detail, icon in CHALLENGES
    ]
    return Menu(app, "Challenges", options)


def _open(app: "App", module: str, screen: str) -> None:
    app.load(
        "Setting up",
        partial(importlib.import_module, f"cornracer.app.challenges.{module}"),
        lambda loaded: app.push(getattr(loaded, screen)(app)),
        core=module in ("race", "duel"),
    )
