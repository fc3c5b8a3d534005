"""Sets up the waypoint duel: who takes part, and for how many rounds."""

from functools import partial
from typing import TYPE_CHECKING

from pygame import Rect

from cornracer.app.challenges.duel_evolve import DuelEvolveScreen
from cornracer.app.challenges.duel_live import start_duel
from cornracer.app.challenges.duel_yard import Yard
from cornracer.app.challenges.race_parts import Roster, human_option, script_option, setting
from cornracer.app.screen import Screen
from cornracer.app.ui import theme
from cornracer.app.ui.dialogs import Menu, Option
from cornracer.app.ui.painter import Painter
from cornracer.app.ui.widgets import Button, Label, stepper
from cornracer.challenges.duel import Tournament
from cornracer.challenges.duel.arena import STEPS, Arena
from cornracer.challenges.duel.duelist import duelists
from cornracer.challenges.duel.entrant import RULE_BASED, DriverLike, Entrant, entrants_of
from cornracer.challenges.duel.evolution import DuelEvolution
from cornracer.challenges.entrants import HUMAN
from cornracer.evolve.settings import random_seed

if TYPE_CHECKING:
    from cornracer.app.shell import App

ROUNDS = (1, 2, 3, 5, 10, 20, 50, 100, 200)
RULES = (
    "Two cars start from the same spot. Waypoints appear at random, and each driver sees the next "
    "three.\n\nThey are taken in order: the first car there scores, and both move on.\n\n"
    f"The most points after {STEPS} steps wins. With more than two drivers, each meets every other."
)
_ABOUT = {
    RULE_BASED["heuristic"]: ("Tries each action one step ahead", "target"),
    RULE_BASED["fuzzy"]: ("Twelve fuzzy rules for steering and speed", "settings"),
}
_EVOLVED = "Evolved: it knows when to give one up", "evolve"


class DuelScreen(Screen):
    def __init__(
        self,
        app: "App",
        tournament: Tournament | None = None,
        evolution: DuelEvolution | None = None,
    ) -> None:
        """A `tournament` or an `evolution` that is given starts at once."""
        super().__init__(app)
        self._waiting = tournament or evolution
        plan = tournament or Tournament(entrants_of([HUMAN, "fuzzy"], app.home), 1, random_seed())
        self.entrants, self.rounds, self.seed = list(plan.entrants), plan.rounds, plan.seed
        self._roster = Roster(self, self._pick_driver, self._remove)
        self._yard = Yard(Arena([(0, 3)]), theme.CAR_COLOURS)

    def layout(self) -> None:
        _, body = self.header("Waypoint duel", "First to each waypoint scores")
        page = self.space(body.rect, pad=20, gap=16)
        self._layout_settings(page.bottom(96))
        self._roster.layout(page.left(420), [_about(entrant) for entrant in self.entrants])
        inside = self.panel(page.rect, pad=20)
        words = self.space(inside.right(240, gap=20))
        Label(self, words.top(36), "The rules", 20, bold=True)
        Label(self, words.rect, RULES, 15, theme.MUTED, wrap=True)
        self._yard.show(inside.rect)

    def update(self, dt: float) -> None:
        waiting, self._waiting = self._waiting, None
        if isinstance(waiting, Tournament):
            start_duel(self.app, waiting)
        elif waiting:
            self._evolve(waiting)

    def draw_hud(self, ui: Painter) -> None:
        self._yard.draw(ui, 0)

    def _layout_settings(self, box: Rect) -> None:
        bar = self.panel(box, pad=18)
        rounds = setting(self, bar, "Rounds", 140)
        stepper(self, rounds, ROUNDS, lambda: self.rounds, partial(setattr, self, "rounds"))
        Button(
            self,
            setting(self, bar, "A rival of your own", 242),
            "Evolve a duelist",
            lambda: self._evolve(DuelEvolution(random_seed())),
            icon="evolve",
            key="e",
        )
        Button(
            self,
            bar.right(260),
            "Start the duel" if len(self.entrants) > 1 else "It takes two",
            self._start,
            icon="flag",
            key="return",
            style="primary",
            enabled=len(self.entrants) > 1,
            size=18,
        )

    def _pick_driver(self) -> None:
        saved = (entry.item for entry in duelists(self.app.home).entries())
        options = [
            human_option(partial(self.add, HUMAN)),
            *(
                Option(name, partial(self.add, name), *_ABOUT[law])
                for name, law in RULE_BASED.items()
            ),
            script_option(self, self.add),
            *(Option(one.name, partial(self.add, one), *_EVOLVED) for one in saved if one),
        ]
        has_human = any(entrant.is_human for entrant in self.entrants)
        self.app.push(Menu(self.app, "Add a driver", options[has_human:]))

    def add(self, driver: DriverLike) -> None:
        self.entrants += entrants_of([driver], self.app.home, self.entrants)

    def _remove(self, index: int) -> None:
        del self.entrants[index]
        self.refresh()

    def _evolve(self, evolution: DuelEvolution) -> None:
        self.app.push(DuelEvolveScreen(self.app, evolution, self.add))

    def _start(self) -> None:
        start_duel(self.app, Tournament(self.entrants, self.rounds, self.seed))
        self.seed = random_seed()


def _about(entrant: Entrant) -> tuple[str, str, str]:
    if entrant.driver:
        return entrant.name, *_ABOUT.get(entrant.driver, _EVOLVED)
    return entrant.name, *(
        ("A Python driver", "file") if entrant.script else ("At the keys", "person")
    )
