"""Races and leagues: any mix of drivers, from the same spot, on one track after another."""

from cornracer.challenges.race.league import League, race

__all__ = ["League", "race"]
