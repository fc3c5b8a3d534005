"""The waypoint duel: two cars in an open square, and the first to each waypoint scores."""

from cornracer.challenges.duel.evolution import evolve_duelist
from cornracer.challenges.duel.tournament import Tournament, duel

__all__ = ["Tournament", "duel", "evolve_duelist"]
