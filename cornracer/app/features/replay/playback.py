"""A recorded run, ready to be shown at any moment of it."""

from collections.abc import Iterator

import numpy as np
from pygame import Surface

from cornracer.app.core import theme
from cornracer.app.core.painter import lap_time
from cornracer.app.core.pictures import GIF_FRAME_S
from cornracer.app.core.typesetting import shortened
from cornracer.app.scene.gif_canvas import GifCanvas
from cornracer.app.scene.overlays import draw_main_car, draw_path, pose_at
from cornracer.app.scene.traffic import draw_traffic
from cornracer.model.autopilot import Autopilot
from cornracer.model.conditions import Conditions
from cornracer.sim.recording import record
from cornracer.sim.world import world_of
from cornracer.track.line import Array
from cornracer.track.model import Track

LONGEST_GIF_S = 10.0


class Playback:
    """An autopilot's recorded laps, which can be read at any time in seconds."""

    def __init__(
        self, autopilot: Autopilot, track: Track, laps: int, conditions: Conditions, seed: int
    ) -> None:
        self.autopilot, self.laps, self.conditions, self.seed = autopilot, laps, conditions, seed
        self.world = world_of(track, autopilot.vehicle, autopilot.ray_range)
        self.recording = record(autopilot, track, laps, conditions, seed)
        self.rows = rows = self.recording.telemetry
        self.times = np.ascontiguousarray(rows["t"])
        self.poses = np.column_stack([rows["x"], rows["y"], rows["heading"]])
        self.duration_s = float(self.times[-1])
        self.top_speed = max(float(rows["speed"].max()), 0.1)
        self.colours = theme.ramp(rows["speed"] / self.top_speed)
        self._lap_starts = np.cumsum([0.0, *self.recording.lap_s])[:laps]

    def pose(self, time_s: float) -> Array:
        """Return the car's x, y and heading at a time."""
        return pose_at(self.times, self.poses, time_s)

    def value(self, name: str, time_s: float) -> float:
        """Return a column of the telemetry at a time."""
        return float(np.interp(time_s, self.times, self.rows[name]))

    def lap_at(self, time_s: float) -> tuple[int, float]:
        """Return the lap at a time, counted from 0, and the seconds into it."""
        starts = self._lap_starts[: None if self.world.track.closed else 1]
        lap = max(int(np.searchsorted(starts, time_s, "right")) - 1, 0)
        return lap, min([time_s - starts[lap], *self.recording.lap_s[lap : lap + 1]])

    def rows_of_lap(self, lap: int) -> slice:
        """Return the rows of the telemetry that a lap covers."""
        first, end = np.searchsorted(self.times, [*self._lap_starts, np.inf][lap : lap + 2])
        return slice(max(first - 1, 0), end + 1)

    def film(self) -> Iterator[Surface]:
        """Yield the frames of a GIF of the first lap, sped up if it is long."""
        film, end = GifCanvas(self.world.track), float(self.times[self.rows_of_lap(0)][-1])
        for time_s in np.linspace(0, end, round(min(end, LONGEST_GIF_S) / GIF_FRAME_S) + 2):
            surface, driven = film.begin(), self.times <= time_s
            draw_path(surface, film.camera, self.poses[driven, :2], self.colours[driven], 3)
            draw_traffic(surface, film.camera, self.world, self.conditions, self.seed, time_s)
            draw_main_car(film.ui, film.camera, self.pose(time_s), self.world.car)
            yield film.captioned(
                f"{shortened(self.autopilot.name)} · {lap_time(self.lap_at(time_s)[1])}"
            )
