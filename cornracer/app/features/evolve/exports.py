"""A run as pictures: a GIF of its progress, and its chart."""

from collections.abc import Iterator

from pygame import Surface

from cornracer.app.core import theme
from cornracer.app.core.painter import Painter, lap_time
from cornracer.app.features.evolve.chart import Chart
from cornracer.app.features.evolve.population import ShownPopulation
from cornracer.app.scene.gif_canvas import GifCanvas
from cornracer.app.scene.traffic import draw_traffic
from cornracer.base.text import counted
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
        caption = f"Generation {number}" + (f" · best lap {lap_time(best)}" if best else "")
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


def chart_picture(run: Run) -> Surface:
    """Return the run's chart with a title, 1600 × 1000 pixels."""
    ui, settings = Painter(Surface((1600, 1000)), 2.0), run.settings
    ui.surface.fill(theme.PANEL)
    ui.text(f"Evolution on {run.tracks[0].name}", (40, 24), 22, bold=True, width=1500)
    facts = f"{settings.pilot} pilot · {counted(settings.population, 'car')} · seed {settings.seed}"
    ui.text(facts, (40, 84), 13, theme.MUTED)
    ui.place(Chart(run.history[:], (1520, 820), ui.scale).picture, (40, 150))
    return ui.surface
