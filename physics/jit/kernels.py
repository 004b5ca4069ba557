"""The decorators that turn annotated Python into machine code."""

import functools
import logging
import pickle
from pathlib import Path
from typing import Any, cast, get_type_hints

import numba
from numba.core import caching, compiler, serialize, types

from physics.cache_folder import read_cached, write_cached
from physics.jit.compiler import HelperCompiler, KernelCompiler
from physics.jit.rows import layout_of
from physics.jit.sources import kernel_file
from physics.jit.values import Function

# Kernels allocate nothing, and divide by zero as the processor does.
_OPTIONS = {"error_model": "numpy", "_nrt": False, "no_cfunc_wrapper": True}


class _Cache(caching.NullCache):
    """Keeps a kernel's machine code in one checksummed file.

    Numba's own cache runs whatever its files hold, so a damaged one crashes the process.
    """

    def __init__(self, function: Any) -> None:
        self._file = kernel_file(Path(function.__code__.co_filename), function.__name__)

    def load_overload(self, signature: Any, context: Any) -> Any:
        # Numba would first refresh the context. That takes half a second, and loading needs none of it.
        if (stored := read_cached(self._file)) is None:
            return None
        compiled = compiler.CompileResult._rebuild(context, *pickle.loads(stored))
        return compiled if compiled.signature.args == tuple(signature) else None

    def save_overload(self, signature: Any, compiled: Any) -> None:
        if compiled.library.has_dynamic_globals:
            raise TypeError(f"the kernel {compiled.fndesc.qualname} holds an address, so it cannot be cached")
        try:
            write_cached(self._file, serialize.dumps(compiled._reduce()))
        except OSError as error:
            _warn_not_kept(self._file.parents[1], error.strerror)


@functools.cache
def _warn_not_kept(folder: Path, reason: str) -> None:
    log = logging.getLogger("ballast")
    log.warning("The compiled physics cannot be kept in %s (%s), so the next start compiles it again", folder, reason)


def kernel(function: Function) -> Function:
    """Mark a stage. It is compiled on its own, for the one signature that its annotations give, and cached on disk."""
    dispatcher = numba.njit(nogil=True, pipeline_class=KernelCompiler, **_OPTIONS)(function)
    dispatcher._cache = _Cache(function)
    return cast(Function, dispatcher)


def _helper(function: Function, inlined: bool) -> Function:
    # Left unsaid, `forceinline` would be taken from whichever caller is compiled first.
    options = {"no_cpython_wrapper": True, "forceinline": inlined, "pipeline_class": HelperCompiler}
    dispatcher = numba.njit(**_OPTIONS, **options)(function)
    resolve = dispatcher.get_call_template
    # Numba would compile it anew for each literal number that it is passed.
    dispatcher.get_call_template = lambda kinds, keywords: resolve(tuple(map(types.unliteral, kinds)), keywords)
    return cast(Function, dispatcher)


def helper(function: Function) -> Function:
    """Mark a function that kernels call. LLVM inlines it if it is small."""
    return _helper(function, inlined=False)


def inline(function: Function) -> Function:
    """Mark a helper that is always inlined, as any that takes lanes should be: passing them in memory is slow."""
    return _helper(function, inlined=True)


def is_kernel(value: object) -> bool:
    return isinstance(getattr(value, "_cache", None), _Cache)


def loaded(stage: Any) -> int:
    """Compile a kernel or load it from the cache. Return its address, which is good for this process only."""
    if not stage.overloads:
        hints = get_type_hints(stage.py_func)
        stage.compile(tuple(layout_of(hint).kind for name, hint in hints.items() if name != "return"))
        stage.disable_compile()
    (compiled,) = stage.overloads.values()
    return int(compiled.library.get_pointer_to_function(compiled.fndesc.llvm_func_name))
