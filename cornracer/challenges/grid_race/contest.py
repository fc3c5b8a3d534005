"""The grid race in one call."""

from pathlib import Path

from cornracer.challenges.grid_race.game import Game
from cornracer.challenges.grid_race.problem import Problem
from cornracer.challenges.grid_race.rules import OpponentName
from cornracer.challenges.grid_race.sources import load_problems, pick
from cornracer.challenges.grid_race.strategy import Strategy
from cornracer.store.home import Home
from cornracer.track.model import Track
from cornracer.track.readers import read_track


def grid_race(
    source: Problem | Track | str | Path | None = None,
    problem: str | None = None,
    opponent: OpponentName = "random",
    *,
    seed: int = 0,
    double: bool = False,
    home: Home | None = None,
) -> Game:
    """Solve a problem, play it to the end and return the game.

    Without a `source`, `problem` names a shipped one. docs/search.md describes every argument.
    """
    if not isinstance(source, Problem):
        found = load_problems(source, lambda name: read_track((home or Home()).tracks.find(name)))
        source = pick(found, problem)
    return Game(Strategy(source.doubled() if double else source), opponent, seed).finish()
