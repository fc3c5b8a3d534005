"""Writes an autopilot as a Python file that a ROS node or another simulator can call."""

import inspect
import pprint
import re
from importlib import resources

from cornracer.model.autopilot import Autopilot
from cornracer.model.laws.law import Law, Moment

_DATA_SLOT = "AUTOPILOT: dict[str, Any] = {}"
_LAW_SLOT = re.compile(r"# On export.*\n.*\n.*")
_CAR_FIELDS = (
    *("wheelbase", "grip", "lock", "lock_slack", "top_speed", "drive", "drive_gain"),
    *("classic_gain", "min_speed", "road_width", "width", "left_lock", "right_lock"),
)


def driver_source(autopilot: Autopilot) -> str:
    """Return the text of a Python file whose `Driver` class drives as `autopilot` does."""
    car = autopilot.vehicle
    data = {
        "name": autopilot.name,
        "period": car.period,
        "car": {field: getattr(car, field) for field in _CAR_FIELDS},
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


def _law_source(law: Law) -> str:
    parts = [inspect.getsource(part) for part in (Moment, *law.twin)]
    return "\n\n".join([*parts, f"control_law = {law.twin[-1].__name__}"])
