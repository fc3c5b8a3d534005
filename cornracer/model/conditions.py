"""What makes a run harder than driving alone with perfect senses."""

from typing import Literal

import msgspec

from cornracer.base.errors import CornRacerError

ControlError = Literal["random", "adversarial"]

MAX_TRACTORS = 40
MAX_NOISE_M = 100.0


class Conditions(msgspec.Struct, frozen=True):
    """Sensor noise, control error and traffic. The default has none of them."""

    sensor_noise: float = 0.0  # m, standard deviation
    control_error: ControlError | None = None
    traffic: int = 0  # tractors

    def __post_init__(self) -> None:
        if not 0 <= self.sensor_noise <= MAX_NOISE_M:
            raise CornRacerError(f"Sensor noise must be 0 to {MAX_NOISE_M:g} m.")
        if not 0 <= self.traffic <= MAX_TRACTORS:
            raise CornRacerError(f"Traffic must be 0 to {MAX_TRACTORS} tractors.")


IDEAL = Conditions()
