"""An autopilot as a Python file that a ROS node or another simulator can call."""

import pprint
from importlib import resources

import numpy as np

from cornracer.model.autopilot import Autopilot
from cornracer.model.car import CARS, RAYS
from cornracer.sim.state import NET_INPUTS, NET_OUTPUTS

_SLOT = "AUTOPILOT: dict[str, Any] = {}"
_CAR_FIELDS = (
    *("wheelbase", "grip", "lock", "lock_slack", "top_speed", "drive", "drive_gain"),
    *("classic_gain", "walking_pace", "road_width", "width"),
)


def driver_source(autopilot: Autopilot) -> str:
    """Return the text of a Python file whose `Driver` class drives as `autopilot` does."""
    car = CARS[autopilot.car]
    data = {
        "name": autopilot.name,
        "period": car.period,
        "car": {field: getattr(car, field) for field in _CAR_FIELDS},
        "ray_range": autopilot.ray_range,
        "ray_angles": autopilot.ray_angles,
        "coefficients": autopilot.genes[:RAYS],
        "units": np.reshape(autopilot.genes[RAYS:], (-1, NET_INPUTS + NET_OUTPUTS)).tolist(),
    }
    literal = pprint.pformat(data, width=88, compact=True, sort_dicts=False)
    template = resources.files(__package__).joinpath("driver.py").read_text("utf-8")
    # Escaped to ASCII, a name stays a string whatever encoding the file is later read in.
    return (
        template.replace(_SLOT, f"AUTOPILOT = {literal}")
        .encode("ascii", "backslashreplace")
        .decode()
    )
