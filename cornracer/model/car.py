"""The two cars: parameter sets of one single-track model."""

import math
from typing import Literal, NamedTuple

CarName = Literal["road", "f1tenth"]

GRAVITY = 9.81  # m/s^2
RAYS = 20


class Car(NamedTuple):
    """Numbers only, so that compiled code can take it."""

    length: float  # m
    width: float  # m
    front_axle: float  # m before the centre of mass
    rear_axle: float  # m behind it
    mass_height: float  # m; shifts load between the axles
    gyration: float  # m^2, yaw inertia over mass
    grip: float  # m/s^2, friction coefficient times gravity
    front_stiffness: float  # share of the axle's grip per rad of slip
    rear_stiffness: float
    creep_speed: float  # m/s; below it tyres act as dampers, which keeps the integration stable
    drive: float  # m/s^2
    brake: float  # m/s^2
    power: float  # W/kg
    drag: float  # 1/m, deceleration over speed squared
    top_speed: float  # m/s, the most that a driver may ask for
    reverse_speed: float  # m/s
    drive_gain: float  # 1/s, acceleration per m/s below the target speed
    brake_gain: float  # 1/s
    traction_floor: float  # share of grip that traction control leaves the engine; 1 is none
    lock: float  # rad
    steer_rate: float  # rad/s
    servo_gain: float  # 1 stops on the target; a large value is an on-off servo
    steer_delay: int  # physics steps
    lock_slack: float  # rad that drivers may steer past the angle that uses all grip
    period: float  # s between decisions
    substeps: int  # physics steps per decision
    field_of_view: float  # rad
    ray_range: float  # m
    classic_gain: float  # 1/s, target speed per metre of the resultant's forward component
    walking_pace: float  # m/s, the least that the classic law asks for, so that it can turn round
    road_width: float  # m, where a track gives none

    @property
    def wheelbase(self) -> float:
        return self.front_axle + self.rear_axle

    @property
    def radius(self) -> float:
        """Metres from the centre to a corner."""
        return math.hypot(self.length, self.width) / 2


_ROAD_GRIP = 1.2 * GRAVITY

ROAD = Car(
    length=4.2,
    width=1.8,
    front_axle=1.25,
    rear_axle=1.35,
    mass_height=0.0,
    gyration=1800 / 1200,
    grip=_ROAD_GRIP,
    front_stiffness=12.0,
    rear_stiffness=16.0,
    creep_speed=4.0,
    drive=0.8 * _ROAD_GRIP,
    brake=0.9 * _ROAD_GRIP,
    power=240_000 / 1200,
    drag=0.4 / 1200,
    top_speed=100.0,
    reverse_speed=10.0,
    drive_gain=4.0,
    brake_gain=4.0,
    traction_floor=0.4,
    lock=0.6,
    steer_rate=3.0,
    servo_gain=1.0,
    steer_delay=0,
    lock_slack=0.04,
    period=1 / 20,
    substeps=2,
    field_of_view=math.tau,
    ray_range=200.0,
    classic_gain=0.2,
    walking_pace=4.0,
    road_width=16.0,
)

# Figures from Evans et al. 2024, "Unifying F1TENTH Autonomous Racing".
F1TENTH = Car(
    length=0.58,
    width=0.31,
    front_axle=0.15875,
    rear_axle=0.17145,
    mass_height=0.074,
    gyration=0.04712 / 3.74,
    grip=1.0489 * GRAVITY,
    front_stiffness=4.718,
    rear_stiffness=5.4562,
    creep_speed=1.0,
    drive=9.51,
    brake=9.51,
    power=9.51 * 7.319,
    drag=0.0,
    top_speed=8.0,
    reverse_speed=2.0,
    drive_gain=4.755,
    brake_gain=19.02,
    traction_floor=1.0,
    lock=0.4189,
    steer_rate=3.2,
    servo_gain=1e4,
    steer_delay=2,
    lock_slack=0.04,
    period=1 / 25,
    substeps=4,
    field_of_view=4.7,
    ray_range=20.0,
    classic_gain=0.2,
    walking_pace=0.6,
    road_width=2.0,
)

CARS: dict[CarName, Car] = {"road": ROAD, "f1tenth": F1TENTH}
