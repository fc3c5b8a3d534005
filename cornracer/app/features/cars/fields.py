"""The label and the unit of each key of a car file, on the pages of the car editor."""

from typing import NamedTuple

from cornracer.model.car import FILE_KEYS


class Field(NamedTuple):
    """One key of a car file, as the editor shows it."""

    key: str
    label: str
    unit: str = ""
    tip: str = ""


PAGES = {
    "Common": [
        Field("mu", "Tyre friction", "", "The friction coefficient of the tyres on the road"),
        Field("m", "Mass", "kg"),
        Field("length", "Length", "m"),
        Field("width", "Width", "m"),
        Field("s_max", "Left lock", "rad", "The most that the wheels steer to the left"),
        Field("s_min", "Right lock", "rad", "The most that they steer to the right; negative"),
        Field("a_max", "Strongest drive", "m/s²"),
        Field("v_top", "Speed limit", "m/s", "The most that a driver may ask for"),
        Field("latency", "Latency", "s", "The delay from seeing to acting, besides the servo's"),
        Field("rate", "Decisions", "Hz", "How often the driver decides"),
        Field("laser_offset", "Laser's place", "m", "How far it sits ahead of the body's centre"),
        Field("laser_range", "Laser's range", "m"),
        Field("laser_fov", "Laser's view", "rad", "Its whole field of view; 6.28 is all round"),
        Field("laser_beams", "Laser's beams", "", "In the scan that your own driver is given"),
    ],
    "Chassis and motor": [
        Field("lf", "Front axle", "m", "How far it is ahead of the centre of mass"),
        Field("lr", "Rear axle", "m", "How far it is behind the centre of mass"),
        Field("h", "Height of mass", "m", "The height of the centre of mass"),
        Field("I", "Yaw inertia", "kg m²", "How hard it is to spin: its moment of inertia"),
        Field("C_Sf", "Front stiffness", "1/rad", "The share of its grip for each radian of slip"),
        Field("C_Sr", "Rear stiffness", "1/rad", "The share of its grip for each radian of slip"),
        Field("sv_max", "Left steer rate", "rad/s", "The fastest that the steering turns left"),
        Field("sv_min", "Right steer rate", "rad/s", "The fastest that it turns right; negative"),
        Field("v_max", "Motor's top", "m/s", "It sets how hard the car chases its target speed"),
        Field("v_min", "Motor's reverse", "m/s", "The motor's least speed; negative"),
        Field("v_switch", "Full power from", "m/s", "Above this speed, power limits the drive"),
        Field("v_reverse", "Reverse speed", "m/s", "The most that a driver may ask for backwards"),
        Field("brake_ratio", "Brakes", "× drive", "The strongest braking over the strongest drive"),
        Field("air_drag", "Air drag", "kg/m", "Newtons for each (m/s)²"),
    ],
    "Faults": [
        Field("vary_friction", "Friction lost", "share", "The most that a slippery day takes"),
        Field("vary_drive", "Drive lost", "share", "The most that is lost of drive and brakes"),
        Field("vary_latency", "More latency", "s", "The most that may be added to the latency"),
        Field("vary_trim", "Steering trim", "rad", "The largest constant error, either way"),
        Field(
            "vary_odometry", "Speed error", "share", "The speedometer's largest error, either way"
        ),
        Field("vary_mount", "Laser misplaced", "m", "How much further forward the laser may sit"),
        Field("vary_noise", "Laser's noise", "m", "The largest standard deviation of a range"),
        Field("vary_dropouts", "Beams lost", "share", "The most that give no return in a scan"),
        Field("vary_speed_limit", "Speed limits", "share", "Of training, that is driven under one"),
        Field("vary_box", "Boxes", "share", "Of training, that has a box on the road"),
        Field("vary_barrier", "Barriers", "share", "Of training, that has the road closed"),
    ],
    "Rarely needed": [
        Field("speed_gain", "Speed gain", "1/s", "Acceleration per m/s of error, or null"),
        Field("traction_floor", "Traction floor", "", "The engine's least share of the grip"),
        Field("servo_gain", "Servo gain", "", "1 stops on its target; a large one is on or off"),
        Field("servo_delay", "Servo delay", "s", "At most one decision"),
        Field("creep_speed", "Creep speed", "m/s", "Below it the tyres act as dampers"),
        Field("physics_rate", "Physics steps", "Hz"),
        Field(
            "ray_range", "Rays' reach", "m", "Of the classic law; a net's reach 1.5 times as far"
        ),
        Field("net_view", "Net's view", "rad", "The angle of a net's outermost ray"),
        Field("net_spacing", "Net's spacing", "", "Of its rays ahead, as a share of an even one"),
        Field("classic_gain", "Classic gain", "1/s", "Target speed per metre of the resultant"),
        Field("min_speed", "Least speed", "m/s", "The least that the classic law asks for"),
        Field("lock_slack", "Lock slack", "rad", "Steering past the angle that uses all the grip"),
        Field("road_width", "Road width", "m", "Of a road that gives none"),
        Field("venue", "Venue", "", "The kind of track to generate: circuit or hall"),
        Field("real", "Safety margins", "", "Whether its nets train with them: true or false"),
    ],
}
PAGE_NOTES = {
    "Faults": "These are the largest faults. To train with them, set a new run's Car faults to "
    "Random, on its Tracks and rays page."
}

_LISTED = {"title", "base", *(field.key for page in PAGES.values() for field in page)}
if _OTHERS := [Field(key, key) for key in FILE_KEYS if key not in _LISTED]:
    PAGES["Other keys"] = _OTHERS
