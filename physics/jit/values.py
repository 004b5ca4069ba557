"""Value types for kernels: `Lanes`, eight float32 in one register, and `Vector`, three floats or three Lanes.

Their operators lower straight to LLVM instructions, so they cost next to nothing to compile or to run, and one function
written with them serves a single contact or eight. LLVM picks AVX2, SSE or NEON for the machine. No instruction may be
fused or reordered, so every choice gives the same bytes.
"""

import operator
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any, Final, Generic, NoReturn, TypeVar

from llvmlite import ir
from numba.core import cgutils, types
from numba.core.imputils import lower_builtin
from numba.core.typing.templates import AbstractTemplate, infer_global, signature
from numba.extending import make_attribute_wrapper, models, register_model

WIDTH: Final = 8
INT32 = ir.IntType(32)
WIDE = ir.VectorType(ir.FloatType(), WIDTH)

Function = TypeVar("Function", bound=Callable[..., Any])
# Given the argument types: the result type and a function (context, builder, *values) that emits it, or None.
Definition = Callable[..., tuple[Any, Callable[..., Any]] | None]


class Lanes:
    """Eight numbers at once. The class is for annotations: values exist only inside kernels."""

    if TYPE_CHECKING:

        def __add__(self, other: "Lanes | float") -> "Lanes": ...
        def __sub__(self, other: "Lanes | float") -> "Lanes": ...
        def __mul__(self, other: "Lanes | float") -> "Lanes": ...
        def __truediv__(self, other: "Lanes | float") -> "Lanes": ...
        def __radd__(self, other: float) -> "Lanes": ...
        def __rsub__(self, other: float) -> "Lanes": ...
        def __rmul__(self, other: float) -> "Lanes": ...
        def __rtruediv__(self, other: float) -> "Lanes": ...
        def __neg__(self) -> "Lanes": ...


if TYPE_CHECKING:
    import typing_extensions

    Part = typing_extensions.TypeVar("Part", float, Lanes, default=float)
else:
    Part = TypeVar("Part", float, Lanes)


class Vector(Generic[Part]):
    """Three floats or three Lanes. Operators act on each part; a number stands for itself three times."""

    x: Part
    y: Part
    z: Part
    if TYPE_CHECKING:

        def __add__(self, other: "Vector[Part] | Part | float") -> "Vector[Part]": ...
        def __sub__(self, other: "Vector[Part] | Part | float") -> "Vector[Part]": ...
        def __mul__(self, other: "Vector[Part] | Part | float") -> "Vector[Part]": ...
        def __truediv__(self, other: "Vector[Part] | Part | float") -> "Vector[Part]": ...
        def __neg__(self) -> "Vector[Part]": ...
        def __abs__(self) -> "Vector[Part]": ...


Vec3 = Vector[float]
WideVec3 = Vector[Lanes]
Value = TypeVar("Value", float, Lanes, Vec3, WideVec3)
Wide = TypeVar("Wide", Lanes, WideVec3)


class LanesType(types.Type):
    """Numba's type for `Lanes`."""

    def __init__(self) -> None:
        super().__init__("Lanes")


class VectorType(types.Type):
    """Numba's type for a `Vector` of either kind of part."""

    def __init__(self, part: Any) -> None:
        self.part = part
        super().__init__(f"Vector[{part}]")


class LanesModel(models.PrimitiveModel):
    """Holds lanes as one LLVM vector."""

    def __init__(self, manager: Any, kind: LanesType) -> None:
        super().__init__(manager, kind, WIDE)


class VectorModel(models.StructModel):
    """Holds a vector as a struct of its three parts."""

    def __init__(self, manager: Any, kind: VectorType) -> None:
        super().__init__(manager, kind, [(axis, kind.part) for axis in "xyz"])


register_model(LanesType)(LanesModel)
register_model(VectorType)(VectorModel)
for _axis in "xyz":
    make_attribute_wrapper(VectorType, _axis, _axis)

LANES = LanesType()
VEC3, WIDE_VEC3 = VectorType(types.float64), VectorType(LANES)


def only_in_kernels() -> NoReturn:
    """Raise an error. It is the Python body of each `built_in`."""
    raise RuntimeError("this function can only be called from a kernel")


