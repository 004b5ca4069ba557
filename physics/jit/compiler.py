"""Numba's compiler, cut down to what kernels need. They have no arrays, closures or counted references."""

from typing import Any

from numba.core import codegen, compiler, typed_passes, untyped_passes
from numba.core.compiler_machinery import PassManager

_PASSES = (
    untyped_passes.TranslateByteCode,
    untyped_passes.FixupArgs,
    untyped_passes.IRProcessing,
    untyped_passes.GenericRewrites,  # Constant indices and `raise`.
    untyped_passes.ReconstructSSA,
    typed_passes.NopythonTypeInference,
    typed_passes.PreLowerStripPhis,
    typed_passes.AnnotateTypes,
    typed_passes.NativeLowering,
    typed_passes.NoPythonBackend,
)


class _Library(codegen.JITCodeLibrary):
    """The LLVM module of one function."""

    def _optimize_functions(self, module: Any) -> None:
        module.data_layout = self._codegen._data_layout
        for function in module.functions:
            if not function.is_declaration:
                builder = self._codegen._pass_builder()
                builder.getFunctionPassManager().run(function, builder)


class _HelperLibrary(_Library):
    """A library that is only linked into kernels, and never optimised or turned into machine code itself."""

    def finalize(self) -> None:
        self._finalized = True


class _KernelLibrary(_Library):
    """A library that links each helper once, however it is reached, and is optimised once."""

    def finalize(self) -> None:
        callees_first: dict[Any, None] = {}

        def visit(library: Any) -> None:
            if library not in callees_first:
                for callee in library._linking_libraries if isinstance(library, _HelperLibrary) else ():
                    visit(callee)
                callees_first[library] = None

        for library in self._linking_libraries:
            visit(library)
        # The linker takes only the functions that are called by what it has so far.
        self._linking_libraries: list[Any] = list(reversed(callees_first))
        super().finalize()

    def _optimize_final_module(self) -> None:
        # Loops over rows would become gathers, which are slower. What pays is written in lanes.
        builder = self._codegen._pass_builder(loop_vectorize=False)
        builder.getModulePassManager().run(self._final_module, builder)


class KernelCompiler(compiler.CompilerBase):
    """Compiles a kernel, with all that it calls, to machine code."""

    def define_pipelines(self) -> list[Any]:
        passes = PassManager("kernel")
        for step in _PASSES:
            passes.add_pass(step)
        passes.finalize()
        self.state.library = self._new_library()
        return [passes]

    def _new_library(self) -> _Library:
        library = _KernelLibrary(self.state.targetctx.codegen(), self.state.func_id.func_qualname)
        library.enable_object_caching()
        return library


class HelperCompiler(KernelCompiler):
    """Compiles a helper only as a part of the kernels that call it.

    Numba would optimise every function and make machine code for it, with all that it calls, and then do so again for
    each of its callers. For helpers, which nothing calls from Python, that work would be thrown away.
    """

    def _new_library(self) -> _Library:
        context = self.state.targetctx = self.state.targetctx.subtarget()
        # Numba wants a built-in function to know each compiled one by.
        context.get_executable = lambda *_: [].clear
        return _HelperLibrary(context.codegen(), self.state.func_id.func_qualname)
