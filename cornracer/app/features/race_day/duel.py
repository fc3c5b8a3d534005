"""Sets up the waypoint duel: who takes part, and for how many rounds."""

from functools import partial

from cornracer.app.core import theme
from cornracer.app.core.host import Host
from cornracer.app.core.layout import Space
from cornracer.app.core.painter import Painter
from cornracer.app.features.race_day.arena_view import ArenaView
from cornracer.app.features.race_day.duel_evolve import DuelEvolveScreen
from cornracer.app.features.race_day.duel_live import start_duel
from cornracer.app.features.race_day.line_up import LineUpScreen
from cornracer.app.ui.dialogs import Menu, Option
from cornracer.app.ui.widgets import Button, Label, stepper
from cornracer.challenges.duel import Tournament
from cornracer.challenges.duel.arena import STEPS, Arena
from cornracer.challenges.duel.duelist import duelists
from cornracer.challenges.duel.entrant import RULE_BASED, DriverLike, Entrant, entrants_of
from cornracer.challenges.duel.evolution import DuelEvolution
from cornracer.challenges.entrants import HUMAN
from cornracer.evolve.settings import random_seed

ROUNDS = (1, 2, 3, 5, 10, 20, 50, 100, 200)
RULES = (
    "Two cars start from the same spot. Waypoints appear at random, and each driver sees the next "
    "three.\n\nThey are taken in order: the first car there scores, and both move on.\n\n"
    f"The most points after {STEPS} steps wins. With more than two drivers, each meets every other."
)
_ABOUT: dict[object, tuple[str, str]] = {
    RULE_BASED["heuristic"]: ("Tries each action one step ahead", "target"),
    RULE_BASED["fuzzy"]: ("Fuzzy rules for steering and speed", "settings"),
}
_EVOLVED = "Evolved: it knows when to give one up", "evolve"


class DuelScreen(LineUpScreen):
    """The screen that sets up a round robin of duels."""

    def __init__(
        self,
        host: Host,
        tournament: Tournament | None = None,
        evolution: DuelEvolution | None = None,
    ) -> None:
        """A `tournament` or an `evolution` that is given starts at once."""
        plan = tournament or Tournament(entrants_of([HUMAN, "fuzzy"], host.home), 1, random_seed())
        play = partial(start_duel, host, tournament) if tournament else None
        evolve = partial(self._evolve, evolution) if evolution else None
        super().__init__(host, list(plan.entrants), play or evolve)
        self.rounds, self.seed = plan.rounds, plan.seed
        self._arena_view = ArenaView(Arena([(0, 3)]), theme.CAR_COLOURS)

    def layout(self) -> None:
        bar, room = self.page("Waypoint duel", "First to each waypoint scores")
        self._lay_out_settings(bar)
        inside = self.panel(room, pad=20)
        words = self.space(inside.right(240, gap=20))
        Label(self, words.top(36), "The rules", 20, bold=True)
        Label(self, words.rect, RULES, 15, theme.MUTED, wrap=True)
        self._arena_view.show(inside.rect)

    def draw_hud(self, ui: Painter) -> None:
        self._arena_view.draw(ui, 0)

    def add(self, driver: DriverLike) -> None:
        self.entrants += entrants_of([driver], self.host.home, self.entrants)

    def about(self, entrant: Entrant) -> tuple[str, str]:
        return _ABOUT.get(entrant.driver, _EVOLVED)

    def pick_driver(self) -> None:
        saved = (entry.item for entry in duelists(self.host.home).entries())
        options = self.own_drivers()
        options += [
            Option(name, partial(self.add, name), *_ABOUT[law]) for name, law in RULE_BASED.items()
        ]
        options += [Option(one.name, partial(self.add, one), *_EVOLVED) for one in saved if one]
        self.host.push(Menu(self.host, "Add a driver", options))

    def _lay_out_settings(self, bar: Space) -> None:
        rounds = self.setting(bar, "Rounds", 140)
        stepper(self, rounds, ROUNDS, lambda: self.rounds, partial(setattr, self, "rounds"))
        own = self.setting(bar, "A rival of your own", 242)
        Button(self, own, "Evolve a duelist", self._evolve, icon="evolve", key="e")
        ready = len(self.entrants) > 1
        self.start_button(bar, "Start the duel" if ready else "It takes two", self._start, ready)

    def _evolve(self, evolution: DuelEvolution | None = None) -> None:
        evolution = evolution or DuelEvolution(random_seed())
        self.host.push(DuelEvolveScreen(self.host, evolution, self.add))

    def _start(self) -> None:
        start_duel(self.host, Tournament(self.entrants, self.rounds, self.seed))
        self.seed = random_seed()
