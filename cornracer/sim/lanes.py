"""Eight float32 values as one number, for compiled code.

`Lanes` take + - * / and comparisons, with each other or with plain numbers, and each operation is
one vector instruction. A lane holds a car, a ray or a wall, and never affects its neighbours.
"""

import operator
from collections.abc import Callable
from typing import Any, TypeAlias

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic, lower_builtin, models, register_model, type_callable

from cornracer.sim.state import LANES

Lanes: TypeAlias = Any
Wholes: TypeAlias = Any  # eight int32 values; they take + - != & | ~
Mask: TypeAlias = Wholes  # what a comparison gives: -1 where true, 0 where false

_FLOATS = ir.VectorType(ir.FloatType(), LANES)
_INTS = ir.VectorType(ir.IntType(32), LANES)
_INDEX = ir.IntType(32)


class _VectorType(types.Type):
    def __init__(self, name: str, layout: ir.VectorType) -> None:
        super().__init__(name)
        self.layout = layout


@register_model(_VectorType)
class _VectorModel(models.PrimitiveModel):
    def __init__(self, manager: Any, vector: _VectorType) -> None:
        super().__init__(manager, vector, vector.layout)


_lanes = _VectorType("Lanes", _FLOATS)
_wholes = _VectorType("Wholes", _INTS)


def _spread(context: Any, builder: Any, value: Any, kind: Any) -> Any:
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
        return emit(builder, *(_spread(context, builder, *pair) for pair in pairs))

    if name.__module__ != "_operator":
        lower_builtin(name, *[types.Any] * arity)(lower)
        return
    lower_builtin(name, *[_VectorType] * arity)(lower)
    if arity == 2:
        lower_builtin(name, _VectorType, types.Number)(lower)
        lower_builtin(name, types.Number, _VectorType)(lower)


def _function(arity: int, result: Any, emit: Callable[..., Any]) -> Callable[..., Any]:
    def compiled_only(*values: Any) -> Any:
        raise TypeError("lanes exist only in compiled code")

    _define(compiled_only, arity, result, emit)
    return compiled_only


def _llvm(name: str) -> Callable[..., Any]:
    def emit(builder: Any, *vectors: Any) -> Any:
        signature = ir.FunctionType(_FLOATS, [_FLOATS] * len(vectors))
        full_name = f"llvm.{name}.v{LANES}f32"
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
    return builder.zext(builder.bitcast(_truths(builder, mask), ir.IntType(LANES)), ir.IntType(64))


def _either(on_wholes: Callable[..., Any], on_floats: Callable[..., Any]) -> Callable[..., Any]:
    return lambda builder, a, b: (on_wholes if a.type == _INTS else on_floats)(builder, a, b)


def _differs(builder: Any, a: Any, b: Any) -> Any:
    return builder.sext(builder.icmp_signed("!=", a, b), _INTS)


def _only(builder: Any, mask: Any, lanes: Any) -> Any:
    return builder.bitcast(builder.and_(mask, builder.bitcast(lanes, _INTS)), _FLOATS)


def _shifted(builder: Any, before: Any, after: Any) -> Any:
    return builder.shuffle_vector(before, after, _INTS(list(range(LANES - 1, 2 * LANES - 1))))


for _names, _emit in (
    ((operator.add, operator.iadd), _either(ir.IRBuilder.add, ir.IRBuilder.fadd)),
    ((operator.sub, operator.isub), _either(ir.IRBuilder.sub, ir.IRBuilder.fsub)),
    ((operator.mul, operator.imul), ir.IRBuilder.fmul),
    ((operator.truediv,), ir.IRBuilder.fdiv),
):
    for _name in _names:
        _define(_name, 2, None, _emit)
