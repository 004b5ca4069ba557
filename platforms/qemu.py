"""Sets up an AArch64 Python that qemu runs."""

import shlex
from pathlib import Path
from typing import Final

from platforms.installing import dependencies, install_python, install_wheels

# From Debian's libc6-arm64-cross.
SYSTEM_LIBRARIES: Final = "/usr/aarch64-linux-gnu"
# Like Apple's it has no SVE, which qemu's default processor has and is slow at.
PROCESSOR: Final = "neoverse-n1"
WHEEL_PLATFORMS: Final = ["manylinux2014_aarch64", *(f"manylinux_2_{minor}_aarch64" for minor in range(17, 35))]
# Nothing is drawn, and ModernGL and opengl-basisu have no wheels for Linux on ARM.
LEFT_OUT: Final = ("moderngl", "imgui-bundle", "opengl-basisu")


def arm_python(folder: Path) -> Path:
    """Install what is missing, and return a script that acts as the Python."""
    install_python(folder / "python", "linux-aarch64")
    install_wheels(folder / "wheels", [d for d in dependencies() if not d.startswith(LEFT_OUT)], WHEEL_PLATFORMS)
    (packages,) = {path.resolve() for path in (folder / "python" / "lib").glob("python3*/site-packages")}
    (packages / "wheels.pth").write_text(f"{folder / 'wheels'}\n", encoding="utf-8")
    # The kernel cannot start an ARM program. With -0 the script becomes `sys.executable`, so children go through it.
    script, python = folder / "python" / "bin" / "emulated-python", folder / "python" / "bin" / "python3"
    qemu = ["qemu-aarch64-static", "-cpu", PROCESSOR, "-L", SYSTEM_LIBRARIES, "-0", str(script), str(python)]
    # OpenBLAS would take a core type that was set for the host.
    script.write_text(f'#!/bin/sh\nunset OPENBLAS_CORETYPE\nexec {shlex.join(qemu)} "$@"\n', encoding="utf-8")
    script.chmod(0o755)
    return script
