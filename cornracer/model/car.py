"""A car: the parameters of one single-track (bicycle) model, and the cars that are built in.

Each built-in car is a YAML file in `cars/`. The file's keys are f1tenth_gym's where it has one, so
some fields have a plain name in Python and a short one in files.
"""

import math
from functools import cached_property
from pathlib import Path
from typing import Annotated, Any, Literal

import msgspec
import numpy as np
import yaml
from msgspec import Meta, field

from cornracer.base.errors import CornRacerError
from cornracer.base.files import errors_naming
from cornracer.model.laser import LONGEST_RAY, MAX_BEAMS, Laser

GRAVITY = 9.81  # m/s^2
FOLDER = Path(__file__).with_name("cars")

_Positive = Annotated[float, Meta(ge=1e-4, le=1e6)]
_Negative = Annotated[float, Meta(ge=-1e6, le=-1e-4)]
_NonNegative = Annotated[float, Meta(ge=0, le=1e6)]
_Share = Annotated[float, Meta(gt=0, le=1)]
_Rate = Annotated[float, Meta(ge=1, le=2000)]


class Car(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True, dict=True):
    """A car's vehicle, driver and laser, in SI units. Make a variant with `changed`."""

    name: str  # in commands: the stem of its file
    title: str  # in the window, as it stands after "the"

    friction: _Positive = field(name="mu")
    front_stiffness: _Positive = field(name="C_Sf")  # share of the axle's grip per rad of slip
    rear_stiffness: _Positive = field(name="C_Sr")
    front_axle: _Positive = field(name="lf")  # m ahead of the centre of mass
    rear_axle: _Positive = field(name="lr")  # m behind it
    mass_height: _NonNegative = field(name="h")  # m; it shifts load between the axles
    mass: _Positive = field(name="m")  # kg
    yaw_inertia: _Positive = field(name="I")  # kg m^2
    right_lock: _Negative = field(name="s_min")  # rad, the limit of the steering angle
    left_lock: _Positive = field(name="s_max")
    right_steer_rate: _Negative = field(name="sv_min")  # rad/s
    left_steer_rate: _Positive = field(name="sv_max")
    full_power_speed: _Positive = field(name="v_switch")  # m/s; above it power limits the drive
    drive: _Positive = field(name="a_max")  # m/s^2
    motor_min_speed: _Negative = field(name="v_min")  # m/s
    motor_max_speed: _Positive = field(name="v_max")
    width: _Positive  # m
    length: _Positive  # m

    brake_ratio: _Positive  # the strongest braking over the strongest drive
    air_drag: _NonNegative  # N per (m/s)^2
    speed_gain: _Positive | None  # 1/s, acceleration per m/s of error; None is f1tenth_gym's rule
    traction_floor: _Share  # of the grip, that traction control leaves the engine; 1 is no control
    servo_gain: _Positive  # 1 stops on the target; a large value is an on-off servo
    servo_delay: _NonNegative  # s, at most one decision
    creep_speed: _Positive  # m/s; below it tyres act as dampers, which keeps the integration stable
    physics_rate: _Rate  # steps a second

    top_speed: _Positive = field(name="v_top")  # m/s, the most that a driver may ask for
    reverse_speed: _NonNegative = field(name="v_reverse")  # m/s
    rate: _Rate  # decisions a second
    field_of_view: Annotated[float, Meta(gt=0, le=math.tau + 0.01)] = field(name="laser_fov")  # rad
    laser_beams: Annotated[int, Meta(ge=2, le=MAX_BEAMS)]

    ray_range: Annotated[float, Meta(ge=0.1, le=LONGEST_RAY / 2)]  # m, of the classic law's rays
    net_view: Annotated[float, Meta(gt=0, le=math.pi)]  # rad, the angle of a net's outermost ray
    net_spacing: _Share  # of a net's rays straight ahead, over an even spacing
    classic_gain: _Positive  # 1/s, target speed per metre of the resultant's forward part
    min_speed: _Positive  # m/s, the least that the classic law asks for, so that it can turn round
    lock_slack: _NonNegative  # rad that a law may steer past the angle that uses all the grip

    road_width: _Positive  # m, where a track gives none
    venue: Literal["circuit", "hall"]  # the kind of track that is generated for it
    real: bool  # whether its nets train with safety margins, to go onto a physical car

    def __str__(self) -> str:
        return self.name

    def changed(self, **fields: Any) -> "Car":
        """Return a copy with these fields replaced."""
        return msgspec.structs.replace(self, **fields)

    @cached_property
    def grip(self) -> float:
        """The greatest acceleration that the tyres give, in m/s^2."""
        return self.friction * GRAVITY

    @cached_property
    def brake(self) -> float:
        """The strongest braking, in m/s^2."""
        return self.brake_ratio * self.drive

    @cached_property
    def power(self) -> float:
        """The engine's power, in W/kg."""
        return self.drive * self.full_power_speed

    @cached_property
    def drag(self) -> float:
        """The deceleration by the air over the speed squared, in 1/m."""
        return self.air_drag / self.mass

    @property
    def gyration(self) -> float:
        """The yaw inertia over the mass, in m^2."""
        return self.yaw_inertia / self.mass

    @property
    def drive_gain(self) -> float:
        """The acceleration for each m/s below the target speed, in 1/s."""
        return self.speed_gain or 10 * self.drive / self.motor_max_speed

    @property
    def brake_gain(self) -> float:
        """The deceleration for each m/s above the target speed, in 1/s."""
        return self.speed_gain or 10 * self.drive / -self.motor_min_speed

    @property
    def lock(self) -> float:
        """The steering angle that the car reaches both ways, in rad."""
        return min(self.left_lock, -self.right_lock)

    @property
    def period(self) -> float:
        """The time between two decisions, in s."""
        return 1 / self.rate

    @property
    def substeps(self) -> int:
        """The number of physics steps in a decision."""
        return max(round(self.physics_rate / self.rate), 1)

    @property
    def steer_delay(self) -> int:
        """The servo's delay, in physics steps."""
        return round(self.servo_delay * self.rate * self.substeps)

    @property
    def wheelbase(self) -> float:
        """The distance between the axles, in m."""
        return self.front_axle + self.rear_axle

    @property
    def radius(self) -> float:
        """The distance from the centre to a corner of the body, in m."""
        return math.hypot(self.length, self.width) / 2

    @property
    def beam_spacing(self) -> float:
        """The angle between two beams of the car's laser, in rad. A circle has no beam twice."""
        is_circle = self.field_of_view >= math.tau
        return self.field_of_view / (self.laser_beams - (not is_circle))

    @property
    def laser(self) -> Laser:
        """The car's whole laser scan, from right to left, as a user's driver is given it."""
        angles = -self.field_of_view / 2 + self.beam_spacing * np.arange(self.laser_beams)
        return Laser(tuple(angles.tolist()), self.ray_range)


