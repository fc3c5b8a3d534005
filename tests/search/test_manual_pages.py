"""The Python examples and references of docs/search.md and docs/race-day.md."""

import inspect
import re
from pathlib import Path

import pytest

from cornracer.challenges.duel import duel, evolve_duelist
from cornracer.challenges.grid_race.contest import grid_race
from cornracer.challenges.race import race
from cornracer.challenges.route.finder import find_route, load_map
from cornracer.challenges.route.penalties import Penalties
from cornracer.challenges.route.search import Search
from cornracer.challenges.route.sprint import sprint_along

DOCS = Path(__file__).parents[2] / "docs"
CALLS = {
    "search.md": [load_map, find_route, Penalties, sprint_along, grid_race, Search],
    "race-day.md": [race, duel, evolve_duelist],
}


def section(page, heading):
    return (DOCS / page).read_text("utf-8").split(f"# {heading}\n")[1].split("\n#")[0]


def run_example(page):
    names = {}
    exec(section(page, "From Python").split("```python\n")[1].split("```")[0], names)
    return names


def test_the_search_example_finds_a_route_and_wins_a_race():
    names = run_example("search.md")
    assert names["track"].length_m == pytest.approx(names["route"].length_m, rel=0.1)
    assert names["game"].won


def test_the_race_day_example_prints_both_tables(capsys):
    assert len(run_example("race-day.md")["league"].results) == 2
    assert "driver='fuzzy'" in capsys.readouterr().out


def test_the_example_world_has_the_sizes_that_the_text_states(tmp_path):
    (tmp_path / "example.bzw").write_text(section("search.md", "Maps").split("```")[1])
    assert load_map(tmp_path / "example.bzw").free.area == pytest.approx(200**2 - 80 * 4)


@pytest.mark.parametrize(("page", "call"), [(page, c) for page in CALLS for c in CALLS[page]])
def test_the_reference_lists_every_argument_in_order(page, call):
    first_cells = re.findall(r"(?m)^\|([^|]*)\|", section(page, f"`{call.__name__}`"))
    listed = re.findall(r"`(\w+)`", "".join(first_cells))
    assert listed == list(inspect.signature(call).parameters)
