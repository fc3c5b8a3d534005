"""Tells when a run has stopped improving, and names the most likely cause."""

from collections.abc import Sequence

from cornracer.evolve.fitness.weighted_sum import Fitness
from cornracer.evolve.generation import Generation
from cornracer.evolve.settings import Settings
from cornracer.evolve.stuck import Stuck
from cornracer.model.laws import extension_of

PLATEAU_GENERATIONS = 20
PLATEAU_GAIN = 0.002  # as a share of what was reached
CLONE_DIVERSITY = 1e-4
LOW_DIVERSITY = 0.05  # the first generation has about 0.58
SMALL_POPULATION = 50
DESTRUCTIVE_MUTATION = 0.5  # the root mean square change of a gene, about the size of the gene


def has_plateaued(history: Sequence[Generation], settings: Settings) -> bool:
    """Return whether the last `PLATEAU_GENERATIONS` brought no gain worth the name."""
    if len(history) <= PLATEAU_GENERATIONS:
        return False
    then, now = history[-1 - PLATEAU_GENERATIONS], history[-1]
    if settings.fitness != "default" or settings.weights:
        recent = [past.best_fitness or 0.0 for past in history[-1 - 2 * PLATEAU_GENERATIONS :]]
        before = max(recent[:-PLATEAU_GENERATIONS])
        return max(recent) <= before + PLATEAU_GAIN * abs(before)
    if now.lap_s:
        return then.lap_s is not None and now.lap_s > then.lap_s * (1 - PLATEAU_GAIN)
    return now.best_m <= then.best_m * (1 + PLATEAU_GAIN)


def stall_cause(
    history: Sequence[Generation], settings: Settings, fitness: Fitness, stuck: Stuck | None
) -> str:
    """Return why a run is not improving and what may help. `stuck` is None once a car laps."""
    if stuck and stuck.too_narrow_at:
        return stuck.message
    if history and settings.search == "tournament":
        cause = _breeding_fault(history[-1], settings.at(len(history)))
        if cause:
            return cause
    rewards_speed = any(fitness.weights.get(term, 0) > 0 for term in ("lap-speed", "lap-time"))
    if not rewards_speed and not stuck:
        return "This fitness may have nothing more to give: it has no term for a quicker lap."
    if stuck and settings.population < SMALL_POPULATION:
        return f"{settings.population} cars try few new genes. Use more cars, or another seed."
    if stuck:
        return "No car has found the way through yet. Try another seed, or more mutation."
    larger = extension_of(settings.pilot or "")
    remedy = f" A {larger.name} may go faster." if larger else ""
    return f"The search has settled on the best driver that it can find.{remedy}"


def _breeding_fault(last: Generation, settings: Settings) -> str | None:
    """Return a fault of the genetic algorithm's settings that the latest generation shows."""
    sized = "mutation_size" not in settings.unused()
    mutates = settings.mutation > 0 and (settings.mutation_size > 0 or not sized)
    diversity = 1.0 if last.diversity is None else last.diversity
    if not mutates and diversity < LOW_DIVERSITY:
        alike = "are clones" if diversity < CLONE_DIVERSITY else "have almost the same genes"
        return (
            f"All {settings.population} cars {alike}, so the diversity is gone, and with "
            "mutation 0 nothing new can appear. Raise the mutation."
        )
    if not mutates and not settings.crossover:
        return "With mutation 0 and crossover 0 every child is a copy. Raise the mutation."
    blind = settings.select == "random" or (settings.select, settings.tournament) == (
        "tournament",
        1,
    )
    if blind and settings.mate != "differential":  # which follows the leaders by itself
        return "Parents are chosen blindly, so good genes do not spread. Use larger tournaments."
    size = settings.mutation_size * settings.cooling**last.number if sized else 1.0
    if settings.mutation**0.5 * size > DESTRUCTIVE_MUTATION:
        return "Mutation is so strong that children lose what their parents had. Lower it."
    if not last.lap_s and diversity < LOW_DIVERSITY:
        return (
            "The cars all became alike before any of them lapped (premature convergence). "
            "Raise the mutation size, or use more cars."
        )
    return None
