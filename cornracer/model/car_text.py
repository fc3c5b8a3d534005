"""Changes values in the text of a car file, and leaves its comments and layout as they are."""

import json
import re
from collections.abc import Mapping

import msgspec
import yaml

from cornracer.base.text_files import with_plain_spaces, yaml_fields
from cornracer.model.car import FILE_KEYS, Car
from cornracer.model.car_file import car_from_text, key_named


def parse_car(name: str, text: str) -> Car:
    """Return the car that the text of a file describes."""
    return car_from_text(name, yaml_fields(text, "a car"))


def typed_values(car: Car) -> dict[str, str]:
    """Return the value of each of a car's keys, as a person would type it."""
    values = msgspec.to_builtins(car)
    return {
        key: value
        if isinstance(value := values[key], str)
        else json.dumps(value).removesuffix(".0")
        for key in FILE_KEYS
    }


def with_values(text: str, values: Mapping[str, str]) -> str:
    """Return the text of a car file with these values. Keys that it lacks are added at its end."""
    yaml_fields(text, "a car")
    for key, value in values.items():
        text = _with_value(text, key, _as_scalar(value.strip()))
    return text


def _with_value(text: str, key: str, scalar: str) -> str:
    mapping = yaml.compose(with_plain_spaces(text), yaml.BaseLoader)
    nodes = [node for name, node in mapping.value if key_named(name.value) == key]
    for node in reversed(nodes):
        start, end = node.start_mark.index, node.end_mark.index
        end = start + len(text[start:end].rstrip())  # a block of text includes its last line break
        text = text[:start] + " " * (start == end) + scalar + text[end:]
    if nodes:
        return text
    if mapping.flow_style:
        start = mapping.start_mark.index + 1
        return f"{text[:start]}{key}: {scalar}, {text[start:]}"
    newline = "\r\n" if "\r\n" in text else "\n"
    end = len(text[: mapping.end_mark.index].rstrip())
    indent = " " * mapping.start_mark.column
    return f"{text[:end]}{newline}{indent}{key}: {scalar}{text[end:] or newline}"


def _as_scalar(value: str) -> str:
    """Return text in quotes if YAML could read it as anything but itself."""
    is_plain = re.fullmatch(r"-?[\w.][\w .+-]*", value)
    return value if is_plain else json.dumps(value, ensure_ascii=False)
