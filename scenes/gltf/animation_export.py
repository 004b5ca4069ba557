"""Plays a scene, and writes its motion into a glTF as one animation."""

import math
from collections.abc import Callable, Mapping
from dataclasses import dataclass, field
from typing import Final

import numpy as np
from numpy.typing import ArrayLike

from physics.errors import SceneError
from physics.frame import Frame
from physics.geometry.arrays import Flags, Floats, Integers
from physics.geometry.mesh_formats import Json
from physics.geometry.rotations import rotate
from physics.model.bodies import Dummy, Rigid, Solid
from physics.model.fracture import Fracture
from physics.model.limits import MOST_BAKED_POSES
from physics.model.liquid import Liquid
from physics.model.nodes import Node
from physics.model.soft import Cloth, Rope
from physics.model.water import Water
from physics.soft.view import SoftShape, SoftView
from scenes.gltf.exporter import GltfExporter

_RATE: Final = 60  # Poses a second, where steps are that short.
_MOST_SHAPE_KEYS: Final = 600  # For a rope or a cloth. Their weights grow with the square of this.
_STILL: Final = 1e-7
_MESH_KEYS: Final = ("shapes", "visual", "color", "visible")  # What a body's meshes are made from, once.


@dataclass(eq=False)
class _Track:
    """The record of one body, from when it comes until it goes."""

    spec: Node
    slot: int
    index: int | None  # Its node in the file.
    spans: list[list[int]] = field(default_factory=list)  # The samples at which it comes and goes.
    shapes: dict[int, SoftShape] = field(default_factory=dict)


class _MotionSampler:
    """Collects the poses and soft shapes of a running scene, and which bodies are there when."""

    def __init__(self, export: GltfExporter) -> None:
        self.export = export
        self.times: list[float] = []
        self.poses: list[Floats] = []  # For each sample, a row for each slot.
        self.tracks: dict[int, _Track] = {}  # By serial.
        self._present: set[int] = set()
        self._nodes: object = None
        self._count = 0

    def sample(self, with_shapes: bool) -> None:
        """Record the poses as they stand, and `with_shapes`, the particles of ropes and cloths."""
        frame = self.export.simulation.frame()
        if frame.nodes is not self._nodes:
            self._nodes = frame.nodes
            self._note_changes(frame)
        self.poses.append(
            np.hstack([frame.centers - rotate(frame.orientations, frame.offsets), frame.orientations], dtype="f4")
        )
        self._count += len(frame.centers)
        for slot, shape in frame.view(SoftView).shapes.items() if with_shapes else ():
            self.tracks[self.export.simulation.serial_at(slot)].shapes[len(self.times)] = shape
            self._count += len(shape.particles)
        _check_size(self._count)
        self.times.append(frame.time)

    def _note_changes(self, frame: Frame) -> None:
        """Start tracks for new bodies, and note those that came, went or changed their look."""
        export, now = self.export, len(self.times)
        present = {
            export.simulation.serial_at(slot): slot for slot, node in frame.nodes.items() if type(node) in BAKERS
        }
        new = {serial: slot for serial, slot in present.items() if serial not in self.tracks}
        if now:
            export.meshes.cut_fragments([frame.nodes[slot] for slot in new.values()])
        for serial, slot in new.items():
            spec = frame.nodes[slot]
            self.tracks[serial] = _Track(spec, slot, self._add_late(spec) if now else export.indices.get(spec.name))
        for serial, slot in present.items():
            was, spec = self.tracks[serial].spec, frame.nodes[slot]
            if any(getattr(was, key, None) != getattr(spec, key, None) for key in _MESH_KEYS):
                export.notices.add(was.name, "changes of its shape and look are not baked")
        for serial in self._present ^ present.keys():
            spans = self.tracks[serial].spans
            if serial in present:
                spans.append([now])
            else:
                spans[-1].append(now)
        self._present = set(present)

    def _add_late(self, spec: Node) -> int | None:
        """Add a node for a body that comes after the start. It is only drawn, and has no physics."""
        builder, meshes = self.export.builder, self.export.meshes
        if not isinstance(spec, Solid):
            return None
        if isinstance(spec, Fracture) and spec.piece:
            return builder.node({"name": spec.name} | ({"mesh": meshes.fragment(spec)} if spec.visible else {}))
        index = builder.node({"name": spec.name})
        # A bone is hidden where a skin is drawn, and a ragdoll that comes late has none here.
        shown = spec.visible or spec.name in self.export.simulation.parts
        for shape in spec.shapes if shown and spec.visual is None else ():
            builder.node(meshes.shape_node(shape, spec, shown=True), index)
        meshes.add_visual(spec, index)
        return index


def _check_size(count: float) -> None:
    if count > MOST_BAKED_POSES:
        raise SceneError(f"--seconds: baking so long takes more than the limit of {MOST_BAKED_POSES:,} poses")


