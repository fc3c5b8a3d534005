"""A later car needs only to come within the champion's likely luck in validation."""

import numpy as np
import pytest

from cornracer import api
from cornracer.evolve.assessment import Assessment, Comparison
from cornracer.evolve.beginning import first_checkpoint, fitness_for
from cornracer.evolve.sampler import EpisodeSampler
from cornracer.evolve.settings import make_settings
from cornracer.sim.state import OUTCOME, Status


@pytest.mark.parametrize(
    ("time_s", "luck", "wins"),
    [(9.9, 0.0, True), (10.05, 0.0, False), (10.05, 0.01, True), (10.15, 0.01, False)],
)
def test_a_later_car_may_be_slower_by_the_luck_and_no_more(time_s, luck, wins):
    tracks = [api.load_track("oval")]
    saved = first_checkpoint(tracks, make_settings(guided=True, seed=1), None)
    sampler = EpisodeSampler(tracks, saved.settings, saved.origin)

    def car(each_s):
        outcomes = np.zeros((len(sampler.validation.lengths_m), 1), OUTCOME)
        outcomes["status"], outcomes["finish_s"] = Status.FINISHED, each_s
        outcomes["least_clearance"] = np.inf
        return Assessment(outcomes, None, passed=True, failed=False)

    comparison = Comparison(sampler, fitness_for(saved.settings, True, None))
    assert comparison.is_better(car(time_s), car(10.0), True, luck) == wins
