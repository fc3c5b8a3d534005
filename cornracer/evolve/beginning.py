"""How a run begins: its first checkpoint, and the search that a checkpoint describes."""

from collections.abc import Sequence
from typing import Any

from msgspec.structs import replace

from cornracer.base.checks import checked
from cornracer.base.errors import CornRacerError
from cornracer.base.files import FORMAT
from cornracer.evolve.caution import caution_for
from cornracer.evolve.checkpoint import Checkpoint
from cornracer.evolve.cma import BOLD, FIRST_SIGMA, REFINING_SIGMA, WARY, CmaSearch
from cornracer.evolve.genetic import GeneticSearch
from cornracer.evolve.settings import Settings
from cornracer.model.autopilot import Autopilot, blank_autopilot
from cornracer.model.car import ROAD, Car, car_named
from cornracer.model.conditions import IDEAL
from cornracer.model.laws import DEFAULT_LAW, LAWS
from cornracer.track.generator import training_tracks
from cornracer.track.model import Track
from cornracer.track.stored import to_stored


def first_checkpoint(
    tracks: Sequence[Track],
    settings: Settings | None,
    origin: Autopilot | None,
) -> Checkpoint:
    settings = checked("settings", settings or Settings(), Settings)
    if not tracks and not settings.generated:
        raise CornRacerError("Name a track to evolve on.")
    settings = with_defaults(settings, tracks, origin)
    assert settings.pilot and settings.car
    if origin and origin.car != settings.car:
        raise CornRacerError(f"{origin.name} drives the {origin.car} car, not {settings.car}.")
    generated = training_tracks(settings.seed, settings.generated, car_named(settings.car))
    return Checkpoint(
        format=FORMAT,
        name="",
        settings=settings,
        origin=(origin or blank_autopilot(settings.pilot, car_named(settings.car))).as_pilot(
            settings.pilot
        ),
        tracks=[to_stored(track, track.name) for track in (*tracks, *generated)],
    )


def restarted(saved: Checkpoint) -> Checkpoint:
    """Return the first checkpoint of a new run that will turn out as `saved` did."""
    return Checkpoint(
        format=FORMAT, name="", settings=saved.settings, origin=saved.origin, tracks=saved.tracks
    )


def with_defaults(
    settings: Settings, tracks: Sequence[Track], origin: Autopilot | None
) -> Settings:
    """Return the settings with each None replaced by the default that suits this run."""
    car: Car = tracks[0].car if tracks else ROAD
    pilot = settings.pilot or (origin.pilot if origin else DEFAULT_LAW.name)
    car = car_named(settings.car or (origin.vehicle if origin else car))
    starts = caution_for(settings, pilot, car).starts if settings.conditions == IDEAL else 2
    return replace(
        settings,
        pilot=pilot,
        car=car.name,
        search=settings.search or LAWS[pilot].default_search,
        starts=settings.starts or starts,
    )


def search_for(saved: Checkpoint, trials_vary: bool) -> GeneticSearch | CmaSearch:
    genes = saved.origin.genes
    origin = genes if any(genes) else None
    search: GeneticSearch | CmaSearch
    if saved.settings.search == "cma":
        centre, sigma = (
            (origin, REFINING_SIGMA) if origin else ([0.1] * 20 + genes[20:], FIRST_SIGMA)
        )
        basis, temper = (
            saved.origin.law.search_basis(saved.origin.laser),
            WARY if trials_vary else BOLD,
        )
        search = CmaSearch(saved.settings, len(genes), centre, basis, sigma, temper)
    else:
        search = GeneticSearch(saved.settings, saved.origin)
    state: Any = saved.search
    try:
        if state:
            search.restore(state)
    except (ValueError, TypeError, AttributeError, OverflowError) as error:
        raise CornRacerError(f"This is damaged: the search cannot carry on ({error}).") from error
    return search
