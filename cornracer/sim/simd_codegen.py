"""The machine code (LLVM IR) that numba emits for the vectors of `base/simd.py`."""

import operator
from collections.abc import Callable
from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import lower_builtin, models, register_model, type_callable

from cornracer.base import simd
from cornracer.base.simd import WIDTH

_FLOATS = ir.VectorType(ir.FloatType(), WIDTH)
_INTS = ir.VectorType(ir.IntType(32), WIDTH)
_INDEX = ir.IntType(32)


class _VectorType(types.Type):
    def __init__(self, name: str, layout: ir.VectorType) -> None:
        super().__init__(name)
        self.layout = layout


@register_model(_VectorType)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, vector: _VectorType) -> None:
        super().__init__(manager, vector, vector.layout)


_vector = _VectorType("Vector", _FLOATS)
_int_vector = _VectorType("IntVector", _INTS)


def _broadcast(context: Any, builder: Any, value: Any, kind: Any) -> Any:
    if isinstance(kind, _VectorType):
        return value
    number = context.cast(builder, value, kind, types.float32)
    first = builder.insert_element(_FLOATS(ir.Undefined), number, _INDEX(0))
    return builder.shuffle_vector(first, first, _INTS(None))


def _define(name: Any, arity: int, result: Any, emit: Callable[..., Any]) -> None:
    """Teach numba `name` for vectors and numbers; `emit(builder, *vectors)` writes its code.

    A `result` of None is the kind of vector that it is given.
    """

    def typer(*kinds: Any) -> Any:
        vectors = [kind for kind in kinds if isinstance(kind, _VectorType)]
        if name.__module__ == "_operator" and not vectors:
            return None
        return result or vectors[0]

    typers = (
        lambda: typer(),
        lambda a: typer(a),
        lambda a, b: typer(a, b),
        lambda a, b, c: typer(a, b, c),
    )
    type_callable(name)(lambda context: typers[arity])

    def lower(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        pairs = zip(values, signature.args, strict=True)
        return emit(builder, *(_broadcast(context, builder, *pair) for pair in pairs))

    if name.__module__ != "_operator":
        lower_builtin(name, *[types.Any] * arity)(lower)
        return
    lower_builtin(name, *[_VectorType] * arity)(lower)
    if arity == 2:
        lower_builtin(name, _VectorType, types.Number)(lower)
        lower_builtin(name, types.Number, _VectorType)(lower)


def _llvm(name: str) -> Callable[..., Any]:
    def emit(builder: Any, *vectors: Any) -> Any:
        signature = ir.FunctionType(_FLOATS, [_FLOATS] * len(vectors))
        full_name = f"llvm.{name}.v{WIDTH}f32"
        function = cgutils.get_or_insert_function(builder.module, signature, full_name)
        return builder.call(function, vectors)

    return emit


def _comparison(sign: str) -> Callable[..., Any]:
    return lambda builder, a, b: builder.sext(builder.fcmp_ordered(sign, a, b), _INTS)


def _choice(sign: str) -> Callable[..., Any]:
    return lambda builder, a, b: builder.select(builder.fcmp_ordered(sign, a, b), a, b)


def _truths(builder: Any, mask: Any) -> Any:
    return builder.icmp_signed("<", mask, _INTS(None))


def _bits(builder: Any, mask: Any) -> Any:
    return builder.zext(builder.bitcast(_truths(builder, mask), ir.IntType(WIDTH)), ir.IntType(64))


def _either(on_ints: Callable[..., Any], on_floats: Callable[..., Any]) -> Callable[..., Any]:
    return lambda builder, a, b: (on_ints if a.type == _INTS else on_floats)(builder, a, b)


def _differs(builder: Any, a: Any, b: Any) -> Any:
    return builder.sext(builder.icmp_signed("!=", a, b), _INTS)


def _masked(builder: Any, mask: Any, values: Any) -> Any:
    return builder.bitcast(builder.and_(mask, builder.bitcast(values, _INTS)), _FLOATS)


def _slots_from(first: int) -> Callable[..., Any]:
    """Return the code that takes eight neighbouring slots of two vectors laid end to end."""
    slots = _INTS(list(range(first, first + WIDTH)))
    return lambda builder, before, after: builder.shuffle_vector(before, after, slots)


def _least(builder: Any, values: Any) -> Any:
    for half in (4, 2, 1):
        swapped = builder.shuffle_vector(values, values, _INTS([i ^ half for i in range(WIDTH)]))
        values = _choice("<")(builder, values, swapped)
    return builder.extract_element(values, _INDEX(0))


for _names, _emit in (
    ((operator.add, operator.iadd), _either(ir.IRBuilder.add, ir.IRBuilder.fadd)),
    ((operator.sub, operator.isub), _either(ir.IRBuilder.sub, ir.IRBuilder.fsub)),
    ((operator.mul, operator.imul), ir.IRBuilder.fmul),
    ((operator.truediv,), ir.IRBuilder.fdiv),
):
    for _name in _names:
        _define(_name, 2, None, _emit)
_define(operator.neg, 1, _vector, ir.IRBuilder.fneg)
_define(operator.lt, 2, _int_vector, _comparison("<"))
_define(operator.le, 2, _int_vector, _comparison("<="))
_define(operator.gt, 2, _int_vector, _comparison(">"))
_define(operator.ne, 2, _int_vector, _differs)
_define(operator.and_, 2, _int_vector, ir.IRBuilder.and_)
_define(operator.or_, 2, _int_vector, ir.IRBuilder.or_)
_define(operator.invert, 1, _int_vector, lambda builder, a: builder.xor(a, _INTS([-1] * WIDTH)))

_define(simd.broadcast, 1, _vector, lambda builder, number: number)
_define(simd.int_zeros, 0, _int_vector, lambda builder: _INTS(None))
_define(simd.sqrt, 1, _vector, _llvm("sqrt"))
_define(simd.absolute, 1, _vector, _llvm("fabs"))
_define(simd.rint, 1, _vector, _llvm("rint"))
_define(simd.copysign, 2, _vector, _llvm("copysign"))
_define(simd.multiply_add, 3, _vector, _llvm("fmuladd"))
_define(simd.maximum, 2, _vector, _choice(">"))
_define(simd.minimum, 2, _vector, _choice("<"))
_define(simd.least, 1, types.float32, _least)
_define(simd.where, 3, _vector, lambda builder, m, a, b: builder.select(_truths(builder, m), a, b))
_define(simd.masked, 2, _vector, _masked)
_define(simd.shift_in, 2, None, _slots_from(WIDTH - 1))
_define(simd.shift_out, 2, None, _slots_from(1))
_define(simd.mask_bits, 1, types.int64, _bits)


def _on_array(name: Any, typer: Callable[..., Any]) -> Callable[[Any], Any]:
    """Return a decorator that makes its function the code of `name(array, at, ...)`."""
    type_callable(name)(lambda context: typer)
    return lower_builtin(name, types.Array, types.VarArg(types.Any))


def _address(context: Any, builder: Any, signature: Any, values: Any, last: int = 0) -> Any:
    """Return where element `values[1]` of the flattened array `values[0]` lies."""
    array = context.make_array(signature.args[0])(context, builder, values[0])
    at = context.cast(builder, values[1], signature.args[1], types.intp)
    if context.enable_boundscheck:
        for index in (at, builder.add(at, at.type(last))):
            cgutils.do_boundscheck(context, builder, index, array.nitems)
    return builder.gep(array.data, [at])


@_on_array(simd.load, lambda array, at: _int_vector if array.dtype == types.int32 else _vector)
def _load(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    first = _address(context, builder, signature, values, WIDTH - 1)
    return builder.load(builder.bitcast(first, signature.return_type.layout.as_pointer()), align=4)


@_on_array(simd.store, lambda array, at, values: types.void)
def _store(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    first = _address(context, builder, signature, values, WIDTH - 1)
    builder.store(values[2], builder.bitcast(first, values[2].type.as_pointer()), align=4)
    return context.get_dummy_value()


@_on_array(simd.transpose, lambda table, at, stride, out, out_at: types.void)
def _transpose(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    first = _address(context, builder, signature, values, WIDTH - 1)
    stride = context.cast(builder, values[2], signature.args[2], types.intp)
    starts = (builder.gep(first, [builder.mul(stride, stride.type(row))]) for row in range(WIDTH))
    rows = [builder.load(builder.bitcast(at, _FLOATS.as_pointer()), align=4) for at in starts]
    for size in (1, 2, 4):  # swap the off-diagonal corners of ever larger blocks
        upper = _INTS([i + (WIDTH - size) * bool(i & size) for i in range(WIDTH)])
        lower = _INTS([i + (WIDTH if i & size else size) for i in range(WIDTH)])
        rows = [
            builder.shuffle_vector(rows[r & ~size], rows[r | size], lower if r & size else upper)
            for r in range(WIDTH)
        ]
    out = _address(context, builder, types.void(*signature.args[3:]), values[3:], WIDTH**2 - 1)
    vectors = builder.bitcast(out, _FLOATS.as_pointer())
    for column, vector in enumerate(rows):
        builder.store(vector, builder.gep(vectors, [_INDEX(column)]), align=4)
    return context.get_dummy_value()


@_on_array(simd.prefetch, lambda array, at: types.void)
def _prefetch(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    place = builder.bitcast(_address(context, builder, signature, values), cgutils.voidptr_t)
    kind = ir.FunctionType(ir.VoidType(), [place.type, _INDEX, _INDEX, _INDEX])
    function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
    # The flags say: for reading, to be kept in every level of the cache, and as data, not code.
    builder.call(function, [place, _INDEX(0), _INDEX(3), _INDEX(1)])
    return context.get_dummy_value()


@_on_array(simd.fetch_and_increment, lambda array, at: types.int64)
def _fetch_and_increment(context: Any, builder: Any, signature: Any, values: Any) -> Any:
    place = _address(context, builder, signature, values)
    return builder.atomic_rmw("add", place, ir.IntType(64)(1), "monotonic")
