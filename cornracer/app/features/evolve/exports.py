"""A GIF of a run's progress."""

from collections.abc import Iterator

from pygame import Surface

from cornracer.app.core.painter import lap_time
from cornracer.app.features.evolve.population import ShownPopulation
from cornracer.app.scene.gif_canvas import GifCanvas
from cornracer.app.scene.traffic import draw_traffic
from cornracer.evolve.run import Run
from cornracer.sim.state import Floats

SCENE_FRAMES = 56


def evolution_frames(run: Run, scenes: list[tuple[int, Floats]]) -> Iterator[Surface]:
    """Yield the frames of a GIF in which each (generation, genomes) drives in turn."""
    film, world, settings = GifCanvas(run.tracks[0]), run.showcase.world, run.settings
    crawl_s = world.track.length_m / (0.25 * world.car.top_speed)
    lap_s = run.history[scenes[-1][0] - 1].lap_s or crawl_s
    for number, genomes in scenes:
        population, best = ShownPopulation(run, genomes, number), run.history[number - 1].lap_s
        caption = f"Generation {number:,}" + (f" · best lap {lap_time(best)}" if best else "")
        for _ in range(SCENE_FRAMES):
            population.advance(lap_s / SCENE_FRAMES)
            draw_traffic(
                film.begin(),
                film.camera,
                world,
                settings.conditions,
                settings.seed,
                population.time_s,
            )
            population.draw(film.ui, film.camera)
            yield film.captioned(caption)
            if population.is_decided:
                break
