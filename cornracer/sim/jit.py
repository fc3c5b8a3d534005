"""How the core is compiled and cached."""

import hashlib
from collections.abc import Callable
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import platformdirs
from numba.extending import register_jitable

F = TypeVar("F", bound=Callable[..., Any])

# No fastmath: results must not depend on how the compiler groups the arithmetic.
# No runtime: the core allocates nothing, and reference counting would cost a third of its time.
_OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}


def _cache_folder() -> Path:
    """Numba misses edits to a callee in another file, so the folder is named after all sources."""
    here = Path(__file__).parent
    sources = [*sorted(here.glob("*.py")), here.parent / "cars.py"]
    digest = hashlib.sha256(b"".join(source.read_bytes() for source in sources))
    digest.update(repr(numba.config.BOUNDSCHECK).encode())
    root = numba.config.CACHE_DIR or platformdirs.user_cache_dir("cornracer", appauthor=False)
    return Path(root, digest.hexdigest()[:16])


_CACHE = _cache_folder()


def inlined(function: F) -> F:
    """Compile a function into the kernels that call it."""
    return cast(F, register_jitable(forceinline=True, **_OPTIONS)(function))


def kernel(function: F) -> F:
    """Compile an entry point that Python calls. It releases the GIL."""
    others_cache, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(_CACHE)
    try:
        return cast(F, numba.njit(cache=True, nogil=True, **_OPTIONS)(function))
    finally:
        numba.config.CACHE_DIR = others_cache
