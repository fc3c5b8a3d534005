"""How the core is compiled and cached."""

import hashlib
import zlib
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path
from typing import Any, cast

import numba
import platformdirs
from numba.core.caching import CompileResultCacheImpl, FunctionCache
from numba.extending import register_jitable

from cornracer.base.inlining import UNREGISTERED, F
from cornracer.sim import simd_codegen  # noqa: F401  (importing it teaches numba the vectors)

# No fastmath: results must not depend on how the compiler groups the arithmetic.
# No runtime: the core allocates nothing, and reference counting would cost a third of its time.
_OPTIONS = {"_nrt": False, "error_model": "numpy", "no_cfunc_wrapper": True}


def _cache_folder() -> Path:
    """Return a folder named after all compiled sources: numba misses edits to a callee."""
    package = Path(__file__).parents[1]
    patterns = "sim/*.py", "model/laws/*.py", "model/car.py", "model/laser.py", "base/simd*.py"
    sources = sorted(source for pattern in patterns for source in package.glob(pattern))
    digest = hashlib.sha256(b"".join(source.read_bytes() for source in sources))
    digest.update(repr(numba.config.BOUNDSCHECK).encode())
    root = numba.config.CACHE_DIR or platformdirs.user_cache_dir("cornracer", appauthor=False)
    return Path(root, digest.hexdigest()[:16])


_CACHE = _cache_folder()


class _Checksummed(CompileResultCacheImpl):
    """Cached code with a checksum: damaged machine code would crash the process."""

    def reduce(self, compiled: Any) -> tuple[int, Any]:
        parts = super().reduce(compiled)
        return zlib.crc32(repr(parts[0]).encode()), parts

    def rebuild(self, context: Any, saved: tuple[int, Any]) -> Any:
        checksum, parts = saved
        if checksum != zlib.crc32(repr(parts[0]).encode()):
            raise ValueError("The cached code is damaged.")
        return super().rebuild(context, parts)


class _Cache(FunctionCache):
    """A cache whose damage, or refusal to be written, costs a compilation and nothing else."""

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


def kernel(function: F) -> F:
    """Return `function` compiled as an entry point that Python calls. It releases the GIL."""
    while UNREGISTERED:
        register_jitable(forceinline=True, **_OPTIONS)(UNREGISTERED.pop())
    compiled = numba.njit(nogil=True, **_OPTIONS)(function)
    others_cache, numba.config.CACHE_DIR = numba.config.CACHE_DIR, str(_CACHE)
    with suppress(RuntimeError):  # no folder can be written
        compiled._cache = _Cache(function)
    numba.config.CACHE_DIR = others_cache
    return cast(F, compiled)


def specialised(
    compiled: Any, fixed: tuple[Any, ...], examples: tuple[Any, ...]
) -> Callable[..., Any]:
    """Return a kernel with its first arguments `fixed`, for further ones just like `examples`.

    Numba works out the type of each argument at each call, which for named tuples takes longer
    than a car's step. This skips that, so an argument of another type is not noticed.
    """
    return partial(compiled.compile(tuple(map(numba.typeof, fixed + examples))), *fixed)