def define(function: Callable[..., Any], definition: Definition, *patterns: Sequence[Any]) -> None:
    """Teach Numba to compile calls of `function` whose argument types fit one of the patterns (by default, any)."""
    patterns = patterns or ([types.VarArg(types.Any)],)

    class Template(AbstractTemplate):
        """Tells Numba the type of a call's result."""

        key = staticmethod(function)

        def generic(self, arguments: tuple[Any, ...], keywords: dict[str, Any]) -> Any:
            kinds = [types.unliteral(kind) for kind in arguments]
            defined = definition(*kinds)
            return signature(defined[0], *kinds) if defined else None

    def lower(context: Any, builder: Any, called: Any, values: Sequence[Any]) -> Any:
        defined = definition(*called.args)
        assert defined
        result = defined[1](context, builder, *values)
        return context.get_dummy_value() if result is None else result

    infer_global(function, types.Function(Template))
    for pattern in patterns:
        lower_builtin(function, *pattern)(lower)


def built_in(definition: Definition) -> Callable[[Function], Function]:
    """Return a decorator for an intrinsic.

    The function gives the name and the annotations, and `definition` the code.
    """

    def decorate(function: Function) -> Function:
        define(function, definition)
        return function

    return decorate


def shuffle(builder: Any, a: Any, b: Any, order: Sequence[int]) -> Any:
    """Emit the lanes that `order` picks from those of `a`, followed by those of `b`."""
    return builder.shuffle_vector(a, b, ir.VectorType(INT32, WIDTH)(list(order)))


def pack(builder: Any, parts: Sequence[Any]) -> Any:
    """Emit a vector from its three parts."""
    return cgutils.make_anonymous_struct(builder, parts)


def convert(context: Any, builder: Any, value: Any, kind: Any, wanted: Any) -> Any:
    """Emit a cast between numbers, or the spreading of a number over the lanes or over a vector's parts."""
    if kind == wanted:
        return value
    if isinstance(wanted, VectorType):
        return pack(builder, _parts(context, builder, value, kind, wanted.part))
    if wanted != LANES:
        return context.cast(builder, value, kind, wanted)
    first = builder.insert_element(WIDE(ir.Undefined), context.cast(builder, value, kind, types.float32), INT32(0))
    return shuffle(builder, first, first, [0] * WIDTH)


def _parts(context: Any, builder: Any, value: Any, kind: Any, part: Any) -> list[Any]:
    if isinstance(kind, VectorType):
        return [convert(context, builder, builder.extract_value(value, i), kind.part, part) for i in range(3)]
    return [convert(context, builder, value, kind, part)] * 3


def _common_part(kinds: Sequence[Any]) -> Any:
    return LANES if LANES in kinds or WIDE_VEC3 in kinds else types.float64


def _each_part(emit: Callable[..., Any], numbers_too: bool = True) -> Definition:
    """Return the definition of an operation on numbers or lanes that is applied to each part of any vector argument."""

    def definition(*kinds: Any) -> Any:
        ours = [kind for kind in kinds if isinstance(kind, VectorType | LanesType)]
        if not (ours or numbers_too) or not all(kind in ours or isinstance(kind, types.Number) for kind in kinds):
            return None
        part = _common_part(kinds)
        if not any(isinstance(kind, VectorType) for kind in kinds):
            return part, lambda context, builder, *values: emit(
                builder, *(convert(context, builder, *pair, part) for pair in zip(values, kinds, strict=True))
            )

        def lower(context: Any, builder: Any, *values: Any) -> Any:
            columns = [_parts(context, builder, *pair, part) for pair in zip(values, kinds, strict=True)]
            return pack(builder, [emit(builder, *row) for row in zip(*columns, strict=True)])

        return VectorType(part), lower

    return definition


def _llvm(name: str) -> Callable[..., Any]:
    def emit(builder: Any, value: Any) -> Any:
        suffix = f"v{WIDTH}f32" if value.type == WIDE else "f64"
        kind = ir.FunctionType(value.type, [value.type])
        return builder.call(cgutils.get_or_insert_function(builder.module, kind, f"llvm.{name}.{suffix}"), [value])

    return emit


def _pick(test: str) -> Callable[..., Any]:
    return lambda builder, a, b: builder.select(builder.fcmp_ordered(test, a, b), a, b)


_OURS = (VectorType, LanesType)
_PAIRS = [(a, b) for a in (*_OURS, types.Number) for b in (*_OURS, types.Number) if a in _OURS or b in _OURS]
for _emit, *_operators in [
    (ir.IRBuilder.fadd, operator.add, operator.iadd),
    (ir.IRBuilder.fsub, operator.sub, operator.isub),
    (ir.IRBuilder.fmul, operator.mul, operator.imul),
    (ir.IRBuilder.fdiv, operator.truediv, operator.itruediv),
]:
    for _operator in _operators:
        define(_operator, _each_part(_emit, numbers_too=False), *_PAIRS)
