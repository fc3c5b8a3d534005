"""Tells when a run has stopped improving, and names the most likely cause."""

from collections.abc import Sequence

from cornracer.evolve.fitness.weighted_sum import Fitness
from cornracer.evolve.generation import Generation
from cornracer.evolve.settings import Settings
from cornracer.evolve.stuck import Stuck
from cornracer.evolve.user_code import OWN_TERM
from cornracer.model.laws import extension_of

PLATEAU_GENERATIONS = 20
PLATEAU_GAIN = 0.002  # as a share of what was reached
CLONE_DIVERSITY = 1e-4
LOW_DIVERSITY = 0.05  # the first generation has about 0.58
SMALL_POPULATION = 50
SMALL_MUTATION = 0.1
DESTRUCTIVE_MUTATION = 0.5  # the root mean square change of a gene, about the size of the gene


def has_plateaued(history: Sequence[Generation], settings: Settings) -> bool:
    """Return whether the last `PLATEAU_GENERATIONS` brought no gain worth the name."""
    if len(history) <= PLATEAU_GENERATIONS:
        return False
    then, now = history[-1 - PLATEAU_GENERATIONS], history[-1]
    if settings.uses_stretches:
        # Each generation drives other stretches, and a safer champion may lap more slowly. So only
        # a new champion shows a gain, and validations are rare, the more so the later it is.
        found = next(past.number for past in reversed(history) if past.champion)
        return now.number > found + max(found, PLATEAU_GENERATIONS)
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
        cause = _breeding_fault(history[-1], settings)
        if cause:
            return cause
    rewards_speed = any(fitness.weights.get(term, 0) > 0 for term in ("lap-speed", "lap-time"))
    if OWN_TERM in fitness.weights:
        return "The search has settled on the best car that it can find by your fitness."
    if not rewards_speed and not stuck:
        return "This fitness may have nothing more to give: it has no term for a quicker lap."
    if stuck and settings.population < SMALL_POPULATION:
        return f"{settings.population} cars try few new genes. Use more cars, or another seed."
    if stuck:
        return "No car has found the way through yet. Try another seed, or more mutation."
    larger = extension_of(settings.pilot or "")
    remedy = f" A {larger.name} may go faster." if larger else ""
    return f"The search has settled on the best driver that it can find.{remedy}"


def _breeding_fault(last: Generation, first: Settings) -> str | None:
    """Return a fault of the genetic algorithm's settings that the latest generation shows."""
    settings = first.at(last.number)
    sized = "mutation_size" not in settings.unused()
    size = first.mutation_size_at(last.number) if sized else 1.0
    mutates = settings.mutation > 0 and (settings.mutation_size > 0 or not sized)
    diversity = 1.0 if last.diversity is None else last.diversity
    if not mutates and diversity < LOW_DIVERSITY:
        alike = "are clones" if diversity < CLONE_DIVERSITY else "have almost the same genes"
        cooled = f", and its size, which has cooled to {size:.2g}" * (
            size < min(SMALL_MUTATION, settings.mutation_size)
        )
        return (
            f"All {settings.population} cars {alike}, so the diversity is gone, and with "
            f"mutation 0 nothing new can appear. Raise the mutation{cooled}."
        )
    if not mutates and not settings.crossover:
        return "With mutation 0 and crossover 0 every child is a copy. Raise the mutation."
    if not mutates and settings.population < SMALL_POPULATION:
        return (
            f"With mutation 0, the {settings.population} cars can only mix the few genes that they "
            "have. Raise the mutation, or use more cars."
        )
    blind = settings.select == "random" or (settings.select, settings.tournament) == (
        "tournament",
        1,
    )
    if blind and settings.mate != "differential":  # which follows the leaders by itself
        return "Parents are chosen blindly, so good genes do not spread. Use larger tournaments."
    if settings.mutation**0.5 * size > DESTRUCTIVE_MUTATION:
        return "Mutation is so strong that children lose what their parents had. Lower it."
    if not last.lap_s and diversity < LOW_DIVERSITY:
        return (
            "The cars all became alike before any of them lapped (premature convergence). "
            "Raise the mutation size, or use more cars."
        )
    if diversity < LOW_DIVERSITY and settings.population < SMALL_POPULATION:
        return (
            f"The {settings.population} cars have all become alike, as so few soon do (premature "
            "convergence). Raise the mutation size, or use more cars."
        )
    return None