_define(operator.neg, 1, _lanes, ir.IRBuilder.fneg)
_define(operator.lt, 2, _wholes, _comparison("<"))
_define(operator.le, 2, _wholes, _comparison("<="))
_define(operator.gt, 2, _wholes, _comparison(">"))
_define(operator.ne, 2, _wholes, _differs)
_define(operator.and_, 2, _wholes, ir.IRBuilder.and_)
_define(operator.or_, 2, _wholes, ir.IRBuilder.or_)
_define(operator.invert, 1, _wholes, lambda builder, a: builder.xor(a, _INTS([-1] * LANES)))

spread = _function(1, _lanes, lambda builder, number: number)
sqrt = _function(1, _lanes, _llvm("sqrt"))
magnitude = _function(1, _lanes, _llvm("fabs"))
nearest_whole = _function(1, _lanes, _llvm("rint"))
with_sign = _function(2, _lanes, _llvm("copysign"))
multiply_add = _function(3, _lanes, _llvm("fmuladd"))
larger = _function(2, _lanes, _choice(">"))  # the second wins over a NaN
smaller = _function(2, _lanes, _choice("<"))
zeros = _function(0, _wholes, lambda builder: _INTS(None))
shifted = _function(2, None, _shifted)  # the last lane of the first, then seven of the second
only = _function(2, _lanes, _only)  # 0 where the mask is false
where = _function(3, _lanes, lambda builder, m, a, b: builder.select(_truths(builder, m), a, b))
true_lanes = _function(1, types.int64, _bits)  # a bit for each lane


def _address(context: Any, builder: Any, signature: Any, values: Any, last: int = 0) -> Any:
    """Where element `values[1]` of the flattened array `values[0]` lies."""
    array = context.make_array(signature.args[0])(context, builder, values[0])
    at = context.cast(builder, values[1], signature.args[1], types.intp)
    if context.enable_boundscheck:
        for index in (at, builder.add(at, at.type(last))):
            cgutils.do_boundscheck(context, builder, index, array.nitems)
    return builder.gep(array.data, [at])


@intrinsic
def load(typing: Any, array: Any, at: Any) -> Any:
    """Eight neighbours of a float32 or int32 array, from flat index `at` on."""
    kind = _wholes if array.dtype == types.int32 else _lanes

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        first = _address(context, builder, signature, values, LANES - 1)
        return builder.load(builder.bitcast(first, kind.layout.as_pointer()), align=4)

    return kind(array, at), emit


@intrinsic
def store(typing: Any, array: Any, at: Any, lanes: Any) -> Any:
    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        first = _address(context, builder, signature, values, LANES - 1)
        builder.store(values[2], builder.bitcast(first, lanes.layout.as_pointer()), align=4)

    return types.void(array, at, lanes), emit


@intrinsic
def load_strided(typing: Any, array: Any, at: Any, stride: Any) -> Any:
    """Eight values that lie `stride` apart: a column of a table."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        first, column = _address(context, builder, signature, values), _FLOATS(ir.Undefined)
        for lane in range(LANES):
            place = builder.gep(first, [builder.mul(values[2], values[2].type(lane))])
            column = builder.insert_element(column, builder.load(place), _INDEX(lane))
        return column

    return _lanes(array, at, types.intp), emit


@intrinsic
def prefetch(typing: Any, array: Any, at: Any) -> Any:
    """Start bringing the memory at flat index `at` into the processor's cache."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> None:
        place = builder.bitcast(_address(context, builder, signature, values), cgutils.voidptr_t)
        kind = ir.FunctionType(ir.VoidType(), [place.type, _INDEX, _INDEX, _INDEX])
        function = cgutils.get_or_insert_function(builder.module, kind, "llvm.prefetch.p0")
        builder.call(function, [place, _INDEX(0), _INDEX(3), _INDEX(1)])  # read, keep, data

    return types.void(array, at), emit


@intrinsic
def take_ticket(typing: Any, counter: Any, at: Any) -> Any:
    """Add one to an int64 that threads share, and return what it was."""

    def emit(context: Any, builder: Any, signature: Any, values: Any) -> Any:
        place = _address(context, builder, signature, values)
        return builder.atomic_rmw("add", place, ir.IntType(64)(1), "monotonic")

    return types.int64(counter, at), emit
