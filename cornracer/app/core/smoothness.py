"""Sets Python up so that neither its threads nor its garbage collector hold up a frame."""

import gc
import sys
from collections.abc import Iterator
from contextlib import contextmanager

THREAD_TURN_S = 0.0001  # the longest that a working thread keeps a frame waiting at a time
# A frame or a generation makes thousands of lists that it frees again. At Python's usual threshold
# of 700 they would set off a full collection about once a second, and that takes several frames.
OBJECTS_BEFORE_COLLECTION = 50_000


@contextmanager
def smooth_frames() -> Iterator[None]:
    """Use short thread turns and rare garbage collections for a while."""
    turn_s, thresholds = sys.getswitchinterval(), gc.get_threshold()
    sys.setswitchinterval(THREAD_TURN_S)
    gc.set_threshold(OBJECTS_BEFORE_COLLECTION, *thresholds[1:])
    try:
        yield
    finally:
        sys.setswitchinterval(turn_s)
        gc.set_threshold(*thresholds)
