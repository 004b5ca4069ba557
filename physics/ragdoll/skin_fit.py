"""Fits bones, joints and clips to a skinned file. Slow to import."""

import dataclasses
import functools
import re
from typing import Final

import numpy as np
from msgspec.structs import replace
from scipy.spatial import KDTree

from physics.geometry.arrays import Floats, Integers, dots, extent_of, lengths, read_only, unit
from physics.geometry.gltf.animation import Animation
from physics.geometry.mesh_pieces import piece_with_sources
from physics.geometry.moments import moments_of
from physics.geometry.polytopes import hull_of, pad_thin_axes
from physics.geometry.rotations import (
    matrix_of,
    nearest_rotation,
    quaternion_about,
    quaternion_from_matrix,
)
from physics.geometry.triangles import area_vectors
from physics.model.bodies import Rigid
from physics.model.joints import BallJoint, HingeJoint
from physics.model.shapes import Hull
from physics.ragdoll.anatomy import joint_ranges_of
from physics.ragdoll.figure import AnimationClip, RigBone, SkinPiece, rounded_vector
from physics.ragdoll.joint_limits import fit_joint, fold_angles
from physics.ragdoll.segments import Segment, segments_of
from physics.ragdoll.skin_files import SkinFile, SkinPrimitive

_HULL_CORNERS: Final = 28
# Both as shares of the figure's longest side.
_THINNEST: Final = 0.015
_TOUCHING: Final = 0.004
# As a share of the heaviest bone's mass. A human hand has about this much, and lighter bones make joints stretch.
_LIGHTEST: Final = 0.04
_CLIP_SAMPLES: Final = 36_000
_SURVEY_SAMPLES: Final = 600  # Of each animation, to find the joints' limits.

_Hull = tuple[Floats, Integers]


class SkinFit:
    """The hulls, masses and joints that are fitted to a skin.

    They are kept in the file's own numbers, for any height.
    """

    def __init__(self, file: SkinFile) -> None:
        self._file, self._segments = file, segments_of(file)
        segments, size = self._segments, extent_of(file.bounds)
        self._height = float(np.ptp(file.bounds[:, 1]))
        points = np.concatenate([segment.points for segment in segments])
        soles = points[points[:, 1] <= file.bounds[0, 1] + 0.05 * self._height]
        self._origin = (soles.min(axis=0) + soles.max(axis=0)) / 2
        self._origin[1] = file.bounds[0, 1]
        self._parents = [segments.index(segment.parent) if segment.parent else -1 for segment in segments]
        self._anchors = np.array([segment.anchor for segment in segments])
        self._names = _names([file.skeleton.names[segment.nodes[0]] for segment in segments])
        self._hulls = [_hulls(segment, _THINNEST * size) for segment in segments]
        self._ignored = _overlaps(self._hulls, _TOUCHING * size)
        volumes = np.array([sum(moments_of(*hull).volume for hull in hulls) for hulls in self._hulls])
        self.volume = float(volumes.sum()) / self._height**3  # At a height of 1.
        masses = np.maximum(volumes, _LIGHTEST * volumes.max())
        # A rig may weight a thigh's skin to the hip, which leaves the thigh too light to carry the shin.
        for index in range(len(segments) - 1, 0, -1):
            masses[self._parents[index]] = max(masses[self._parents[index]], 0.6 * masses[index])
        self._shares = (masses / masses.sum()).tolist()

        freedoms = joint_ranges_of(segments, file.skeleton.names)
        self._lines = [_direction(segment) for segment in segments]
        self._leaders = [
            _driving_node(part, part in freedoms and freedoms[part].folds is not None) for part in segments
        ]
        turns = np.concatenate(
            [
                np.tile(np.eye(3), (1, len(segments), 1, 1)),
                *(self._motion(animation, _SURVEY_SAMPLES)[0] for animation in file.animations),
            ]
        )
        self._joints: list[BallJoint | HingeJoint | None] = [None]
        for index, parent in list(enumerate(self._parents))[1:]:
            upper = unit(self._anchors[index] - self._anchors[parent])
            relative = quaternion_from_matrix(turns[:, parent].mT @ turns[:, index])
            joint = fit_joint(freedoms[segments[index]], upper, self._lines[index], relative)
            self._joints.append(joint)
            self._hold_to(joint, index, turns)

    def rig(self, height: float) -> tuple[RigBone, ...]:
        """Return the bones and joints, scaled to a height."""
        scale, bones = height / self._height, []
        for index, (name, parent, joint) in enumerate(zip(self._names, self._parents, self._joints, strict=True)):
            anchor = self._anchors[index]
            position = rounded_vector(scale * (anchor - self._origin))
            shapes = tuple(
                Hull(points=tuple(map(rounded_vector, scale * (corners - anchor)))) for corners, _ in self._hulls[index]
            )
            body = Rigid(name=name, position=position, shapes=shapes)
            joint = joint and replace(joint, a=name, b=self._names[parent], anchor=position)
            bones.append(RigBone(body, joint, parent, self._shares[index], self._ignored[index]))
        return tuple(bones)

    def skin(self, height: float) -> tuple[SkinPiece, ...]:
        """Return the meshes, bound to the fitted bones and scaled to a height."""
        return tuple(
            dataclasses.replace(
                piece,
                mesh=dataclasses.replace(piece.mesh, vertices=read_only(height * piece.mesh.vertices, np.float32)),
            )
            for piece in self._unit_skin
        )

    def clip(self, animation: Animation, height: float) -> AnimationClip:
        """Sample an animation as poses of the fitted bones.

        Only the root shifts, and hinges keep to their axes, so that every joint holds when the figure goes limp.
        """
        turns, root_path = self._motion(animation, _CLIP_SAMPLES)
        places = [root_path]
        for index, parent in list(enumerate(self._parents))[1:]:
            self._hold_to(self._joints[index], index, turns)
            places.append(places[parent] + turns[:, parent] @ (self._anchors[index] - self._anchors[parent]))
        quaternions = quaternion_from_matrix(turns)
        # Neighbouring samples get the same sign, so that they can be blended.
        quaternions[1:] *= np.cumprod(np.where(dots(quaternions[1:], quaternions[:-1]) < 0, -1, 1), axis=0)[..., None]
        positions = (np.stack(places, axis=1) - self._origin) * height / self._height
        return AnimationClip(
            animation.duration, read_only(np.concatenate([positions, quaternions], axis=2), np.float64)
        )

    def _motion(self, animation: Animation, most: int) -> tuple[Floats, Floats]:
        """Return, by sample, each bone's rotation matrix from its rest, and where the root is."""
        skeleton = self._file.skeleton
        matrices, rest = (
            skeleton.animated(self._leaders, animation, animation.times(most)),
            skeleton.rest[self._leaders],
        )
        moves = matrices[..., :3, :3] @ np.linalg.pinv(rest[:, :3, :3])
        return nearest_rotation(moves), matrices[:, 0, :3, 3] + moves[:, 0] @ (self._anchors[0] - rest[0, :3, 3])

    def _hold_to(self, joint: BallJoint | HingeJoint | None, index: int, turns: Floats) -> None:
        """Project a bone's turns, in place, onto what its joint allows, if that is a hinge."""
        if isinstance(joint, HingeJoint):
            above, axis = turns[:, self._parents[index]], np.array(joint.axis)
            angles = fold_angles(axis, self._lines[index], quaternion_from_matrix(above.mT @ turns[:, index]))
            turns[:, index] = above @ matrix_of(quaternion_about(unit(axis), angles * lengths(axis)))

    @functools.cached_property
    def _unit_skin(self) -> tuple[SkinPiece, ...]:
        """The skin at a height of 1. Each node goes with its nearest ancestor's bone, or else the nearest bone."""
        known = {node: index for index, segment in enumerate(self._segments) for node in segment.nodes}
        skeleton = self._file.skeleton
        nearest = KDTree([segment.center for segment in self._segments]).query(skeleton.rest[:, :3, 3])[1]
        bone_of = [
            next((known[link] for link in skeleton.lineage(node) if link in known), nearest[node])
            for node in range(len(skeleton.parents))
        ]
        return tuple(self._piece(patch, np.array(bone_of)) for patch in self._file.patches)

    def _piece(self, patch: SkinPrimitive, bone_of: Integers) -> SkinPiece:
        """Bind a primitive to the four bones that move each vertex most."""
        weights = np.zeros((len(patch.vertices), max(len(self._segments), 4)), np.float32)
        np.add.at(weights, (np.arange(len(weights))[:, None], bone_of[patch.nodes]), patch.weights)
        bones = np.argsort(-weights, axis=1, kind="stable")[:, :4]
        weights = np.take_along_axis(weights, bones, axis=1)
        bones, weights = np.where(weights > 0, bones, 0), weights / weights.sum(axis=1, keepdims=True)
        mesh, sources = piece_with_sources((patch.vertices - self._origin) / self._height, patch.triangles, patch.look)
        return SkinPiece(mesh, read_only(bones[sources], np.uint8), read_only(weights[sources], np.float32))


