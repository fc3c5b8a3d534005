"""Checks the arguments of Python calls, as the command line's parser does its options."""

from typing import Annotated, Any

import msgspec
import numpy as np

from cornracer.base.errors import CornRacerError

Count = Annotated[int, msgspec.Meta(ge=1, le=10**9)]
Seconds = Annotated[float, msgspec.Meta(gt=0, le=1e9)]
Seed = Annotated[int, msgspec.Meta(ge=0, lt=2**32)]


def checked(name: str, value: object, kind: Any) -> Any:
    """Return `value` as the type `kind`, or raise a `CornRacerError` that calls it `name`.

    Numpy's numbers become Python's.
    """
    try:
        return msgspec.convert(msgspec.to_builtins(value, enc_hook=_plain), kind)
    except (msgspec.ValidationError, TypeError) as error:
        raise CornRacerError(f"Bad {name}: {error}.") from error


def _plain(value: object) -> object:
    if not isinstance(value, np.generic):
        raise TypeError(f"{type(value).__name__} is no plain value")
    return value.item()