def bake(export: GltfExporter, seconds: float, progress: Callable[[int, int], None]) -> None:
    """Run the exporter's scene, and add its motion as an animation.

    With no time at all, only ropes and cloths get their meshes.
    """
    simulation, recording = export.simulation, _MotionSampler(export)
    stride = max(1, round(1 / (_RATE * simulation.settings.timestep)))
    expected = seconds / (stride * simulation.settings.timestep)
    _check_size(expected * max(len(simulation.nodes), 1))
    shape_stride = max(2, math.ceil(expected / _MOST_SHAPE_KEYS))

    def is_over() -> bool:
        return simulation.time + simulation.settings.timestep / 2 >= seconds

    recording.sample(with_shapes=True)
    while not is_over():
        for _ in range(stride):
            simulation.step(not is_over())
        recording.sample(is_over() or len(recording.times) % shape_stride == 0)
        progress(round(1000 * simulation.time / seconds), 1000)
    animation = _AnimationWriter(export, np.array(recording.times), recording.poses)
    for track in recording.tracks.values():
        animation.add(track)
    if animation.channels:
        export.builder.add(
            "animations", {"name": "motion", "channels": animation.channels, "samplers": animation.samplers}
        )
    if len(recording.times) > 1:
        for water in (node for node in simulation.nodes.values() if isinstance(node, Water)):
            export.notices.add(water.name, "its waves and ripples are not baked; it is a still box")
        for liquid in (node for node in simulation.nodes.values() if isinstance(node, Liquid)):
            export.notices.add(liquid.name, "its flow is not baked; it stays as it starts")


class _AnimationWriter:
    """Turns tracks into the channels and samplers of one glTF animation."""

    def __init__(self, export: GltfExporter, times: Floats, poses: list[Floats]) -> None:
        self._export, self._times = export, times
        self._poses = np.zeros((len(poses), max(map(len, poses)), 7), "f4")
        for padded, rows in zip(self._poses, poses, strict=True):
            padded[: len(rows)] = rows
        self._inputs: dict[bytes, int] = {}
        self.channels: list[Json] = []
        self.samplers: list[Json] = []

    def add(self, track: _Track) -> None:
        """Write a body's channels, and hide it while it is not there."""
        count = len(self._times)
        present = np.zeros(count, bool)
        for first, *last in track.spans:
            present[first : last[0] if last else count] = True
        BAKERS[type(track.spec)](self, track, present)
        if track.index is not None and count > 1 and not present.all():
            # glTF cannot animate visibility, so what is not there has no size.
            changes = np.flatnonzero(np.diff(present, prepend=not present[0]))
            self._channel(track.index, "scale", changes, present[changes, None].repeat(3, axis=1), "STEP")
            self._export.builder.tree["nodes"][track.index]["scale"] = [float(present[0])] * 3

    def add_poses(self, track: _Track, present: Flags) -> None:
        """Animate the translation and rotation of a solid's node."""
        if (index := track.index) is None or len(present) < 2:
            return
        samples, poses = np.flatnonzero(present), self._poses[present, track.slot]
        # A quaternion and its negative are one turn, but some programs blend them the long way round.
        flips = np.cumprod(np.where((poses[1:, 3:] * poses[:-1, 3:]).sum(axis=1) < 0, -1, 1))
        poses[1:, 3:] *= flips[:, None]
        node = self._export.builder.tree["nodes"][index]
        moves = np.ptp(poses, axis=0).max() > _STILL
        for path, rows in (("translation", poses[:, :3]), ("rotation", poses[:, 3:])):
            if samples[0]:
                node[path] = rows[0].tolist()
            if moves:
                self._channel(index, path, samples, rows)

    def add_particles(self, track: _Track, present: Flags) -> None:
        """Give a rope or a cloth its node, with a morph target for each later shape.

        It has its last triangles throughout: until a tear opens, both sides of it are in one place.
        """
        spec, shapes = track.spec, track.shapes
        assert isinstance(spec, Rope | Cloth)
        if not shapes or not spec.visible:
            return
        last = shapes[max(shapes)]
        if not len(last.elements):
            return
        own = np.arange(len(last.particles))
        usable = {at: shape for at, shape in shapes.items() if last.origins.max() < len(shape.particles) <= len(own)}
        moments = [
            shape.particles[np.where(own < len(shape.particles), own, last.origins)] for shape in usable.values()
        ]
        index = track.index = self._export.meshes.add_soft(spec, moments, last.elements)
        if len(moments) > 1:
            self._channel(index, "weights", np.array(list(usable)), np.eye(len(moments), len(moments) - 1, -1).ravel())

    def _channel(self, node: int, path: str, samples: Integers, rows: ArrayLike, blend: str = "LINEAR") -> None:
        builder = self._export.builder
        if samples.tobytes() not in self._inputs:
            self._inputs[samples.tobytes()] = builder.accessor(self._times[samples], bounded=True)
        self.channels.append({"sampler": len(self.samplers), "target": {"node": node, "path": path}})
        self.samplers.append(
            {"input": self._inputs[samples.tobytes()], "output": builder.accessor(rows), "interpolation": blend}
        )


# Each writes the channels of one body, given the samples at which it is present. Other types are not animated.
BAKERS: Final[Mapping[type, Callable[[_AnimationWriter, _Track, Flags], None]]] = {
    Rigid: _AnimationWriter.add_poses,
    Fracture: _AnimationWriter.add_poses,
    Dummy: _AnimationWriter.add_poses,
    Rope: _AnimationWriter.add_particles,
    Cloth: _AnimationWriter.add_particles,
}
