"""Keeps numpy's linear algebra (BLAS) on one thread while any run is using it.

More threads would fight the rollouts for cores, and make sums depend on their number.
"""

import threading
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager

import numpy  # noqa: F401  (the controller sees only the libraries that are loaded)
from threadpoolctl import ThreadpoolController

_controller, _lock, _limit = ThreadpoolController(), threading.Lock(), ExitStack()
_users = 0


@contextmanager
def one_blas_thread() -> Iterator[None]:
    """Limit BLAS to one thread. The limit is the whole process's, so the last to leave lifts it."""
    global _users
    with _lock:
        if not _users:
            _limit.enter_context(_controller.limit(limits=1))
        _users += 1
    try:
        yield
    finally:
        with _lock:
            _users -= 1
            if not _users:
                _limit.close()
