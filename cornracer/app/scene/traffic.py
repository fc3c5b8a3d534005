"""The tractors, where they are at a given moment."""

from pygame import Surface

from cornracer.app.scene.camera import Camera
from cornracer.app.scene.sprites import draw_tractors
from cornracer.model.conditions import Conditions
from cornracer.sim.world import World
from cornracer.traffic.flow import tractor_poses
from cornracer.traffic.tractor import tractor_size


def draw_traffic(
    surface: Surface, camera: Camera, world: World, conditions: Conditions, seed: int, time_s: float
) -> None:
    """Draw the tractors of these conditions and this seed, `time_s` after the start."""
    if conditions.traffic:
        poses = tractor_poses(world.track, world.car, conditions, seed, time_s)
        draw_tractors(surface, camera, poses, tractor_size(world.car))
