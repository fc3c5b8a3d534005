"""A list of named tuples that compiled code can index, so that each car can have its own track.

Numba's own typed list needs the reference counting that the kernels do without. This one keeps each
tuple as compiled code holds it: numbers, and the address and shape of each array.
"""

from collections.abc import Sequence
from typing import Any, Generic, NamedTuple, TypeVar

import numba
import numpy as np
from numba.core.registry import cpu_target
from numba.extending import intrinsic
from numpy.typing import NDArray

from cornracer.base.inlining import inlined
from cornracer.sim.jit import kernel

T = TypeVar("T")


class NativeItems(NamedTuple):
    """What a kernel is given of a `NativeList`. It is valid for as long as that list lives."""

    rows: NDArray[np.int64]  # (items, words)
    example: Any  # one item, from which the compiler learns the type of all


def _address(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    row = context.make_array(signature.args[0])(context, builder, values[0])
    return builder.bitcast(row.data, context.get_value_type(signature.args[1]).as_pointer())


@intrinsic
def _read(typing: Any, row: Any, example: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        return builder.load(_address(context, builder, signature, values))

    return example(row, example), emit


@intrinsic
def _write(typing: Any, row: Any, item: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        builder.store(values[1], _address(context, builder, signature, values))
        return context.get_dummy_value()

    return numba.void(row, item), emit


@inlined
def item_at(items: NativeItems, index: int) -> Any:
    """Return one item of the list, in compiled code."""
    return _read(items.rows[np.uintp(index)], items.example)


@kernel
def _store(row: NDArray[np.int64], item: Any) -> None:
    _write(row, item)


class NativeList(Generic[T]):
    """Named tuples of one type: `items` for Python, and `native` for kernels."""

    def __init__(self, items: Sequence[T]) -> None:
        self.items = tuple(items)  # this also keeps the arrays alive
        (kind,) = set(map(numba.typeof, self.items))
        context = cpu_target.target_context
        size = context.get_abi_sizeof(context.get_value_type(kind))
        self.native = NativeItems(np.zeros((len(items), -(-size // 8)), np.int64), items[0])
        for row, item in zip(self.native.rows, self.items, strict=True):
            _store(row, item)

    def __reduce__(self) -> tuple[Any, ...]:
        """Make a copy note the addresses of its own arrays."""
        return NativeList, (self.items,)
