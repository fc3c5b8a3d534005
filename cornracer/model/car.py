"""A car: the parameters of one single-track (bicycle) model, and the cars that are built in.

Each built-in car is a YAML file in `cars/`. The file's keys are f1tenth_gym's where it has one, so
some fields have a plain name in Python and a short one in files.
"""

import math
import re
from functools import cache, cached_property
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
MAX_LATENCY_DECISIONS = 14
MAX_PHYSICS_RATE = 2000.0  # steps a second
STABLE_STEP = 1.3  # of the fastest time constant; Euler's method diverges beyond 2
FOLDER = Path(__file__).with_name("cars")

_Positive = Annotated[float, Meta(ge=1e-4, le=1e6)]
_Negative = Annotated[float, Meta(ge=-1e6, le=-1e-4)]
_NonNegative = Annotated[float, Meta(ge=0, le=1e6)]
_Share = Annotated[float, Meta(gt=0, le=1)]
_Loss = Annotated[float, Meta(ge=0, le=0.7)]  # a share
_Rate = Annotated[float, Meta(ge=1, le=MAX_PHYSICS_RATE)]


class Car(msgspec.Struct, frozen=True, kw_only=True, forbid_unknown_fields=True, dict=True):
    """A car's vehicle, driver and laser, in SI units. Make a variant with `changed`."""

    name: str  # in commands: the stem of its file
    title: str  # in the window, as it stands after "the"
    base: str  # the built-in car that it is a variant of; its own name for a built-in one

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

    # m/s, the most that a driver may ask for
    top_speed: Annotated[float, Meta(ge=0.1, le=200)] = field(name="v_top")
    reverse_speed: _NonNegative = field(name="v_reverse")  # m/s
    rate: _Rate  # decisions a second
    latency: _NonNegative  # s from the scan to the wheels, beyond the servo's own delay
    laser_offset: Annotated[float, Meta(ge=-100, le=100)]  # m ahead of the body's centre
    laser_range: Annotated[float, Meta(ge=0.1, le=LONGEST_RAY)]  # m
    field_of_view: Annotated[float, Meta(gt=0, le=math.tau + 0.01)] = field(name="laser_fov")  # rad
    laser_beams: Annotated[int, Meta(ge=2, le=MAX_BEAMS)]

    # The largest size of each fault that a real car of this kind may have. See `faults.py`.
    vary_friction: _Loss
    vary_drive: _Loss
    vary_latency: _NonNegative  # s
    vary_trim: Annotated[float, Meta(ge=0, le=0.5)]  # rad
    vary_odometry: _Loss
    vary_mount: _NonNegative  # m
    vary_noise: Annotated[float, Meta(ge=0, le=50)]  # m
    # Format 2 did not store these four, so they have defaults.
    vary_dropouts: _Loss = 0.05
    # The shares of randomised training that have a speed limit, a box, and a closed road.
    vary_speed_limit: _Loss = 0.1
    vary_box: _Loss = 0.3
    vary_barrier: Annotated[float, Meta(ge=0, le=0.3)] = 0.05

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

    def check(self) -> None:
        """Raise `CornRacerError`, with the keys to blame, if no car could be like this."""
        lightest = min(self.front_axle, self.rear_axle) * GRAVITY
        most_latency = MAX_LATENCY_DECISIONS * self.period
        for is_sound, problem in (
            (self.wheelbase <= self.length, "lf + lr is more than its length"),
            (self.lock < math.pi / 2, "s_min and s_max are in radians, and under 1.57"),
            (self.mass_height * max(self.drive, self.brake) < lightest, "h and a_max would tip it"),
            (self.top_speed <= self.motor_max_speed, "v_top is more than v_max"),
            (self.min_speed < self.top_speed, "min_speed is not less than v_top"),
            (self.servo_delay <= self.period, "servo_delay is more than one decision; use latency"),
            (self.latency <= most_latency, f"latency is in seconds, and at most {most_latency:g}"),
            (self.vary_latency <= most_latency, f"vary_latency is at most {most_latency:g} s"),
            (self.vary_mount <= self.length / 2, "vary_mount is beyond half its length"),
            (abs(self.laser_offset) <= self.length / 2, "laser_offset is beyond half its length"),
            (self.width < self.road_width, "its width is not less than road_width"),
            (self._stable_rate <= MAX_PHYSICS_RATE, "I is too small for its m, C_Sf and C_Sr"),
        ):
            if not is_sound:
                raise CornRacerError(f"This car is impossible: {problem}.")

    @property
    def is_built_in(self) -> bool:
        """Whether it is exactly one of the cars that come with the program."""
        return CARS.get(self.name) == self

    @property
    def stored(self) -> "str | Car":
        """What a saved track or run holds of it: the name of a built-in car, and else all of it."""
        return self.name if self.is_built_in else self

    @cached_property
    def grip(self) -> float:
        """The greatest acceleration that the tyres give, in m/s^2."""
        return self.friction * GRAVITY

    @cached_property
    def brake(self) -> float:
        """The strongest braking, in m/s^2."""
        return self.brake_ratio * self.drive

    @property
    def usable_brake(self) -> float:
        """The strongest braking that the tyres allow as well, in m/s^2."""
        return min(self.brake, self.grip)

    @property
    def swerve_s(self) -> float:
        """The time scale of a swerve: with all its grip it moves half its width aside in this."""
        return math.sqrt(self.width / self.grip)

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
        """The steering angle that the car reaches at least one way, in rad."""
        return max(self.left_lock, -self.right_lock)

    @property
    def period(self) -> float:
        """The time between two decisions, in s."""
        return 1 / self.rate

    @property
    def substeps(self) -> int:
        """The number of physics steps in a decision. It is raised if the car would be unstable."""
        return max(round(self.physics_rate / self.rate), math.ceil(self._stable_rate / self.rate))

    @property
    def _stable_rate(self) -> float:
        """The fewest physics steps a second that follow the tyres and the speed loop."""
        front = self.grip * self.rear_axle / self.wheelbase * self.front_stiffness
        rear = self.grip * self.front_axle / self.wheelbase * self.rear_stiffness
        yaw = (front * self.front_axle**2 + rear * self.rear_axle**2) / self.gyration
        tyres = max(yaw, front + rear) / self.creep_speed
        return max(tyres, self.drive_gain, self.brake_gain) / STABLE_STEP

    @property
    def speed_delay(self) -> tuple[int, int]:
        """How late a target speed arrives: whole decisions, and further physics steps."""
        return divmod(round(self.latency * self.rate * self.substeps), self.substeps)

    @property
    def steer_delay(self) -> tuple[int, int]:
        """The same for a steering angle, which the servo delays further."""
        steps = (round(s * self.rate * self.substeps) for s in (self.latency, self.servo_delay))
        return divmod(sum(steps), self.substeps)

    @property
    def wheelbase(self) -> float:
        """The distance between the axles, in m."""
        return self.front_axle + self.rear_axle

    @property
    def radius(self) -> float:
        """The distance from the centre to a corner of the body, in m."""
        return math.hypot(self.length, self.width) / 2

    @property
    def seen_range(self) -> float:
        """How far the classic law and a user's driver see, in m."""
        return min(self.ray_range, self.laser_range)

    @property
    def beam_spacing(self) -> float:
        """The angle between two beams of the car's laser, in rad. A circle has no beam twice."""
        is_circle = self.field_of_view >= math.tau
        return self.field_of_view / (self.laser_beams - (not is_circle))

    @property
    def laser(self) -> Laser:
        """The car's whole laser scan, from right to left, as a user's driver is given it."""
        angles = -self.field_of_view / 2 + self.beam_spacing * np.arange(self.laser_beams)
        return Laser(tuple(angles.tolist()), self.seen_range)


