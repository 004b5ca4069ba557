"""Shader programs, compiled when first used, and the buffers that they draw."""

import functools
from collections.abc import Mapping
from typing import Any, Final

import moderngl
import numpy as np
from numpy.typing import NDArray

import shaders

TEXTURE_UNITS: Final = {
    name: unit
    for unit, name in enumerate(
        (
            "image",
            "poses",
            "shadow_map",
            "skeletons",
            "behind",
            "depths",
            "ripples",
            "caustics",
            "hollows",
            "noise",
            "occlusion",
            "swell",
            "thickness",
            "panorama",
            "blurs",
        )
    )
}
# OpenGL promises only 16 units, so meshes share those of water.
TEXTURE_UNITS.update(normal_map=TEXTURE_UNITS["ripples"], roughness_map=TEXTURE_UNITS["caustics"])
# The fragment shaders that have no vertex shader of their own name.
VERTEX_SHADERS: Final = {"bending": "solid", "mirror": "solid"}
NOISE_TEXELS: Final = 64
NOISE_CYCLES: Final = (2.5, 5.0, 10.0, 18.0)  # Across the texture, for each channel; as in shaders/noise.glsl.


class Programs:
    """Compiles and keeps a context's shader programs, and counts its draw calls."""

    def __init__(self, ctx: moderngl.Context) -> None:
        self.ctx = ctx
        self.shared: dict[str, Any] = {}  # Uniforms that hold for a whole picture.
        self.draw_calls = 0
        # A name, and shared uniforms to compile in as constants. Each name has its own programs.
        self.baked: tuple[str, Mapping[str, Any]] = "", {}
        self._compiled: dict[tuple[str, ...], tuple[moderngl.Program, dict[str, moderngl.Uniform]]] = {}
        self._noise: moderngl.Texture3D | None = None

    def prepare(self, vertex: str, fragment: str, *defines: str, **uniforms: Any) -> moderngl.Program:
        """Return the program of two shaders and some defines, with each uniform that it reads set."""
        key, constants = (self.baked[0], vertex, fragment, *defines), self.baked[1]
        if key not in self._compiled:
            made = self.ctx.program(
                shaders.source(f"{vertex}.vert", defines, constants),
                shaders.source(f"{fragment}.frag", defines, constants),
            )
            self._compiled[key] = made, {name: own for name in made if isinstance(own := made[name], moderngl.Uniform)}
        program, read = self._compiled[key]
        if "noise" in read:
            self._noise = self._noise or _noise_texture(self.ctx)
            self._noise.use(TEXTURE_UNITS["noise"])
        values = TEXTURE_UNITS | self.shared | uniforms
        for name, uniform in read.items():
            # Drivers differ in which unused uniforms they drop.
            if (value := values.get(name)) is None:
                continue
            if isinstance(value, np.ndarray):
                # A driver may drop the unread end of an array.
                uniform.write(value.astype("f4").tobytes()[: 4 * uniform.dimension * uniform.array_length])
            else:
                uniform.value = value
        return program

    def release(self) -> None:
        for program, _ in self._compiled.values():
            program.release()
        self._compiled.clear()
        if self._noise is not None:
            self._noise.release()


