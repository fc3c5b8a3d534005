"""Races and leagues: any mix of drivers, with or without contact, on one track after another."""

from cornracer.challenges.race.league import League, race

__all__ = ["League", "race"]
