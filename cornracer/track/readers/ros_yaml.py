"""The YAML file of a ROS map: its fields, and the image that it names."""

from pathlib import Path, PureWindowsPath
from typing import Annotated, Literal

import msgspec

from cornracer.base.errors import CornRacerError
from cornracer.base.text_files import number_or_text, read_yaml_fields

# The spellings that yaml-cpp, which map_server uses, accepts.
_BOOLEANS = {"y": 1, "yes": 1, "on": 1, "true": 1, "n": 0, "no": 0, "off": 0, "false": 0}

Fraction = Annotated[float, msgspec.Meta(ge=0, le=1)]


class MapFile(msgspec.Struct):
    """The fields of a map_server YAML file."""

    image: str
    resolution: Annotated[float, msgspec.Meta(ge=0.001, le=100)]  # m per pixel
    origin: Annotated[list[float], msgspec.Meta(min_length=2, max_length=3)]  # m, m, rad
    negate: int = 0  # anything but 0 means that black is free
    occupied_thresh: Fraction = 0.65
    free_thresh: Fraction = 0.196
    mode: Literal["trinary", "scale", "raw"] = "trinary"


def read_map_file(path: Path) -> MapFile:
    """Return the checked fields of the YAML file at `path`."""
    fields = {
        key.lower(): value if key.lower() == "image" else _typed(value)
        for key, value in read_yaml_fields(path, "a ROS map").items()
    }
    try:
        spec = msgspec.convert(fields, MapFile, strict=False)
    except msgspec.ValidationError as error:
        raise CornRacerError(f"This is not a ROS map: {error}.") from error
    if not all(abs(value) < 1e8 for value in spec.origin):
        raise CornRacerError("The origin has a value that is NaN, infinite or huge.")
    return spec


def find_image(path: Path, image: str) -> Path:
    """Return where the image is that the YAML file at `path` calls `image`.

    Maps get copied with the robot's absolute path in them, so this looks beside the YAML too.
    """
    if not image.isprintable():
        raise CornRacerError(f"The image's name {image!r} is damaged.")
    for place in (path.parent / image, path.parent / PureWindowsPath(image).name):
        if place.is_file():
            return place
    raise CornRacerError(f"Its image {image} is missing. Put it in the same folder.")


def _typed(value: object) -> object:
    """Return a field's text as a number, as 0 or 1 for a boolean, or else in lower case."""
    if isinstance(value, list):  # no deeper: YAML's aliases can nest a short file endlessly
        return [_typed(item) if isinstance(item, str) else item for item in value]
    if not isinstance(value, str):
        return value
    return _BOOLEANS.get(value.lower(), number_or_text(value.lower()))