def _file_keys(path: Path) -> dict[str, Any]:
    """Return a built-in car's keys, with those of its `base` for any that it leaves out."""
    keys = yaml.safe_load(path.read_bytes())
    base = _file_keys(FOLDER / f"{keys.pop('base')}.yaml") if "base" in keys else {}
    return {**base, "title": f"{path.stem} car", **keys, "name": path.stem}


def _read_built_in(path: Path) -> Car:
    with errors_naming(path):
        try:
            return msgspec.convert(_file_keys(path), Car)
        except msgspec.ValidationError as error:
            raise CornRacerError(f"This is not a car: {error}.") from error


_BUILT_IN = {path.stem: _read_built_in(path) for path in sorted(FOLDER.glob("*.yaml"))}
ROAD, F1TENTH = _BUILT_IN["road"], _BUILT_IN["f1tenth"]
CARS = {ROAD.name: ROAD, **_BUILT_IN}  # the default comes first


CarLike = Car | str


def car_named(car: CarLike) -> Car:
    """Return the built-in car of this name. A `Car` is returned as it is."""
    if isinstance(car, Car):
        return car
    if not isinstance(car, str) or car not in CARS:
        raise CornRacerError(f"The car must be {' or '.join(CARS)}, not {car}.")
    return CARS[car]


def optional_car(car: CarLike | None) -> Car | None:
    """Return `car_named(car)`, or None for None."""
    return None if car is None else car_named(car)
