import pytest

from cornracer.evolve.fitness.table import FITNESSES
from cornracer.evolve.generation import Generation
from cornracer.evolve.settings import Change, Settings
from cornracer.evolve.stall import has_plateaued, stall_cause


def test_cooling_begins_again_where_the_size_is_changed():
    settings = Settings(mutation_size=1, cooling=0.5, changes=(Change(4, "mutation_size", 2),))
    sizes = [settings.mutation_size_at(number) for number in (1, 3, 4, 5, 99)]
    assert sizes == [1, 0.25, 2, 1, 0.02]


@pytest.mark.parametrize(
    ("settings", "diversity", "words"),
    [
        ({"mutation": 0}, 0, "Raise the mutation, and its size, which has cooled to 0.02."),
        ({"mutation": 0, "cooling": 1}, 0, "Raise the mutation."),
        ({"mutation": 0, "population": 10}, 0.06, "With mutation 0"),
        ({"population": 10}, 0.01, "premature convergence"),
        ({"population": 200}, 0.01, "has settled"),
        ({"mutation": 1, "changes": (Change(495, "mutation_size", 3),)}, 2, "so strong"),
    ],
)
def test_the_cause_named_for_a_lapping_run_after_500_generations(settings, diversity, words):
    last = Generation(500, 900, 900, 0, 10, 60.0, 60.0, 0, None, diversity=diversity)
    settings = Settings(pilot="classic", search="tournament", **settings)
    assert words in stall_cause([last] * 500, settings, FITNESSES["default"], None)


@pytest.mark.parametrize(
    ("found", "now", "stalled"), [(1, 21, False), (1, 22, True), (60, 120, False), (60, 121, True)]
)
def test_on_stretches_only_a_long_wait_for_a_new_champion_is_a_stall(found, now, stalled):
    history = [  # the later champion is safer, and laps more slowly
        Generation(n, 9, 9, 0, 1, 20.0 + (n >= found), 20.0, 0, b"new" if n in (1, found) else None)
        for n in range(1, now + 1)
    ]
    assert has_plateaued(history, Settings(randomize=True)) == stalled
