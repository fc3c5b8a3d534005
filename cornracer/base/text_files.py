"""Reads the text files that people write: their encoding, and the fields of a YAML file."""

import re
from contextlib import suppress
from pathlib import Path
from typing import Any

import yaml

from cornracer.base.errors import CornRacerError
from cornracer.base.files import read_bytes

MAX_YAML_BYTES = 100_000

_ENCODINGS = ["utf_8", "utf_16", "utf_32", "cp1252", "latin_1"]


def read_text(path: Path, limit: int) -> str:
    """Return the text of a file of at most `limit` bytes."""
    return decoded(read_bytes(path, limit))


def decoded(data: bytes) -> str:
    """Return the text in `data`, which may be UTF-8, marked UTF-16 or UTF-32, or Windows-1252."""
    from charset_normalizer import from_bytes

    # Data files have too few letters to judge by. With none sampled, the first that fits wins.
    found = from_bytes(data, 1, chunk_size=0, cp_isolation=_ENCODINGS, preemptive_behaviour=False)
    text = str(found[0]).strip("\ufeff\x1a")
    if not text.strip():
        raise CornRacerError("The file is empty.")
    return text


class _TextLoader(yaml.BaseLoader):
    """Leaves every value as text, and refuses a key that stands twice with different values."""

    def construct_mapping(self, node: Any, deep: bool = False) -> Any:
        seen: dict[str, Any] = {}
        for key, value in node.value:
            if isinstance(value, yaml.ScalarNode):
                name = str(key.value).lower()
                if seen.setdefault(name, value.value) != value.value:
                    line = key.start_mark.line + 1
                    raise CornRacerError(f"Line {line} gives {key.value} a second, other value.")
        return super().construct_mapping(node, deep)


def read_yaml_fields(path: Path, kind: str) -> dict[str, Any]:
    """Return a YAML file's top-level fields, with every value as text.

    YAML's own types would take `1e-3` for text and `no` for a boolean, wherever they stand.
    `kind` names what the file should be, such as "a car".
    """
    return yaml_fields(read_text(path, MAX_YAML_BYTES), kind)


def with_plain_spaces(text: str) -> str:
    """Return text with a space for each tab and no-break space, which YAML would trip over."""
    return re.sub("[\t\xa0]", " ", text)


def yaml_fields(text: str, kind: str) -> dict[str, Any]:
    """Return the top-level fields of YAML text, as `read_yaml_fields` does of a file."""
    try:
        fields = yaml.load(with_plain_spaces(text), _TextLoader)
    except (yaml.YAMLError, RecursionError) as error:
        raise CornRacerError(f"This is not {kind}: {' '.join(str(error).split())}.") from error
    if not isinstance(fields, dict):
        raise CornRacerError(f"This is not {kind}: its lines must be like `key: value`.")
    return fields


def number_or_text(text: str) -> float | str:
    """Return a field's text as a number if it is one."""
    with suppress(ValueError):
        return float(text.replace("\u2212", "-"))
    return text
