"""Where problems come from: the shipped file, the user's JSON, or a track."""

import json
import unicodedata
from collections.abc import Callable
from pathlib import Path
from typing import Any

import msgspec

from cornracer.base.errors import CornRacerError
from cornracer.base.files import errors_naming
from cornracer.base.text_files import read_text
from cornracer.challenges.grid_race.from_track import problem_of_track
from cornracer.challenges.grid_race.problem import Problem
from cornracer.store.collection import tidy_name
from cornracer.track.model import Track

SHIPPED_PROBLEMS = Path(__file__).with_name("problems.json")
PROBLEM_FORMAT = 1  # people write these files, so they have a version of their own
MAX_BYTES = 20_000_000
_TRACK_KEYS = {"centre", "features", "geometry", "coordinates"}
_NAMES_LISTED = 30


def load_problems(
    source: Track | str | Path | None, track_of: Callable[[str], Track]
) -> list[Problem]:
    """Return the problems in a JSON file, or the one made from a track.

    None stands for the shipped problems. `track_of` loads a track from its name or path.
    """
    if isinstance(source, Track):
        return [problem_of_track(source)]
    path = SHIPPED_PROBLEMS if source is None else Path(source)
    with errors_naming(path):
        if path.suffix.lower() == ".json":
            content = _parsed(path)
            if not (isinstance(content, dict) and content.keys() & _TRACK_KEYS):
                return _problems_in(content, path.stem)
    return [problem_of_track(track_of(str(source)))]


def pick(problems: list[Problem], name: str | None) -> Problem:
    """Return the problem with this name. The name may be None if there is only one problem."""
    named = [problem for problem in problems if name is None or _is_called(problem, name)]
    if len(named) == 1:
        return named[0]
    if named and name is not None:
        raise CornRacerError(f"{len(named)} problems are called {name}. Rename all but one.")
    names = ", ".join(problem.name for problem in problems[:_NAMES_LISTED])
    missing = "Name a problem" if name is None else f"There is no problem called {name}"
    raise CornRacerError(f"{missing}. Choose from: {names}.")


def _is_called(problem: Problem, name: str) -> bool:
    """Return whether the names match, ignoring spacing and how accents are encoded."""
    own, asked = (unicodedata.normalize("NFC", text).split() for text in (problem.name, name))
    return own == asked


def _parsed(path: Path) -> Any:
    try:
        return json.loads(read_text(path, MAX_BYTES))
    except (ValueError, RecursionError) as error:
        raise CornRacerError(f"This is damaged or is not JSON: {error}.") from error


def _problems_in(content: Any, stem: str) -> list[Problem]:
    """Return the problems in parsed JSON: one, a list, or such a list under `problems`."""
    if isinstance(content, dict) and "problems" in content:
        if content.get("format", PROBLEM_FORMAT) not in range(PROBLEM_FORMAT + 1):
            raise CornRacerError(f"This Corn Racer reads problems of format {PROBLEM_FORMAT} only.")
        content = content["problems"]
    if not isinstance(content, list):
        return [_problem(content, stem, 1)]
    if not content:
        raise CornRacerError("It holds no problems.")
    return [_problem(item, str(number), number) for number, item in enumerate(content, 1)]


def _problem(item: Any, usual_name: str, number: int) -> Problem:
    if isinstance(item, dict):
        name = "" if item.get("name") is None else str(item["name"]).strip()
        item = {**item, "name": tidy_name(name or usual_name)}
    try:
        return msgspec.convert(item, Problem, strict=False)
    except (msgspec.ValidationError, UnicodeError) as error:
        raise CornRacerError(
            f"Problem {number} needs a start, a finish and walls, in whole numbers: {error}."
        ) from error
