"""The tractors, where they are at a given moment."""

from msgspec.structs import replace
from pygame import Surface

from cornracer.app.scene.camera import Camera
from cornracer.app.scene.sprites import draw_tractors
from cornracer.model.car import Car
from cornracer.model.conditions import Conditions
from cornracer.sim.world import World
from cornracer.track.model import Track
from cornracer.traffic.flow import tractor_poses
from cornracer.traffic.tractor import tractor_size


def fitted_conditions(track: Track, car: Car, conditions: Conditions, seed: int) -> Conditions:
    """Return the conditions with only as many tractors as the road has room for."""
    if not conditions.traffic:
        return conditions
    return replace(conditions, traffic=len(tractor_poses(track, car, conditions, seed, 0)))


def draw_traffic(
    surface: Surface, camera: Camera, world: World, conditions: Conditions, seed: int, time_s: float
) -> None:
    """Draw the tractors of these conditions and this seed, `time_s` after the start."""
    if conditions.traffic:
        poses = tractor_poses(world.track, world.car, conditions, seed, time_s)
        draw_tractors(surface, camera, poses, tractor_size(world.car))
