"""How the core is compiled and cached."""

import hashlib
import zlib
from collections.abc import Callable
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeVar, cast

import numba
import platformdirs
from numba.core.caching import CompileResultCacheImpl, FunctionCache
from numba.extending import register_jitable

F = TypeVar("F", bound=Callable[..., Any])

# No fastmath: results must not depend on how the compiler groups the arithmetic.
# No runtime: the core allocates nothing, and reference counting would cost a third of its time.
_OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}


def _cache_folder() -> Path:
    """Numba misses edits to a callee in another file, so the folder is named after all sources."""
    here = Path(__file__).parent
    sources = [*sorted(here.glob("*.py")), here.parent / "model" / "car.py"]
    digest = hashlib.sha256(b"".join(source.read_bytes() for source in sources))
    digest.update(repr(numba.config.BOUNDSCHECK).encode())
    root = numba.config.CACHE_DIR or platformdirs.user_cache_dir("cornracer", appauthor=False)
    return Path(root, digest.hexdigest()[:16])


_CACHE = _cache_folder()


class _Checksummed(CompileResultCacheImpl):
    """Damaged machine code would crash the process, so it is never run."""

    def reduce(self, compiled: Any) -> tuple[int, Any]:
        parts = super().reduce(compiled)
        return zlib.crc32(repr(parts[0]).encode()), parts

    def rebuild(self, context: Any, saved: tuple[int, Any]) -> Any:
        checksum, parts = saved
        if checksum != zlib.crc32(repr(parts[0]).encode()):
            raise ValueError("The cached code is damaged.")
        return super().rebuild(context, parts)


class _Cache(FunctionCache):
    """A cache that is damaged or cannot be written costs a compilation, and nothing else."""

    _impl_class = _Checksummed

    def load_overload(self, signature: Any, context: Any) -> Any:
        try:
            return super().load_overload(signature, context)
        except Exception:  # damage can raise anything
            with suppress(OSError):
                self.flush()
            return None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        with suppress(Exception):
            super().save_overload(signature, compiled)

    def _index_key(self, signature: Any, codegen: Any) -> Any:
        """If the folder is read-only, numba picks another, which is not named after the sources."""
        return super()._index_key(signature, codegen), _CACHE.name


def inlined(function: F) -> F:
    """Compile a function into the kernels that call it."""
    return cast(F, register_jitable(forceinline=True, **_OPTIONS)(function))


def kernel(function: F) -> F:
    """Compile an entry point that Python calls. It releases the GIL."""
    compiled = numba.njit(nogil=True, **_OPTIONS)(function)
    others_cache, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(_CACHE)
    with suppress(RuntimeError):  # no folder can be written
        compiled._cache = _Cache(function)
    numba.config.CACHE_DIR = others_cache
    return cast(F, compiled)