FILE_KEYS = [key.encode_name for key in msgspec.structs.fields(Car) if key.name != "name"]


def car_from_keys(name: str, keys: dict[str, Any], base: Car | None) -> Car:
    """Return the checked car with these keys of a file, and those of `base` for any others."""
    usual = msgspec.to_builtins(base) if base else {}
    fields = {**usual, "title": _usual_title(name), "base": base.name if base else name, **keys}
    try:
        car = msgspec.convert({**fields, "name": name}, Car, strict=False)
    except msgspec.ValidationError as error:
        problem, _, key = str(error).removesuffix("`").partition(" - at `$.")
        raise CornRacerError(f"Bad {key} ({fields.get(key)}): {_in_words(problem)}.") from error
    car.check()
    return car


def _usual_title(name: str) -> str:
    words = name.replace("_", " ")
    return words if words.lower().endswith((" car", "-car")) else f"{words} car"


def _in_words(problem: str) -> str:
    """Return msgspec's complaint without the names of Python's types."""
    if re.match("Expected `float.*, got", problem):
        return "Expected a number such as 0.25, with no comma and no unit"
    return problem.replace("`float`", "a number").replace("`int`", "a whole number")


@cache
def _built_in(name: str) -> Car:
    path = FOLDER / f"{name}.yaml"
    with errors_naming(path):
        keys = yaml.safe_load(path.read_bytes())
        base = _built_in(keys["base"]) if "base" in keys else None
        return car_from_keys(name, {**keys, "base": name}, base)


ROAD, F1TENTH = _built_in("road"), _built_in("f1tenth")
FORMULA_STUDENT = _built_in("formula-student")
CARS = {ROAD.name: ROAD} | {
    path.stem: _built_in(path.stem) for path in sorted(FOLDER.glob("*.yaml"))
}
