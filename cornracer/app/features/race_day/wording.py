"""The plain words for places, endings and rules, which the race screens share."""

from cornracer.app.core.painter import distance
from cornracer.challenges.race.racer import ContactRules, Result

RULES: dict[ContactRules | None, str] = {"bump": "Bounce", "strict": "Strict", None: "Ghosts"}
ABOUT_RULES: dict[ContactRules | None, str] = {
    "bump": "Cars bounce off walls and each other",
    "strict": "Hit a wall or a car, and you are out",
    None: "Cars pass through each other",
}

_ENDINGS = {"crashed": "Crashed", "stalled": "Got stuck", "retired": "Gave up"}


def ordinal(place: int) -> str:
    """Return a place from 1 to 20 as "1st", "2nd" and so on."""
    return f"{place}" + {1: "st", 2: "nd", 3: "rd"}.get(place, "th")


def ending_words(result: Result) -> str:
    """Return how a run ended short of the finish, such as "Crashed after 850 m"."""
    if result.outcome == "forfeit":
        return "Its program failed"
    return f"{_ENDINGS[result.outcome]} after {distance(max(result.distance_m, 0))}"


def verdict(result: Result, place: int) -> str:
    """Return what a person is told when their run has ended."""
    if result.time_s is None:
        return "You crashed" if result.outcome == "crashed" else "You did not finish"
    return "You win!" if place == 1 else f"You came {ordinal(place)}"
