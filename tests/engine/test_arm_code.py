"""Every kernel compiles for Apple's ARM processors, which LLVM can do on any machine from the cached bitcode."""

import importlib
import pickletools
import pkgutil
import re

import pytest
from llvmlite import binding, ir

import physics
from physics.cache_folder import read_cached
from physics.jit.atomics import emit_pause
from physics.jit.kernels import is_kernel
from physics.jit.sources import kernel_file, kernel_files, kernel_names

APPLE = "arm64-apple-darwin24.0.0"
MACH_O_ARM64 = bytes.fromhex("cffaedfe 0c000001")
ISB = bytes.fromhex("df3f03d5")
# The prefixes of LLVM's intrinsics that belong to one of the processors that Numba runs on.
ONE_TARGET = re.compile(r'@"?(llvm\.(?:x86|aarch64|arm|ppc|riscv|s390)\.[\w.]+)')
PAUSES = {"llvm.x86.sse2.pause", "llvm.aarch64.isb"}
# Bitcode is cached after the back end has been over it. ARM's puts these in for atomics and for interleaved vectors.
FROM_ARMS_BACK_END = re.compile(r"llvm\.aarch64\.(lda?xr|stl?xr|neon\.(ld|st)[234])\.")
KERNELS = {
    f"{file.parent.name}.{file.stem}.{name}": (file, name) for file in kernel_files() for name in kernel_names(file)
}


@pytest.fixture(scope="module")
def apple():
    binding.initialize_all_targets()
    binding.initialize_all_asmprinters()
    return binding.Target.from_triple(APPLE).create_target_machine(cpu="apple-m1", opt=2)


def cached_code(file, name):
    stored = read_cached(kernel_file(file, name))
    assert stored, f"{name} is not in the cache"
    (bitcode,) = (
        value for _, value, _ in pickletools.genops(stored) if isinstance(value, bytes) and b"BC\xc0\xde" in value[:24]
    )
    return str(binding.parse_bitcode(bitcode))


def compiled_for(machine, code):
    """Refuses first what would make LLVM abort the whole process."""
    assert not re.search(r"^module asm |\b(call|invoke|callbr) [^@\n]*\basm\b", code, re.MULTILINE), "inline assembly"
    special = set(ONE_TARGET.findall(code)) - PAUSES
    if re.search(r'(?m)^target triple = "(aarch64|arm64)', code):
        special = {name for name in special if not FROM_ARMS_BACK_END.match(name)}
    assert not special, "an intrinsic of one processor"
    # `emit_pause` chose by the machine that compiled it.
    code = re.sub(r"(?m)^declare void @llvm\.x86\.sse2\.pause\(\).*", "declare void @llvm.aarch64.isb(i32)", code)
    code = code.replace("@llvm.x86.sse2.pause()", "@llvm.aarch64.isb(i32 15)")
    module = binding.parse_assembly(code)
    module.triple, module.data_layout = machine.triple, str(machine.target_data)
    module.verify()
    return machine.emit_object(module)


def test_the_list_has_every_kernel_that_the_engine_defines():
    modules = [importlib.import_module(found.name) for found in pkgutil.walk_packages(physics.__path__, "physics.")]
    defined = {value for module in modules for value in vars(module).values() if is_kernel(value)}
    names = [".".join([*kernel.__module__.split(".")[-2:], kernel.__name__]) for kernel in defined]
    assert names and sorted(names) == sorted(KERNELS)


@pytest.mark.parametrize("kernel", KERNELS)
def test_a_kernel_compiles_for_apples_arm(apple, kernel):
    file, name = KERNELS[kernel]
    made = compiled_for(apple, cached_code(file, name))
    assert made.startswith(MACH_O_ARM64) and name.encode() in made


@pytest.mark.parametrize(
    ("line", "fault"),
    [
        ('%t = tail call i64 asm sideeffect "mrs $0, cntvct_el0", "=r"()', "inline assembly"),
        ("%t = call i64 @llvm.x86.rdtsc()", "intrinsic"),
        ("call void @llvm.aarch64.hint(i32 1)", "intrinsic"),
    ],
)
def test_code_for_one_processor_is_caught(apple, line, fault):
    with pytest.raises(AssertionError, match=fault):
        compiled_for(apple, f"define void @f() {{\n  {line}\n  ret void\n}}")


def pause_for(triple):
    module = ir.Module()
    module.triple = triple
    builder = ir.IRBuilder(ir.Function(module, ir.FunctionType(ir.VoidType(), []), "spin").append_basic_block())
    emit_pause(builder)
    builder.ret_void()
    return str(binding.parse_assembly(str(module)))


@pytest.mark.parametrize("triple", [APPLE, "aarch64-unknown-linux-gnu"])
def test_a_pause_on_arm_is_a_barrier(apple, triple):
    code = pause_for(triple)
    assert set(ONE_TARGET.findall(code)) == {"llvm.aarch64.isb"} and ISB in compiled_for(apple, code)


def test_a_pause_elsewhere_is_x86s_or_nothing():
    assert set(ONE_TARGET.findall(pause_for("x86_64-pc-windows-msvc"))) == {"llvm.x86.sse2.pause"}
    assert "call" not in pause_for("powerpc64le-unknown-linux-gnu")
