"""A layout's parts on the GPU: one draw call for each model and material, however many bodies share them."""

from collections.abc import Callable, Collection, Iterator, Mapping
from typing import Any, Final

import moderngl
import numpy as np

from physics.geometry.arrays import Floats
from physics.geometry.mesh_pieces import MeshPiece
from physics.ragdoll.figure import SkinPiece
from render.geometry import primitives
from render.geometry.layout import (
    GLASS,
    ICE,
    MATERIAL,
    MATERIALS,
    ROW_LAYOUT,
    Group,
    Instances,
    Kind,
    Layout,
    Merged,
)
from render.gpu.instancing import InstanceSet
from render.gpu.merged import MergedBuffer
from render.gpu.meshes import MeshBatch, merged_drawable
from render.gpu.programs import VERTEX_SHADERS, Drawable, Programs
from render.options import Quality
from render.poses import Poses
from render.viewpoint import Viewpoint

VERTEX_LAYOUT: Final = ("3f 3f", "position", "normal")
# In the order that they are drawn, after meshes and merged parts. Floors and walls hide little, and come last.
SOLID_KINDS: Final[tuple[Kind, ...]] = ("sphere", "capsule", "cylinder", "coil", "box", "slab")
CLEAR_KINDS: Final[tuple[Kind, ...]] = ("glass", "gate", "aura")
# Each model takes a level of detail: a round shape's sides, or whether a box's edges are round.
MODELS: Final[dict[Kind, Callable[[int], primitives.Model]]] = {
    "sphere": primitives.ball,
    "capsule": primitives.ball,
    "cylinder": primitives.cylinder,
    **dict.fromkeys(
        ("box", "slab", "glass", "gate", "shadow"), lambda rounded: (primitives.box, primitives.rounded_box)[rounded]()
    ),
    "coil": lambda _: primitives.coil(),
    "aura": lambda _: primitives.ball(64),
}
ALL_MATERIALS: Final = frozenset(range(len(MATERIALS)))
OPAQUE_MATERIALS: Final = ALL_MATERIALS - {ICE, GLASS}


def material_defines(material: int) -> tuple[str, ...]:
    """Return the shader's defines for a material, given as an index into `MATERIALS`."""
    return () if (name := MATERIALS[material]) is None else ("PATTERNED", name.upper())


class ShapeBatch:
    """Instances of one built-in model, or merged parts, drawn in one call."""

    def __init__(self, programs: Programs, drawable: Drawable, *defines: str) -> None:
        self._programs, self.drawable, self._defines = programs, drawable, defines

    def draw(self, shader: str, *defines: str, **uniforms: Any) -> None:
        ctx = self._programs.ctx
        (ctx.disable if shader == "clear" or "GLASS" in defines else ctx.enable)(moderngl.CULL_FACE)
        # Without shading, most shapes can share a program.
        own = [define for define in self._defines if shader != "silhouette" or define in ("COIL", "ROUNDED")]
        self.drawable.draw(
            self._programs.prepare(VERTEX_SHADERS.get(shader, shader), shader, *own, *defines, **uniforms)
        )

    def release(self) -> None:
        self.drawable.release()