define(operator.neg, _each_part(ir.IRBuilder.fneg, numbers_too=False), [VectorType], [LanesType])
define(abs, _each_part(_llvm("fabs"), numbers_too=False), [VectorType])


@built_in(_each_part(_pick(">")))
def larger(a: Value, b: Value | float) -> Value:
    """Return the maximum, lane by lane and part by part."""
    only_in_kernels()


@built_in(_each_part(_pick("<")))
def smaller(a: Value, b: Value | float) -> Value:
    """Return the minimum, lane by lane and part by part."""
    only_in_kernels()


@built_in(_each_part(_llvm("sqrt")))
def root(a: Part) -> Part:
    """Return the square root of a number, or of each lane."""
    only_in_kernels()


@built_in(
    _each_part(lambda builder, test, a, b: builder.select(builder.fcmp_ordered(">", test, test.type(None)), a, b))
)
def if_positive(test: Lanes | Value, then: Value | float, otherwise: Value | float) -> Value:
    """Select without a branch, lane by lane and part by part."""
    only_in_kernels()


def _positive_bits(context: Any, builder: Any, lanes: Any) -> Any:
    mask = builder.bitcast(builder.fcmp_ordered(">", lanes, WIDE(None)), ir.IntType(WIDTH))
    return builder.zext(mask, ir.IntType(64))


def _any_positive(context: Any, builder: Any, lanes: Any) -> Any:
    return cgutils.is_not_null(builder, _positive_bits(context, builder, lanes))


@built_in(lambda lanes: (types.int64, _positive_bits))
def positive_bits(lanes: Lanes) -> int:
    """Return a bit for each lane, from the lowest, that is set where the lane is positive."""
    only_in_kernels()


@built_in(lambda lanes: (types.boolean, _any_positive))
def any_positive(lanes: Lanes) -> bool:
    only_in_kernels()


@built_in(lambda kind: (LANES, lambda context, builder, value: convert(context, builder, value, kind, LANES)))
def wide(number: float) -> Lanes:
    """Return a number in every lane."""
    only_in_kernels()


def _vec3(*kinds: Any) -> Any:
    part = _common_part(kinds)
    return VectorType(part), lambda context, builder, *values: pack(
        builder, [convert(context, builder, *pair, part) for pair in zip(values, kinds, strict=True)]
    )


@built_in(_vec3)
def vec3(x: Part, y: Part, z: Part) -> Vector[Part]:
    only_in_kernels()


def _product(emit: Callable[..., Any], is_vector: bool) -> Definition:
    def definition(*kinds: Any) -> Any:
        if not all(isinstance(kind, VectorType) for kind in kinds):
            return None
        part = _common_part(kinds)
        return VectorType(part) if is_vector else part, lambda context, builder, *values: emit(
            builder, *(_parts(context, builder, *pair, part) for pair in zip(values, kinds, strict=True))
        )

    return definition


def _dot(builder: Any, a: list[Any], b: list[Any]) -> Any:
    x, y, z = map(builder.fmul, a, b)
    return builder.fadd(builder.fadd(x, y), z)


def _cross(builder: Any, a: list[Any], b: list[Any]) -> Any:
    return pack(
        builder, [builder.fsub(builder.fmul(a[i], b[j]), builder.fmul(a[j], b[i])) for i, j in [(1, 2), (2, 0), (0, 1)]]
    )


@built_in(_product(_dot, is_vector=False))
def dot(a: Vector[Part], b: Vector[Part]) -> Part:
    only_in_kernels()


@built_in(_product(_cross, is_vector=True))
def cross(a: Vector[Part], b: Vector[Part]) -> Vector[Part]:
    only_in_kernels()


@built_in(_product(lambda builder, a: _llvm("sqrt")(builder, _dot(builder, a, a)), is_vector=False))
def length(a: Vector[Part]) -> Part:
    only_in_kernels()


@built_in(_product(lambda builder, a: _pick(">")(builder, _pick(">")(builder, a[0], a[1]), a[2]), is_vector=False))
def largest(a: Vector[Part]) -> Part:
    """Return the greatest of a vector's three parts."""
    only_in_kernels()


@built_in(lambda kind: (types.int64, lambda context, builder, bits: builder.cttz(bits, cgutils.false_bit)))
def lowest_bit(bits: int) -> int:
    """Return the index of the lowest set bit, or 64 if there is none."""
    only_in_kernels()