class Drawable:
    """A model's vertices, and a row for each instance. A layout is ModernGL's: a format, then attribute names."""

    def __init__(
        self,
        programs: Programs,
        row_layout: tuple[str, ...] = (),
        vertex_layout: tuple[str, ...] = (),
        vertices: NDArray[Any] | None = None,
        triangles: NDArray[Any] | None = None,
        mode: int = moderngl.TRIANGLES,
        vertex_count: int = -1,
    ) -> None:
        ctx = programs.ctx
        self._programs, self._mode, self.vertex_count = programs, mode, vertex_count
        self._rows = ctx.buffer(reserve=4, dynamic=True)
        self._vertices = None if vertices is None else ctx.buffer(vertices.tobytes())
        self._indices = None if triangles is None else ctx.buffer(triangles.astype("u4").tobytes())
        if vertex_layout and vertices is None:
            self._vertices, self._indices = (ctx.buffer(reserve=4, dynamic=True) for _ in range(2))
        self._content: list[tuple[Any, ...]] = [(self._vertices, *vertex_layout)] if vertex_layout else []
        if row_layout:
            self._content.append((self._rows, f"{row_layout[0]}/i", *row_layout[1:]))
        self._arrays: dict[int, moderngl.VertexArray] = {}
        self.instance_count = 0 if row_layout else 1

    def set_rows(self, rows: NDArray[Any]) -> None:
        """Upload a row for each instance."""
        self.instance_count = len(rows)
        if self.instance_count:
            _refill(self._rows, rows.astype("f4", copy=False))

    def set_mesh(self, vertices: NDArray[Any], triangles: NDArray[Any]) -> None:
        """Upload new vertices and triangles. It must have been made with no vertices."""
        assert self._vertices is not None and self._indices is not None
        _refill(self._vertices, vertices.astype("f4", copy=False))
        _refill(self._indices, triangles.astype("u4", copy=False))
        self.vertex_count = triangles.size

    def reserve_vertices(self, count: int, width: int) -> None:
        """Make room for some vertices of so many floats, each three a triangle, and drop those that it had."""
        assert self._vertices is not None and self._indices is not None
        self._vertices.orphan(max(4 * width * count, 4))
        _refill(self._indices, np.arange(count, dtype="u4"))

    def write_vertices(self, first: int, vertices: NDArray[np.float32]) -> None:
        """Upload a run of vertices into the room that was reserved."""
        assert self._vertices is not None
        self._vertices.write(vertices.tobytes(), first * vertices.shape[1] * vertices.itemsize)

    def draw(self, program: moderngl.Program) -> None:
        if not self.instance_count or not self.vertex_count:
            return
        if program.glo not in self._arrays:
            content = [_binding(program, *entry) for entry in self._content]
            self._arrays[program.glo] = self._programs.ctx.vertex_array(program, content, self._indices)
        self._arrays[program.glo].render(self._mode, self.vertex_count, instances=self.instance_count)
        self._programs.draw_calls += 1

    def release(self) -> None:
        for held in (*self._arrays.values(), self._rows, self._vertices, self._indices):
            if held is not None:
                held.release()


def _refill(buffer: moderngl.Buffer, values: NDArray[Any]) -> None:
    buffer.orphan(max(values.nbytes, 4))
    buffer.write(values.tobytes())


def _binding(program: moderngl.Program, buffer: moderngl.Buffer, layout: str, *names: str) -> tuple[Any, ...]:
    """Return a buffer's binding, with the floats that a program ignores turned into padding.

    ModernGL's `skip_errors` would bind them to gl_InstanceID.
    """
    formats, slash, usage = layout.partition("/")
    read = [name for name in names if program.get(name, None) is not None]
    padded = (own if name in read else f"{own[:-1]}x4" for own, name in zip(formats.split(), names, strict=True))
    return buffer, " ".join(padded) + slash + usage, *read


def _noise_texture(ctx: moderngl.Context) -> moderngl.Texture3D:
    return ctx.texture3d((NOISE_TEXELS,) * 3, 4, noise_texels())


@functools.cache
def noise_texels() -> bytes:
    """Return the smooth noise of materials and foam: a band in each channel, which repeats along each axis."""
    shape = (NOISE_TEXELS,) * 3
    spectrum = np.fft.rfftn(np.random.default_rng(0).standard_normal(shape, "f4"))
    whole, half = (
        np.fft.fftfreq(NOISE_TEXELS, 1 / NOISE_TEXELS) ** 2,
        np.fft.rfftfreq(NOISE_TEXELS, 1 / NOISE_TEXELS) ** 2,
    )
    octaves = np.log2(whole[:, None, None] + whole[:, None] + half + 1e-9).astype("f4") / 2
    bands = [
        np.fft.irfftn(spectrum * np.exp(-8 * (octaves - np.log2(own)) ** 2), shape, (0, 1, 2)) for own in NOISE_CYCLES
    ]
    return np.stack([127.5 + 42 * band / band.std() for band in bands], axis=-1).clip(0, 255).astype("u1").tobytes()