def _names(given: list[str]) -> list[str]:
    """Make unique bone names, without an exporter's prefix, such as "mixamorig:", or the marks that part a key path."""
    names: list[str] = []
    for index, text in enumerate(given):
        name = re.sub(r"[./]", "_", re.split(r"[:|]", text)[-1]).encode(errors="replace").decode().strip()
        name = name or f"bone {index}"
        while name in names or name.endswith(" joint"):
            name += f" {index}"
        names.append(name)
    return names


def _direction(segment: Segment) -> Floats:
    line = segment.tip - segment.anchor
    return unit(line) if line.any() else np.array([0.0, 1.0, 0.0])


def _driving_node(segment: Segment, is_hinge: bool) -> int:
    """Return the node whose turn the whole segment takes in an animation."""
    if is_hinge or (segment.parent and len(segment.children) == 1):
        return segment.nodes[0]
    return max(segment.areas, key=segment.areas.__getitem__)


def _hulls(segment: Segment, thinnest: float) -> list[_Hull]:
    """Return a hull around a segment's skin, and another around a prop that sticks out, so that a sword is no wedge."""
    skin, props = segment.points[~segment.on_prop], segment.points[segment.on_prop]
    sticks_out = len(skin) and len(props) and extent_of(segment.points) > 1.3 * extent_of(skin)
    return [
        hull_of(pad_thin_axes(points, thinnest), _HULL_CORNERS)
        for points in ([skin, props] if sticks_out else [segment.points])
    ]


def _overlaps(bones: list[list[_Hull]], margin: float) -> list[frozenset[int]]:
    """Return, for each bone, those that it touches at rest."""
    # The points midway between each two corners fill a hull well enough to find where edges cross.
    fillings = [
        np.concatenate([((corners[:, None] + corners) / 2).reshape(-1, 3) for corners, _ in hulls]) for hulls in bones
    ]
    touches = np.zeros((len(bones), len(bones)), bool)
    for index, hulls in enumerate(bones):
        for corners, triangles in hulls:
            normals = unit(area_vectors(corners, triangles))
            reach = (corners @ normals.T).max(axis=0) + margin
            touches[index] |= [(points @ normals.T <= reach).all(axis=1).any() for points in fillings]
    np.fill_diagonal(touches, False)
    return [frozenset(np.flatnonzero(row).tolist()) for row in touches | touches.T]
