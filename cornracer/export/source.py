"""Writes an autopilot as a Python file that a ROS node or another simulator can call."""

import inspect
import pprint
import re
from importlib import resources
from typing import Any

from cornracer.model.autopilot import Autopilot
from cornracer.model.car import Car
from cornracer.model.laser import STANDS_OUT
from cornracer.model.laws.law import MEMORY_ROWS, Law, Moment

_DATA_SLOT = "AUTOPILOT: dict[str, Any] = {}"
_LAW_SLOT = re.compile(r"# On export.*\n.*\n.*")
_CAR_FIELDS = (
    *("wheelbase", "grip", "lock", "lock_slack", "top_speed", "drive", "drive_gain"),
    *("classic_gain", "min_speed", "road_width", "width", "left_lock", "right_lock"),
    *(
        "brake",
        "brake_gain",
        "name",
        "real",
        "length",
        "latency",
        "laser_offset",
        "usable_brake",
        "swerve_s",
    ),
    *("front_axle", "rear_axle", "mass_height", "front_stiffness", "rear_stiffness"),
)


def driver_source(autopilot: Autopilot) -> str:
    """Return the text of a Python file whose `Driver` class drives as `autopilot` does."""
    car = autopilot.vehicle
    data = {
        "name": autopilot.name,
        "period": car.period,
        "reads_speed": autopilot.law.hidden_units > 0,  # a network does, the classic law does not
        "guided": autopilot.guided,
        "max_speed": autopilot.max_speed and min(autopilot.max_speed, car.top_speed),
        "stands_out": STANDS_OUT,
        "memory": MEMORY_ROWS,
        "tuning": autopilot.law.tuning(autopilot.genes),
        "car": _car_data(car),
        "ray_range": autopilot.ray_range,
        "ray_angles": autopilot.ray_angles,
        "genes": autopilot.genes,
    }
    literal = pprint.pformat(data, width=88, compact=True, sort_dicts=False)
    source = resources.files(__package__).joinpath("driver.py").read_text("utf-8")
    source = source.replace("import Any", "import Any, NamedTuple", 1)
    source = _LAW_SLOT.sub(lambda _: _law_source(autopilot.law), source)
    source = source.replace(_DATA_SLOT, f"AUTOPILOT = {literal}")  # last: it holds the user's text
    # Escaped to ASCII, a name stays a string whatever encoding the file is later read in.
    return source.encode("ascii", "backslashreplace").decode()


def _car_data(car: Car) -> dict[str, Any]:
    """Return the car's fields that a driver reads, and two figures of how its tyres slip."""
    understeer = (1 / car.front_stiffness - 1 / car.rear_stiffness) / car.grip
    return {
        **{field: getattr(car, field) for field in _CAR_FIELDS},
        # rad per m/s^2. A car that oversteers counts as neutral: at speed it has no steady bend.
        "understeer": max(understeer, 0.0),
        "rear_cornering": car.rear_stiffness * car.grip,  # m/s^2 per rad of slip
    }


def _law_source(law: Law) -> str:
    parts = [inspect.getsource(part) for part in (Moment, *law.twin)]
    return "\n\n".join([*parts, f"control_law = {law.twin[-1].__name__}"])
