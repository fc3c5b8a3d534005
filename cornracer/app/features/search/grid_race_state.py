"""The state of the grid race screen, and the actions that its panel takes."""

from collections.abc import Callable, Sequence
from functools import partial
from pathlib import Path
from typing import Any

from cornracer.app.core.host import Host, UnsavedWork
from cornracer.app.features.search import grid_race_view
from cornracer.app.scene.camera import Camera
from cornracer.app.ui.screen import Screen
from cornracer.base.errors import CornRacerError
from cornracer.challenges.grid_race.game import Game
from cornracer.challenges.grid_race.problem import Problem
from cornracer.challenges.grid_race.rules import OpponentName
from cornracer.challenges.grid_race.sources import load_problems
from cornracer.challenges.grid_race.strategy import Strategy
from cornracer.challenges.grid_race.summary import GameSummary, summarise
from cornracer.track.model import Track
from cornracer.track.readers import read_track


class GridRaceState(Screen):
    """The problem and the game in progress. `GridRaceScreen` adds the layout and drawing.

    The game is changed only on a thread, and drawn only from its latest `summary`.
    """

    def __init__(
        self,
        host: Host,
        problems: Sequence[Problem] = (),
        problem: Problem | None = None,
        opponent: OpponentName = "random",
        doubled: bool = False,
        seed: int = 0,
    ) -> None:
        super().__init__(host)
        self.problems = list(problems or read_problems())
        self.opponent, self.hints, self._seed = opponent, False, seed
        self.camera = Camera()
        self.set_problem(problem or self.problems[0], doubled)

    def set_problem(self, problem: Problem, doubled: bool = False) -> None:
        """Solve a problem on a thread, and start a game on it."""
        shown = problem.doubled() if doubled else problem
        shown.check()
        self.original, self.doubled, self.problem = problem, doubled, shown
        self._paper, self.camera.fitted, self._following = grid_race_view.Paper(shown), True, False
        self.game: Game | None = None
        self.summary: GameSummary | None = None
        self.verdict, self.watching, self._glide = "Solving…", False, 1.0
        self._job: object = None
        self._user_moved = False
        self._work(partial(_solve, shown), self._solved)
        self.refresh()

    def set_opponent(self, opponent: OpponentName) -> None:
        """Start again against another opponent."""
        self.opponent = opponent
        self.restart()

    def restart(self) -> None:
        """Start a new game on the same problem."""
        if self.game:
            self._seed += 1
            self._begin(self.game.strategy)

    def toggle_watching(self) -> None:
        """Let the best strategy play, or stop it."""
        watching = not self.watching
        if self.summary and self.summary.result:
            self.restart()
        self.watching = watching

    def step(self) -> None:
        """Make the best move."""
        self.watching = False
        if self.summary and not self.summary.result:
            self._play(Game.step)

    def undo(self) -> None:
        """Take the last move back."""
        self.watching = False
        self._play(Game.undo)

    def unsaved_work(self) -> UnsavedWork | None:
        under_way = self.summary and self.summary.turns and not self.summary.result
        return UnsavedWork("Your game will be lost.") if under_way and self._user_moved else None

    def _work(self, work: Callable[[], Any], done: Callable[[Any], object]) -> None:
        """On a thread. A later job makes this one's result void."""
        self._job = job = object()

        def unless_void(action: Callable[[Any], object], result: Any) -> None:
            if job is self._job:
                self._job = None
                action(result)

        self.background(work, partial(unless_void, done), partial(unless_void, self._failed))

    def _failed(self, error: CornRacerError) -> None:
        self.watching = False
        if self.game is None:
            self.verdict = str(error)
        else:
            self.game.turns[:] = self.summary.turns if self.summary else ()
        self.host.warn(error)

    def _solved(self, result: tuple[Strategy, str]) -> None:
        strategy, self.verdict = result
        self._begin(strategy)

    def _begin(self, strategy: Strategy) -> None:
        self.game, self.watching = Game(strategy, self.opponent, self._seed), False
        self._user_moved = False
        self._work(partial(summarise, self.game), self._show)

    def _play(self, action: Callable[[Game], object]) -> None:
        if (game := self.game) and self._job is None:
            self._work(lambda: (action(game), summarise(game))[1], self._show)

    def _show(self, summary: GameSummary) -> None:
        moved = self.summary is not None and len(summary.turns) > len(self.summary.turns)
        self.summary, self._glide = summary, 0.0 if moved else 1.0


def _solve(problem: Problem) -> tuple[Strategy, str]:
    strategy = Strategy(problem)
    return strategy, strategy.verdict


def read_problems(source: Track | Path | None = None) -> list[Problem]:
    """Return the problems in a track or a file, or with None the shipped ones."""
    return load_problems(source, lambda name: read_track(Path(name)))