class Batches:
    """Holds a set of parts on the GPU, and draws them for each pass. Materials are indices into `MATERIALS`."""

    def __init__(self, programs: Programs) -> None:
        self._programs = programs
        self._instances: dict[Kind, InstanceSet] = {}
        self._shapes: dict[tuple[Kind, int, int], ShapeBatch] = {}  # By kind, material and detail.
        self._meshes: dict[tuple[Group, int], ShapeBatch | MeshBatch] = {}
        self._merged: dict[tuple[Group, int], MergedBuffer] = {}
        self._groups: Mapping[Group, Floats] = {}  # Of the last layout.

    def set_instances(self, instances: Instances) -> None:
        """Replace the rows of the built-in models. Those that are the very same array as before stay on the GPU."""
        kept = {kind: own for kind, own in self._instances.items() if own.rows is instances.get(kind)}
        self._instances = {
            kind: kept.get(kind) or InstanceSet(kind, rows) for kind, rows in instances.items() if len(rows)
        }
        for key, shape in self._shapes.items():
            shape.drawable.instance_count *= key[0] in kept

    def set_layout(self, layout: Layout) -> None:
        """Replace all of its parts. Meshes that were there before stay on the GPU."""
        self.set_instances({kind: layout.group(kind) for kind in MODELS})
        old, self._meshes = self._meshes, {}
        for group, rows in layout.groups.items():
            if isinstance(group, str) or not _has_triangles(group):
                continue
            for material in np.flatnonzero(np.bincount(rows[:, MATERIAL].astype(int))).tolist():
                key = group, material
                self._meshes[key] = old.pop(key) if key in old else self._new_batch(group, material)
                if rows is not self._groups.get(group):
                    self._fill(group, material, layout)
        for spent, batch in old.items():
            batch.release()
            self._merged.pop(spent, None)
        self._groups = layout.groups

    def _fill(self, group: Group, material: int, layout: Layout) -> None:
        rows, batch = layout.groups[group], self._meshes[key := (group, material)]
        chosen = rows[:, MATERIAL] == material
        if isinstance(group, Merged):
            buffer = self._merged.setdefault(key, MergedBuffer(batch.drawable))
            buffer.set_parts(rows[chosen], layout.data[group][chosen], layout.stamps)
        elif isinstance(batch, MeshBatch):
            batch.set_rows(rows[chosen], layout.data[group][chosen].tolist() if group in layout.data else [])

    def _new_batch(self, group: MeshPiece | SkinPiece | Merged, material: int) -> ShapeBatch | MeshBatch:
        """Make the batch of a mesh, a skin or a merged group.

        Merged parts are small and rarely alike, so they share a buffer, in which each vertex has its part's row.
        """
        if not isinstance(group, Merged):
            return MeshBatch(self._programs, group, finished=not material)
        if isinstance(group.of, MeshPiece):
            return MeshBatch(self._programs, group.of, finished=not material, merged=True)
        return ShapeBatch(self._programs, merged_drawable(self._programs, VERTEX_LAYOUT), group.of.upper())

    def arrange(self, poses: Poses, view: Viewpoint, quality: Quality) -> None:
        """Choose each shape's level of detail by its size in the picture, sort them, and upload their rows."""
        for kind, instances in self._instances.items():
            if (groups := instances.arrange(poses, view, quality)) is None:
                continue
            for key, batch in self._shapes.items():
                batch.drawable.instance_count *= key[0] != kind
            for material, detail, rows in groups:
                self._shape(kind, material, detail).drawable.set_rows(rows)

    def _shape(self, kind: Kind, material: int, detail: int) -> ShapeBatch:
        if (key := (kind, material, detail)) not in self._shapes:
            drawable = Drawable(self._programs, ROW_LAYOUT, VERTEX_LAYOUT, *MODELS[kind](detail))
            rounded = ["ROUNDED"] * (kind == "box" and detail)
            self._shapes[key] = ShapeBatch(
                self._programs, drawable, "PANE" if kind == "glass" else kind.upper(), *rounded
            )
        return self._shapes[key]

    def _of_kinds(self, kinds: tuple[Kind, ...]) -> Iterator[tuple[int, ShapeBatch]]:
        keys = [key for key, batch in self._shapes.items() if key[0] in kinds and batch.drawable.instance_count]
        return ((key[1], self._shapes[key]) for key in sorted(keys, key=lambda key: (kinds.index(key[0]), key)))

    def _solids(self, materials: Collection[int]) -> Iterator[tuple[int, ShapeBatch | MeshBatch]]:
        batches = [*((key[1], batch) for key, batch in self._meshes.items()), *self._of_kinds(SOLID_KINDS)]
        return (entry for entry in batches if entry[0] in materials)

    def draw_solids(self, materials: Collection[int], *defines: str) -> None:
        """Draw the solid parts of these materials, shaded."""
        for material, batch in self._solids(materials):
            batch.draw("solid", *material_defines(material), *defines)

    def has(self, material: int) -> bool:
        """Return whether any solid part is of a material."""
        return any(self._solids({material}))

    def draw_optics(self, material: int, shader: str, *defines: str) -> None:
        """Draw the solid parts of a material with "bending" or "mirror", which read the picture so far."""
        for _, batch in self._solids({material}):
            batch.draw(shader, *defines)

    def draw_sheer(self, shader: str, *defines: str, **uniforms: Any) -> None:
        """Draw what is see-through of meshes. The other methods leave that out."""
        for batch in self._meshes.values():
            if isinstance(batch, MeshBatch):
                batch.draw_sheer(shader, *defines, **uniforms)

    def draw_silhouettes(self, materials: Collection[int], *defines: str, **uniforms: Any) -> None:
        """Draw the solid parts of these materials, unshaded."""
        for _, batch in self._solids(materials):
            batch.draw("silhouette", *defines, **uniforms)

    def draw_kind_silhouettes(self, kind: Kind, **uniforms: Any) -> None:
        """Draw the opaque parts of one kind, unshaded."""
        for material, batch in self._of_kinds((kind,)):
            if material in OPAQUE_MATERIALS:
                batch.draw("silhouette", **uniforms)

    def draw_clear(self) -> None:
        """Draw the see-through kinds: tanks' glass, gates and auras."""
        for _, batch in self._of_kinds(CLEAR_KINDS):
            batch.draw("clear")

    def release(self) -> None:
        self.set_layout(Layout({}))
        for batch in self._shapes.values():
            batch.release()


def _has_triangles(group: MeshPiece | SkinPiece | Merged) -> bool:
    return isinstance(group, Merged) or len((group.mesh if isinstance(group, SkinPiece) else group).triangles) > 0
