"""The `Interface` between a policy and its car: the rays that it has, and what its actions mean."""

import math
from collections.abc import Sequence
from typing import Annotated, Any

import numpy as np
from gymnasium.spaces import Box
from msgspec import Meta
from numpy.typing import NDArray

from cornracer.base.checks import checked
from cornracer.base.errors import CornRacerError
from cornracer.model.car import Car
from cornracer.model.laser import DEFAULT_RAYS, LONGEST_RAY, MAX_BEAMS, Laser
from cornracer.sim.scaling import OWN_STATE, Scaling

_RayCount = Annotated[int, Meta(ge=1, le=MAX_BEAMS)]
_Angle = Annotated[float, Meta(ge=-math.tau, le=math.tau)]
_Angles = Annotated[list[_Angle], Meta(min_length=1, max_length=MAX_BEAMS)]
_View = Annotated[float, Meta(gt=0, le=math.tau + 0.01)]
_Range = Annotated[float, Meta(ge=0.1, le=LONGEST_RAY)]


class Interface:
    """A car with the `laser` and the `scaling` that one policy is trained on."""

    def __init__(
        self,
        car: Car,
        rays: int | Sequence[float] = DEFAULT_RAYS,
        field_of_view: float | None = None,
        ray_range: float | None = None,
        min_speed: float = 0.0,
        max_speed: float | None = None,
        full_lock: bool = False,
    ) -> None:
        self.car = car
        reach = checked("ray_range", ray_range, _Range | None) or car.seen_range
        self.laser = Laser(tuple(_ray_angles(car, rays, field_of_view)), reach)
        low = checked("min_speed", min_speed, float)
        high = car.top_speed if max_speed is None else checked("max_speed", max_speed, float)
        if not -car.reverse_speed <= low < high <= car.top_speed:
            raise CornRacerError(
                f"min_speed must be below max_speed, and for the {car} car both must be "
                f"{-car.reverse_speed:g} to {car.top_speed:g} m/s. They are {low:g} and {high:g}."
            )
        self.scaling = Scaling(low, high, checked("full_lock", full_lock, bool))

    def observation_space(self) -> Box[Any]:
        """Return a new space for one car's observation."""
        return Box(-1, 1, (len(self.laser.angles) + OWN_STATE,), np.float32)

    def action_space(self) -> Box[Any]:
        """Return a new space for one car's action."""
        return Box(-1, 1, (2,), np.float32)


def _ray_angles(car: Car, rays: Any, field_of_view: float | None) -> list[float]:
    """Return the angles, in rad, that `rays` lists, or that many spread from right to left."""
    rays = checked(
        "rays", rays.tolist() if isinstance(rays, np.ndarray) else rays, _RayCount | _Angles
    )
    view = checked("field_of_view", field_of_view, _View | None)
    if isinstance(rays, list):
        if view:
            raise CornRacerError("Give the rays' angles or a field_of_view, not both.")
        return rays
    view = view or car.field_of_view
    if view >= math.tau:  # one ray points ahead, and none is there twice
        angles = (np.arange(rays) - rays // 2) * math.tau / rays
    else:
        angles = (np.arange(rays) - (rays - 1) / 2) * view / max(rays - 1, 1)
    return _on_beams(car, angles).tolist()


def _on_beams(car: Car, angles: NDArray[np.float64]) -> NDArray[np.float64]:
    """Return the nearest beams of the car's laser if each ray has its own, or else the angles.

    A driver in a race is given those beams, so a policy then sees there just what it trained on.
    """
    beams = np.array(car.laser.angles)
    outwards = angles * (1 + 1e-9)  # breaks a tie in the same way on both sides
    nearest = np.rint((outwards - beams[0]) / car.beam_spacing).astype(int)
    has_own_beams = nearest[0] >= 0 and nearest[-1] < len(beams) and np.diff(nearest).all()
    return beams[nearest] if has_own_beams else angles


def checked_actions(actions: Any, shape: tuple[int, ...]) -> NDArray[Any]:
    """Return the actions as an array of finite numbers with this shape, or raise an error."""
    try:
        array = np.asarray(actions)
    except ValueError as error:
        raise CornRacerError(f"The action must have the shape {shape}: {error}") from error
    if array.shape != shape:
        raise CornRacerError(
            f"The action must have the shape {shape}, for steering and speed, not {array.shape}."
        )
    if array.dtype.kind not in "fiu":
        raise CornRacerError(f"The action must hold real numbers, not {array.dtype}.")
    if array.ndim == 1:
        if not all(map(math.isfinite, array.tolist())):  # for two numbers, far quicker than numpy
            raise CornRacerError(f"The action must be finite, not {array}.")
    elif not np.isfinite(array).all():
        car = np.isfinite(array).all(axis=1).argmin()
        raise CornRacerError(f"The action of car {car} must be finite, not {array[car]}.")
    return array
