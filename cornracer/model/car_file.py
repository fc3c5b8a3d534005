"""Reads and writes car files: YAML with a `base` car, and the keys that differ from it."""

import difflib
import re
from contextlib import suppress
from pathlib import Path
from typing import Any

import msgspec
import yaml

from cornracer.base.errors import CornRacerError
from cornracer.base.files import as_text, errors_naming
from cornracer.base.text import on_one_line
from cornracer.base.text_files import number_or_text, read_yaml_fields
from cornracer.model.car import CARS, F1TENTH, FILE_KEYS, Car, car_from_keys

SUFFIXES = (".yaml", ".yml")

CarLike = Car | str | Path

_WORDS = {"true": True, "yes": True, "false": False, "no": False, "null": None, "none": None}
_KEY_OF = {key.lower(): key for key in FILE_KEYS}


def car_named(car: CarLike) -> Car:
    """Return the built-in car of this name, or the car in a file. A `Car` is returned as it is."""
    if isinstance(car, Car):
        return car
    if isinstance(car, str) and car in CARS:
        return CARS[car]
    if str(car).lower().endswith(SUFFIXES):
        return read_car(Path(car))
    raise CornRacerError(f"The car must be {', '.join(CARS)} or FILE.yaml, not {car}.")


def optional_car(car: CarLike | None) -> Car | None:
    """Return `car_named(car)`, or None for None."""
    return None if car is None else car_named(car)


def read_car(path: Path) -> Car:
    """Return the car that a user's file describes. It is named after the file."""
    with errors_naming(path):
        return car_from_text(on_one_line(as_text(path.stem)), read_yaml_fields(path, "a car"))


def car_from_text(name: str, fields: dict[str, Any]) -> Car:
    """Return the car with these keys, in any letter case, and their values as they were typed."""
    keys = {key: _value(key, text) for key, text in ((key_named(k), v) for k, v in fields.items())}
    base = keys.pop("base", F1TENTH.name)  # whose keys are the ones that people paste in
    if base not in CARS:
        raise CornRacerError(f"The base must be {' or '.join(CARS)}, not {base}.")
    return car_from_keys(name, keys, CARS[base])


def encode_car(car: Car) -> bytes:
    """Return the contents of a file for the car, with the keys that differ from its base."""
    keys, usual = msgspec.to_builtins(car), msgspec.to_builtins(CARS[car.base])
    own = {key: value for key, value in keys.items() if value != usual[key] and key != "name"}
    return yaml.safe_dump({"base": car.base, **own}, sort_keys=False, allow_unicode=True).encode()


def is_car_file(path: Path) -> bool:
    """Return whether a file is meant as a car, sound or not: half of its keys are a car's."""
    with suppress(CornRacerError, OSError):
        if path.suffix.lower() in SUFFIXES:
            keys = [_plain(key) for key in read_yaml_fields(path, "a car")]
            return 2 * sum(key in _KEY_OF for key in keys) >= len(keys)
    return False


def _plain(typed: str) -> str:
    return re.sub("[ -]", "_", typed.strip().lower())


def key_named(typed: str) -> str:
    """Return the key that a user means, however it is spaced and in any letter case."""
    plain = _plain(typed)
    if plain in _KEY_OF:
        return _KEY_OF[plain]
    near = difflib.get_close_matches(plain, _KEY_OF, 1)
    hint = f" Did you mean {_KEY_OF[near[0]]}?" if near else ""
    raise CornRacerError(f"A car has no key {typed}.{hint}")


def _value(key: str, text: Any) -> Any:
    if not isinstance(text, str):
        raise CornRacerError(f"{key} must have a single value.")
    if key == "title":
        return on_one_line(text)
    word = text.strip().lower()
    if not word:
        raise CornRacerError(f"{key} has no value.")
    return _WORDS[word] if word in _WORDS else number_or_text(word)
