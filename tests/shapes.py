"""Small tracks, and a way to put a car anywhere on one."""

import math

import numpy as np
import shapely

from cornracer.model.car import CARS
from cornracer.sim.simulator import Simulator
from cornracer.sim.state import Status
from cornracer.store.laps import BestLap
from cornracer.track.model import Track
from cornracer.track.stroke import track_from_line


def ring(radius=80.0, **options):
    turn = np.linspace(0, math.tau, 200)
    return track_from_line(radius * np.c_[np.cos(turn), np.sin(turn)], "ring", **options)


def figure_eight(**options):
    turn = np.linspace(0, math.tau, 400) + 0.4
    return track_from_line(np.c_[170 * np.cos(turn), 80 * np.sin(2 * turn)], "eight", **options)


def finger(gap):
    """A rectangle whose top side runs down a finger and back, the lanes `gap` metres apart."""
    corners = [(0, -80), (0, 0), (90, 0), (90, -100), (90 + gap, -100), (90 + gap, 0), (220, 0)]
    return track_from_line([*corners, (220, -170), (0, -170), (0, -80)], "finger")


def field(size=6000.0, holes=(), car="road"):
    """An open square, as a sprint from the middle to the east edge."""
    outline = shapely.Polygon(shapely.box(-size, -size, size, size).exterior, holes)
    centre = np.c_[np.linspace(0, 0.99 * size, 50), np.zeros(50)]
    return Track("field", centre, np.full(50, size / 4), False, CARS[car], outline)


def car_at(world, x, y, heading, speed=0.0, **options):
    start = world.start(laps=None)
    start["x"], start["y"] = (x, y) - world.origin
    start["heading"], start["cos"], start["sin"] = heading, math.cos(heading), math.sin(heading)
    simulator = Simulator(world, start=start, **options)
    simulator.cars.batches["speed"] = speed
    simulator.command(0.0, speed)
    return simulator


def body(car, x, y, heading):
    box = shapely.box(-car.length / 2, -car.width / 2, car.length / 2, car.width / 2)
    return shapely.affinity.translate(shapely.affinity.rotate(box, heading, (0, 0), True), x, y)


def follow(simulator, points, speed=8.0):
    """Steer at each point in turn. Returns the car's outcome."""
    for point in points:
        for _ in range(2000):
            x, y, heading = simulator.poses[0]
            way = complex(point[0] - x, point[1] - y)
            if abs(way) < 5 or simulator.outcomes["status"][0] != Status.DRIVING:
                break
            simulator.command(
                float(np.clip(np.angle(way / np.exp(1j * heading)), -0.6, 0.6)), speed
            )
            simulator.step()
    return simulator.outcomes[0]


def lap_along(track, lap_s):
    """A best lap that follows a loop's centre line at a steady speed."""
    poses = np.c_[track.centre, track.headings]
    rows = np.c_[np.linspace(0, lap_s, len(poses) + 1), np.r_[poses, poses[:1]]]
    return BestLap(2, lap_s, rows.round(3).tolist())
