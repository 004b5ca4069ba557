"""A class of handle for each type of node, so that editors complete its keys and type checkers know them.

docs/key_tables.py writes this file from the keys' declarations.
"""

# ruff: noqa
# fmt: off
# mypy: disable-error-code="assignment, misc, overload-overlap"

from __future__ import annotations

from collections.abc import Callable, Sequence
from os import PathLike
from typing import TYPE_CHECKING, Any, Literal, Never, Protocol, overload

from physics.handles import Handle, Pushable, Surface

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

    from physics.geometry.arrays import Floats
    from physics.handles import Live
    from physics.model.bodies import Dummy
    from physics.model.bodies import Path
    from physics.model.bodies import Rigid
    from physics.model.fields import ForceField
    from physics.model.fields import GateField
    from physics.model.fields import ThrusterField
    from physics.model.fields import WindField
    from physics.model.fracture import Fracture
    from physics.model.fracture import Piece
    from physics.model.joints import BallJoint
    from physics.model.joints import CylindricalJoint
    from physics.model.joints import DistanceJoint
    from physics.model.joints import FixedJoint
    from physics.model.joints import GearJoint
    from physics.model.joints import HingeJoint
    from physics.model.joints import PathJoint
    from physics.model.joints import PrismaticJoint
    from physics.model.joints import PulleyJoint
    from physics.model.joints import WheelJoint
    from physics.model.liquid import Liquid
    from physics.model.liquid import LiquidPose
    from physics.model.liquid import TapField
    from physics.model.ragdolls import Ragdoll
    from physics.model.settings import Keyframe
    from physics.model.shapes import Mesh
    from physics.model.soft import Cloth
    from physics.model.soft import PinJoint
    from physics.model.soft import Rope
    from physics.model.soft import SoftPose
    from physics.model.water import Water
    from physics.model.water import Wave
    from physics.model.keywords import AnyShape, Data, Number, Numbers


__all__ = [
    "AnyHandle",
    "BallJointHandle",
    "CameraHandle",
    "ClothHandle",
    "CylindricalJointHandle",
    "DistanceJointHandle",
    "DummyHandle",
    "FixedJointHandle",
    "ForceFieldHandle",
    "FractureHandle",
    "GateFieldHandle",
    "GearJointHandle",
    "Handle",
    "HingeJointHandle",
    "LiquidHandle",
    "PathHandle",
    "PathJointHandle",
    "PinJointHandle",
    "PrismaticJointHandle",
    "PulleyJointHandle",
    "RagdollHandle",
    "RigidHandle",
    "RopeHandle",
    "SettingsHandle",
    "ShapeHandle",
    "TapFieldHandle",
    "ThrusterFieldHandle",
    "WaterHandle",
    "WheelJointHandle",
    "WindFieldHandle",
]


class SpecHandle(Handle):
    """A live `Spec`."""

    extras: Live[Any, Any]
    'Anything you like. Ballast keeps it and does not read it.'


class NamedHandle(SpecHandle):
    """A live `Named`."""

    type: Live[str, str]
    'As a scene file spells it.'
    name: Live[str, str]
    'Unique in the scene. A missing one is made up.'
    enabled: Live[bool, bool]
    'Off, it is neither simulated nor drawn.'
    group: Live[str, str]
    'Nodes with the same group fold and move together in the editor.'
    color: Live[str | Any, str | None]
    '"#rrggbb" or a CSS name. Without one, Ballast picks it.'
    visible: Live[bool, bool]
    'Off, it is simulated but not drawn.'


class BaseNodeHandle(NamedHandle):
    """A live `BaseNode`."""

    position: Live[Floats, Numbers]
    'Where its origin is. In m.'
    rotation: Live[Floats, Numbers]
    'Turns about the fixed X, then Y, then Z axis; or a quaternion [x, y, z, w]. In °.'
    label: Live[str, str]
    'Text shown beside it, in videos too.'
    orientation: Live[Floats, Numbers]


class BaseBodyHandle(BaseNodeHandle):
    """A live `BaseBody`."""

    show: Live[list[str], Sequence[Literal['forces', 'trail', 'velocity']]]
    'The marks that explain it, in videos too.'
    layers: Live[list[str], Sequence[str]]
    'The layers that it is on.'
    collides_with: Live[list[str] | Any, Sequence[str] | None]
    'The layers that it collides with; null is all. Each of two bodies must allow the other.'


class SolidHandle(BaseBodyHandle):
    """A live `Solid`."""

    shapes: Live[list[ShapeHandle], Sequence[AnyShape]]
    'What it is made of.'
    visual: Live[Any | str, Mesh | str | None | Handle | Data | PathLike[str]]
    'A mesh shape or a mesh file, drawn in place of the shapes.'
    material: Live[str | Any, Literal['concrete', 'foam', 'glass', 'ice', 'rubber', 'steel', 'wood'] | None]
    'What it looks made of. It changes nothing in how it moves.'
    friction: Live[float, Number]
    'Grip: it holds on a slope whose tangent is below this. Both surfaces count.'
    static_friction: Live[float | Any, Number | None]
    'Grip until it starts to slide, if that is more than its friction.'
    restitution: Live[float, Number]
    'Bounce: speed after over speed before. The height goes with its square.'
    velocity: Live[Floats, Numbers]
    'The velocity of its centre of mass. In m/s.'
    angular_velocity: Live[Floats, Numbers]
    "About the world's axes. In rad/s."
    set_aside: Live[Any, Data | None]
    'The keys that it had as another type of solid. They come back with that type.'
    speed: Live[float, Never]


class RigidHandle(SolidHandle, Pushable):
    """A live `Rigid`."""

    mass: Live[float, Number | None]
    "The whole body's. Setting it changes the density. In kg."
    density: Live[float, Number | None]
    'Mass over volume; 500 if neither is given. Above 1000 it sinks in water. In kg/m³.'
    center_of_mass: Live[Floats, Numbers | None]
    "In the body's frame. Without it, the shapes decide. In m."
    inertia: Live[Floats, Sequence[Number | Numbers] | NDArray[Any] | None]
    "Three moments or a 3×3 tensor, about the centre of mass, in the body's frame. Null: by its shapes. In kg·m²."
    drag: Live[float, Number]
    'Slows it in proportion to its speed, whatever its mass. In 1/s.'
    angular_drag: Live[float, Number]
    'Slows its spin in proportion to it. In 1/s.'
    drag_model: Live[str | Any, Literal['bullet', 'exponential', 'godot', 'unity'] | None]
    "Its own drag rule, in place of the world's."
    drag_coefficient: Live[float, Number | None]
    'Cd in water and air, at high Reynolds numbers. Unset, it goes by the shape and how that faces the flow.'
    rolling_resistance: Live[float, Number]
    'The torque that brakes rolling, over load × radius.'
    force: Live[Floats, Numbers]
    'Constant, at the centre of mass, in world axes. In N.'
    torque: Live[Floats, Numbers]
    'Constant, in world axes. In N·m.'
    gravity_scale: Live[float, Number]
    'Multiplies its weight.'
    immovable: Live[bool, bool]
    'It stays where it is, whatever hits it.'
    locked: Live[list[str], Sequence[Literal['rx', 'ry', 'rz', 'x', 'y', 'z']]]
    'World axes that it cannot move along (x, y, z) or turn about (rx, ry, rz).'
    max_speed: Live[float | Any, Number | None]
    "Its speed limit. The world's applies too. In m/s."
    max_angular_speed: Live[float | Any, Number | None]
    "Its limit of spin. The world's applies too. In rad/s."
    freezable: Live[bool, bool]
    'It may freeze when at rest.'
    freeze_speed: Live[float, Number]
    "Slower than this, or than the world's, it counts as at rest. In m/s."
    freeze_angular_speed: Live[float, Number]
    "Turning slower than this, or than the world's, it counts as at rest. In rad/s."
    volume: Live[float, Never]
    frozen: Live[bool, Never]
    parked: Live[bool, Never]
    kinetic_energy: Live[float, Never]
    forces: Live[dict[str, Floats], Never]
    acceleration: Live[Floats, Never]
    momentum: Live[Floats, Never]
    angular_momentum: Live[Floats, Never]
    potential_energy: Live[float, Never]
    energy: Live[float, Never]
    submerged: Live[float, Never]
    buoyant_force: Live[Floats, Never]
    drag_force: Live[Floats, Never]


class FractureHandle(RigidHandle):
    """A live `Fracture`."""

    break_impulse: Live[float, Number]
    'A harder hit breaks it: 1 kg stopped from 1 m/s gives 1. In N·s.'
    pattern: Live[str, Literal['crack', 'shatter', 'slice']]
    'Chunks that are smaller near the hit; a web of cracks, as in a pane; or one cut.'
    piece_count: Live[int, Number]
    'How many pieces it shatters or cracks into.'
    min_piece_volume: Live[float, Number]
    'No piece is smaller, so there may be fewer. In m³.'
    generations: Live[int, Number]
    'How often it can break: at 2, its pieces break too.'
    seed: Live[int, Number]
    'The same seed and hit give the same pieces.'
    inner_color: Live[str | Any, str | None]
    'The colour of freshly broken faces. Without one, a paler shade of its own.'
    piece: Live[Any, Piece | None | Handle | Data]
    'On a piece: the part of the shapes that it is.'
    broken: Live[bool, Never]
    pieces: Live[list[FractureHandle], Never]


class DummyHandle(SolidHandle):
    """A live `Dummy`."""


class WaterHandle(BaseBodyHandle, Surface):
    """A live `Water`."""

    size: Live[Floats, Numbers]
    'Width along X, depth, and length along Z. In m.'
    density: Live[float, Number]
    'What is less dense floats. In kg/m³.'
    viscosity: Live[float, Number]
    'Dynamic viscosity: 0.001 for water, 1.4 for glycerol, 10 for honey. In Pa·s.'
    drag: Live[float, Number]
    'Extra drag on a body, times its submerged share. In 1/s.'
    angular_drag: Live[float, Number]
    'Extra angular drag on a body, times its submerged share. In 1/s.'
    flow: Live[Floats, Numbers]
    'A current that carries things along. In m/s.'
    tank: Live[bool, bool]
    'Gives it a bed and glass walls, and the level rises by what is displaced.'
    poured: Live[float, Number]
    'What has been poured into a tank, less what has been scooped out. It raises the level. In m³.'
    interaction: Live[float, Number]
    'How strongly bodies make ripples; at 0 they make none.'
    absorb_edges: Live[bool, bool]
    'Ripples die at the edges, in place of coming back.'
    waves: Live[Any, Sequence[Wave | Handle | Data]]
    'Each moves at the speed that gravity and depth give it.'


class PathHandle(BaseBodyHandle):
    """A live `Path`."""

    points: Live[Floats, Sequence[Numbers] | NDArray[Any]]
    'It runs through these, from its position. In m.'
    closed: Live[bool, bool]
    'The last point joins the first. An open path stops its riders at its ends.'
    smooth: Live[bool, bool]
    'A spline through the points; off, straight lines between them.'


class RagdollHandle(BaseBodyHandle, Pushable):
    """A live `Ragdoll`."""

    height: Live[float, Number]
    'From its soles to its top. In m.'
    file: Live[str | Any, str | None | PathLike[str]]
    'A skinned glTF, VRM or FBX, in place of the built-in figure.'
    animation: Live[str | int | Any, str | Number | None]
    "The file's animation to play while it is not limp, by name or number. Null: its first."
    limp: Live[bool, bool]
    'Off, it plays its animation or holds its pose, and pushes things aside.'
    limp_speed: Live[float, Number]
    'A hit that would give the whole figure more than this speed makes it limp. In m/s.'
    joint_friction: Live[float, Number]
    "Each joint's friction, as a share of the torque that holds its limb out level."
    mass: Live[float, Number]
    'Shared among its bones. In kg.'
    density: Live[float, Number]
    'Sets its buoyancy, not its mass. Above 1000 it sinks in water. In kg/m³.'
    velocity: Live[Floats, Numbers]
    'The velocity of its centre of mass. In m/s.'
    friction: Live[float, Number]
    'Grip. Both surfaces count.'
    static_friction: Live[float | Any, Number | None]
    'Grip until it starts to slide, if that is more than its friction.'
    restitution: Live[float, Number]
    'Bounce: speed after over speed before.'
    rolling_resistance: Live[float, Number]
    "The torque that brakes a limb's rolling, over load × radius."
    drag: Live[float, Number]
    'Slows each bone in proportion to its speed. In 1/s.'
    angular_drag: Live[float, Number]
    "Slows each bone's spin in proportion to it. In 1/s."
    drag_model: Live[str | Any, Literal['bullet', 'exponential', 'godot', 'unity'] | None]
    "Its own drag rule, in place of the world's."
    drag_coefficient: Live[float, Number | None]
    'Cd in water and air, at high Reynolds numbers. Unset, it goes by the shape and how that faces the flow.'
    freezable: Live[bool, bool]
    'It may freeze when at rest.'
    freeze_speed: Live[float, Number]
    "Slower than this, or than the world's, it counts as at rest. In m/s."
    freeze_angular_speed: Live[float, Number]
    "Turning slower than this, or than the world's, it counts as at rest. In rad/s."
    bone_overrides: Live[Any, Data]
    'Keys by bone name.'
    pose: Live[Any, Data]
    "Where a limp figure's bones start, if not as it stands: by name, position, quaternion, velocity and spin."
    kinetic_energy: Live[float, Never]
    potential_energy: Live[float, Never]
    energy: Live[float, Never]
    momentum: Live[Floats, Never]
    volume: Live[float, Never]
    buoyant_force: Live[Floats, Never]
    drag_force: Live[Floats, Never]
    forces: Live[dict[str, Floats], Never]
    angular_momentum: Live[Floats, Never]
    center_of_mass: Live[Floats, Never]
    acceleration: Live[Floats, Never]
    speed: Live[float, Never]
    frozen: Live[bool, Never]
    submerged: Live[float, Never]
    bones: Live[list[AnyHandle], Never]
    animations: Live[list[str], Never]


class SoftBodyHandle(BaseBodyHandle):
    """A live `SoftBody`."""

    velocity: Live[Floats, Numbers]
    'The velocity of its centre of mass. In m/s.'
    friction: Live[float, Number]
    'Grip. Both surfaces count.'
    drag: Live[float, Number]
    'Slows each point in proportion to its speed. In 1/s.'
    drag_coefficient: Live[float, Number]
    'Cd, for drag in water and air that flow across it.'
    gravity_scale: Live[float, Number]
    'Multiplies its weight.'
    freezable: Live[bool, bool]
    'It may freeze when at rest.'
    freeze_speed: Live[float, Number]
    "Slower than this, or than the world's, it counts as at rest. In m/s."
    pose: Live[Any, SoftPose | None | Handle | Data]
    'How it lies at the start, if not as it is laid out.'
    speed: Live[float, Never]
    center_of_mass: Live[Floats, Never]
    kinetic_energy: Live[float, Never]
    potential_energy: Live[float, Never]
    energy: Live[float, Never]
    momentum: Live[Floats, Never]
    particles: Live[Floats, Never]
    frozen: Live[bool, Never]
    broken: Live[bool, Never]


class RopeHandle(SoftBodyHandle, Pushable):
    """A live `Rope`."""

    points: Live[Floats, Sequence[Numbers] | NDArray[Any]]
    'It is laid along these, from its position. In m.'
    length: Live[float, Number | None]
    'At rest; null is that of its points. Changing it winds rope in or out. In m.'
    segments: Live[int, Number]
    'More follow curves better, and take longer.'
    radius: Live[float, Number]
    'Half its thickness. In m.'
    mass: Live[float, Number]
    "The whole body's, spread evenly. In kg."
    stiffness: Live[float | Any, Number | None]
    'The tension that would double its length. Null: it does not stretch. In N.'
    bend_stiffness: Live[float, Number]
    "Young's modulus × second moment of area: a wire or a hose. In N·m²."
    break_force: Live[float | Any, Number | None]
    'It snaps where its tension, over a step, is greater. In N.'
    tension: Live[float, Never]


class ClothHandle(SoftBodyHandle, Pushable):
    """A live `Cloth`."""

    size: Live[Floats, Numbers]
    'Along X and Z. In m.'
    resolution: Live[Floats, Numbers]
    'Its points along X and Z.'
    file: Live[str | Any, str | None | PathLike[str]]
    'A mesh, in place of `size` and `resolution`.'
    scale: Live[float, Number]
    "Multiplies the file's own numbers."
    thickness: Live[float, Number]
    'For collisions and buoyancy. In m.'
    mass: Live[float, Number]
    "The whole body's, spread evenly. In kg."
    stiffness: Live[float | Any, Number | None]
    'Tension per metre of width, per unit strain. Null: it hardly stretches. In N/m.'
    bend_stiffness: Live[float, Number]
    'The moment per metre of width and unit curvature. In N·m.'
    tear_strain: Live[float | Any, Number | None]
    'It tears where it is stretched by this share. With no `stiffness`, it then has 5000 N/m.'
    self_collision: Live[bool, bool]
    'It cannot pass through itself.'
    triangles: Live[NDArray[np.int64], Never]


class LiquidHandle(BaseBodyHandle, Pushable):
    """A live `Liquid`."""

    size: Live[Floats | Any, Numbers | None]
    'It starts as this box, less whatever solid is there. Unset, it starts empty. In m.'
    spacing: Live[float | Any, Number | None]
    'Between its particles: half of it costs ten times as much. Unset, it goes by its size or its taps. In m.'
    density: Live[float, Number]
    'What is less dense floats. In kg/m³.'
    viscosity: Live[float, Number]
    'Dynamic viscosity: 0.001 for water, 1.4 for glycerol, 10 for honey. In Pa·s.'
    velocity: Live[Floats, Numbers]
    'The velocity of its centre of mass. In m/s.'
    freezable: Live[bool, bool]
    'It may freeze when at rest.'
    pose: Live[Any, LiquidPose | None | Handle | Data]
    'Where it is at the start, if not in its box.'
    center_of_mass: Live[Floats, Never]
    speed: Live[float, Never]
    volume: Live[float, Never]
    mass: Live[float, Never]
    kinetic_energy: Live[float, Never]
    potential_energy: Live[float, Never]
    energy: Live[float, Never]
    momentum: Live[Floats, Never]
    particles: Live[Floats, Never]
    frozen: Live[bool, Never]


class GateFieldHandle(BaseNodeHandle):
    """A live `GateField`."""

    size: Live[Floats, Numbers]
    'Full lengths along X, Y and Z. In m.'
    entered: Live[dict[Any, float], Never]
    left: Live[dict[Any, float], Never]


class WindFieldHandle(BaseNodeHandle):
    """A live `WindField`."""

    size: Live[Floats, Numbers]
    'Full lengths along X, Y and Z. In m.'
    velocity: Live[Floats, Numbers]
    'The velocity of the air, in world axes. In m/s.'
    density: Live[float, Number]
    "The density of the air. Inside the box it replaces the world's. In kg/m³."
    turbulence: Live[float, Number]
    'The typical size of gusts, as a share of its speed.'


class ForceFieldHandle(BaseNodeHandle):
    """A live `ForceField`."""

    radius: Live[float, Number]
    'How far it reaches. In m.'
    push: Live[float, Number]
    'Away from the centre; a negative one pulls. In N.'
    swirl: Live[float, Number]
    'Around its Y axis, anticlockwise from above. In N.'
    falloff: Live[float, Number]
    'Both fade as (1 − distance / radius) to this power. 0 is the same throughout.'


class MountedFieldHandle(NamedHandle):
    """A live `MountedField`."""

    on: Live[str | Any, str | None | Handle]
    'The body that carries it; null is the world.'
    position: Live[Floats, Numbers]
    "Where its nozzle is, in that body's frame. In m."
    direction: Live[Floats, Numbers]
    "Which way it points, in that body's frame."
    nozzle: Live[Floats, Never]


class ThrusterFieldHandle(MountedFieldHandle):
    """A live `ThrusterField`."""

    on: Live[str, str | Handle]
    'The body that it pushes. A ragdoll\'s bone is "figure/bone".'
    force: Live[float, Number]
    'Its thrust; a negative one pushes backwards. In N.'
    exhaust: Live[str, Literal['flame', 'wash']]
    'What it is drawn with. It changes nothing in how it pushes.'
    thrust: Live[Floats, Never]


class TapFieldHandle(MountedFieldHandle):
    """A live `TapField`."""

    liquid: Live[str, str | Handle]
    'The liquid that it adds to.'
    radius: Live[float, Number]
    'Of its jet. In m.'
    speed: Live[float, Number]
    'Of its jet. At 0 it is shut. In m/s.'
    flow: Live[float, Never]


class BaseJointHandle(NamedHandle):
    """A live `BaseJoint`."""

    a: Live[str, str | Handle]
    'The body that it holds. A ragdoll\'s bone is "figure/bone".'
    b: Live[str | Any, str | None | Handle]
    'What that is held to; null is the world.'
    collide: Live[bool, bool]
    'The two bodies still collide with each other.'
    anchor: Live[Floats | Any, Numbers | None]
    "Where they are joined, in the world at the start. Null: at a's position. In m."
    axis: Live[Floats, Numbers]
    'What it turns about or slides along, in the world at the start.'
    damping: Live[float, Number]
    'Resists each motion that it leaves free, in proportion to the speed. In N·s/m, N·m·s.'
    break_force: Live[float | Any, Number | None]
    'It breaks when its force, over a step, is greater. In N.'
    break_torque: Live[float | Any, Number | None]
    'It breaks when its torque about the anchor is greater. In N·m.'
    broken: Live[bool, Never]
    force: Live[Floats, Never]


class FixedJointHandle(BaseJointHandle):
    """A live `FixedJoint`."""

    anchor: Live[Floats, Numbers | None]
    "Where they are joined, in the world at the start. Null: at a's position. In m."
    torque: Live[Floats, Never]


class HingeJointHandle(BaseJointHandle):
    """A live `HingeJoint`."""

    anchor: Live[Floats, Numbers | None]
    "Where they are joined, in the world at the start. Null: at a's position. In m."
    start: Live[float, Number]
    'Its angle at the start. In °.'
    limits: Live[Floats | Any, Numbers | None]
    'The lowest and the highest angle. In °.'
    motor_speed: Live[float, Number]
    'The speed that the motor aims for. In rad/s.'
    motor_force: Live[float, Number]
    "The motor's maximum torque; 0 is off. In N·m."
    spring_stiffness: Live[float, Number]
    'Torque per radian from the target. In N·m/rad.'
    spring_damping: Live[float, Number]
    'Torque per rad/s. In N·m·s.'
    spring_target: Live[float, Number]
    'The angle at which the spring is at rest. In °.'
    torque: Live[Floats, Never]
    angle: Live[float, Never]


class SprungHandle(BaseJointHandle):
    """A live `Sprung`."""

    anchor: Live[Floats, Numbers | None]
    "Where they are joined, in the world at the start. Null: at a's position. In m."
    limits: Live[Floats | Any, Numbers | None]
    'The lowest and the highest travel. In m.'
    spring_stiffness: Live[float, Number]
    'Force per metre from the target. In N/m.'
    spring_damping: Live[float, Number]
    'Force per m/s. In N·s/m.'
    torque: Live[Floats, Never]
    travel: Live[float, Never]


class SlidingHandle(SprungHandle):
    """A live `Sliding`."""

    start: Live[float, Number]
    'Its travel at the start. In m.'
    spring_target: Live[float, Number]
    'The travel at which the spring is at rest. In m.'


class PrismaticJointHandle(SlidingHandle):
    """A live `PrismaticJoint`."""

    motor_speed: Live[float, Number]
    'The speed that the motor aims for. In m/s.'
    motor_force: Live[float, Number]
    "The motor's maximum force; 0 is off. In N."


class CylindricalJointHandle(SlidingHandle):
    """A live `CylindricalJoint`."""

    motor_speed: Live[float, Number]
    'The speed that the motor aims for. In m/s.'
    motor_force: Live[float, Number]
    "The motor's maximum force; 0 is off. In N."
    twist_start: Live[float, Number]
    'Its angle at the start. In °.'
    twist_limits: Live[Floats | Any, Numbers | None]
    'The lowest and the highest turn about the axis. In °.'
    twist_speed: Live[float, Number]
    'The turning speed that a second motor aims for. In rad/s.'
    twist_force: Live[float, Number]
    "That motor's maximum torque; 0 is off. In N·m."
    angle: Live[float, Never]


class BallJointHandle(BaseJointHandle):
    """A live `BallJoint`."""

    anchor: Live[Floats, Numbers | None]
    "Where they are joined, in the world at the start. Null: at a's position. In m."
    start: Live[float, Number]
    'Its twist at the start. In °.'
    axis_b: Live[Floats | Any, Numbers | None]
    "The axis on b, where it is not a's at the start."
    swing_limit: Live[float | Any, Number | None]
    "How far a's axis may swing from b's. In °."
    twist_limits: Live[Floats | Any, Numbers | None]
    'The lowest and the highest turn about the axis. In °.'
    torque: Live[Floats, Never]
    angle: Live[float, Never]


class DistanceJointHandle(SprungHandle):
    """A live `DistanceJoint`."""

    anchor_b: Live[Floats, Numbers | None]
    "Its end on b, in the world at the start. Null: at b's position. In m."
    spring_target: Live[float | Any, Number | None]
    'The length at which the spring is at rest. Null: as at the start. In m.'
    motor_speed: Live[float, Number]
    'The speed that the motor aims for. In m/s.'
    motor_force: Live[float, Number]
    "The motor's maximum force; 0 is off. In N."


class WheelJointHandle(SlidingHandle):
    """A live `WheelJoint`."""

    axis_b: Live[Floats | Any, Numbers | None]
    "The axis on b, where it is not a's at the start."
    suspension_axis: Live[Floats, Numbers]
    'What the wheel travels along and is steered about.'
    steer: Live[float, Number]
    'Turns the axle about the suspension axis. In °.'
    motor_speed: Live[float, Number]
    'The speed that the motor aims for. In rad/s.'
    motor_force: Live[float, Number]
    "The motor's maximum torque; 0 is off. In N·m."
    angle: Live[float, Never]


class PathJointHandle(BaseJointHandle):
    """A live `PathJoint`."""

    anchor: Live[Floats, Numbers | None]
    "Where they are joined, in the world at the start. Null: at a's position. In m."
    start: Live[float, Number]
    'Its travel at the start. In m.'
    align: Live[bool, bool]
    'The body turns with the path; off, it turns freely.'
    motor_speed: Live[float, Number]
    'The speed that the motor aims for. In m/s.'
    motor_force: Live[float, Number]
    "The motor's maximum force; 0 is off. In N."
    torque: Live[Floats, Never]
    travel: Live[float, Never]


class PulleyJointHandle(BaseJointHandle):
    """A live `PulleyJoint`."""

    anchor: Live[Floats, Numbers | None]
    "Where they are joined, in the world at the start. Null: at a's position. In m."
    anchor_b: Live[Floats, Numbers | None]
    "Its end on b, in the world at the start. Null: at b's position. In m."
    wheel: Live[Floats, Numbers]
    'The fixed point that a hangs from. In m.'
    wheel_b: Live[Floats, Numbers]
    'The fixed point that b hangs from. In m.'
    ratio: Live[float, Number]
    "a's length plus this times b's never grows, so b feels this many times a's tension."
    slack: Live[float, Number]
    'How far a can fall at the start before the cord is taut. In m.'
    torque: Live[Floats, Never]
    travel: Live[float, Never]


class PinJointHandle(BaseJointHandle):
    """A live `PinJoint`."""

    anchor: Live[Floats, Numbers | None]
    "Where they are joined, in the world at the start. Null: at a's position. In m."
    radius: Live[float, Number]
    'It ties the points this near its anchor. In m.'
    size: Live[Floats | Any, Numbers | None]
    'It ties the points in a box of this size around its anchor. In m.'
    particles: Live[Floats | Any, Numbers | None]
    'The points that it ties, by number, in place of those near its anchor.'


class GearJointHandle(BaseJointHandle):
    """A live `GearJoint`."""

    b: Live[str, str | Handle]
    'Another, which moves with it.'
    ratio: Live[float, Number]
    "b's travel over a's, in radians or metres. On parallel axes it is negative for gears, positive for a belt."
    torque: Live[Floats, Never]


class SettingsHandle(SpecHandle):
    """A live `Settings`."""

    gravity: Live[Floats, Numbers]
    'The acceleration of every body, whatever its mass. In m/s².'
    air_density: Live[float, Number]
    'Above 0, air drags with the square of speed, and gives buoyancy. Air at sea level is 1.2. In kg/m³.'
    air_viscosity: Live[float, Number]
    'Of the air and of winds. It slows what is small, such as mist. In Pa·s.'
    mutual_gravity: Live[float, Number]
    "Newton's constant. Above 0, rigid bodies pull each other, and none freezes. Nature's is 6.674e-11. In N·m²/kg²."
    drag: Live[float, Number]
    "Added to each body's drag. In 1/s."
    angular_drag: Live[float, Number]
    "Added to each body's angular drag. In 1/s."
    drag_model: Live[str, Literal['bullet', 'exponential', 'godot', 'unity']]
    'The rule that turns drag into lost speed: exact, or that of a game engine.'
    friction_combine: Live[str, Literal['average', 'geometric', 'max', 'min', 'multiply', 'sum']]
    'How the frictions of two surfaces make one.'
    restitution_combine: Live[str, Literal['average', 'geometric', 'max', 'min', 'multiply', 'sum']]
    'How the restitutions of two surfaces make one; it stops at 1.'
    bounce_threshold: Live[float, Number]
    'Nothing bounces below this approach speed. In m/s.'
    timestep: Live[float, Number]
    'The length of a step, whatever the frame rate. In s.'
    substeps: Live[int, Number]
    'The least number of substeps in a step. Heavy loads get more.'
    freezing: Live[bool, bool]
    'Bodies at rest stop being simulated until woken.'
    freeze_speed: Live[float, Number]
    'A body slower than this counts as at rest. In m/s.'
    freeze_angular_speed: Live[float, Number]
    'A body that turns slower than this counts as at rest. In rad/s.'
    freeze_frames: Live[int, Number]
    'Steps in a row at rest before a body freezes. In steps.'
    max_speed: Live[float, Number]
    'No body moves faster. In m/s.'
    max_angular_speed: Live[float, Number]
    'No body turns faster. In rad/s.'


class CameraHandle(SpecHandle):
    """A live `Camera`."""

    position: Live[Floats, Numbers]
    'Where the camera is. In m.'
    target: Live[Floats, Numbers]
    'The point that it looks at. In m.'
    fov: Live[float, Number]
    'The vertical field of view. In °.'
    keyframes: Live[Any, Sequence[Keyframe | Handle | Data]]
    'Views that it eases through, in order of time.'
    orbit: Live[float, Number]
    'It circles its target at this rate, anticlockwise from above. In °/s.'
    follow: Live[str | Any, str | None | Handle]
    'A body to look at, from the side and distance that `position` has from `target`.'
    start: Live[float, Number]
    "The scene's time at which a video begins. In s."


class ShapeHandle(Handle):
    """A live shape of any type."""

    type: Live[str, str]
    'As a scene file spells it.'
    extras: Live[Any, Any]
    'Anything you like. Ballast keeps it and does not read it.'
    position: Live[Floats, Numbers]
    "Where the shape sits, in the body's frame. In m."
    rotation: Live[Floats, Numbers]
    "Turns about the body's X, then Y, then Z axis; or a quaternion. In °."
    density: Live[float | Any, Number | None]
    "Its own density, in place of the body's. In kg/m³."
    mass: Live[float | Any, Number | None]
    'Its own mass, in place of a density. In kg.'
    friction: Live[float | Any, Number | None]
    "Its own friction, in place of the body's."
    static_friction: Live[float | Any, Number | None]
    "Its own static friction, in place of the body's."
    restitution: Live[float | Any, Number | None]
    "Its own restitution, in place of the body's."
    radius: Live[float, Number]
    'From the centre to the surface. In m.'
    size: Live[Floats, Numbers]
    'Full lengths along X, Y and Z. In m.'
    height: Live[float, Number]
    'The straight part, along Y. In m.'
    points: Live[Floats, Sequence[Numbers] | NDArray[Any]]
    'Four or more, not all in one plane. In m.'
    file: Live[str, str | PathLike[str]]
    'The mesh file, relative to the scene.'
    scale: Live[float | Floats, Number | Numbers]
    "Multiplies the file's own numbers: one factor, or one per axis. A negative one mirrors it."
    collision: Live[str, Literal['auto', 'hull', 'parts', 'triangles']]
    'What collides: one convex hull, convex parts that keep hollows, or, on a dummy, the triangles themselves. Auto picks triangles on a dummy, and otherwise a hull if the mesh is nearly convex and parts if not.'


class AnyHandle(FractureHandle, DummyHandle, WaterHandle, PathHandle, RagdollHandle, RopeHandle, ClothHandle, LiquidHandle, GateFieldHandle, WindFieldHandle, ForceFieldHandle, ThrusterFieldHandle, TapFieldHandle, FixedJointHandle, HingeJointHandle, PrismaticJointHandle, CylindricalJointHandle, BallJointHandle, DistanceJointHandle, WheelJointHandle, PathJointHandle, PulleyJointHandle, PinJointHandle, GearJointHandle):
    """A node that was found by its name."""

    mass: Live[float, Any]
    density: Live[float, Any]
    center_of_mass: Live[Floats, Any]
    drag_coefficient: Live[float, Any]
    force: Any
    torque: Live[Floats, Any]
    speed: Live[float, Any]
    size: Any
    flow: Any
    pose: Live[Any, Any]
    particles: Any
    on: Any
    b: Any
    anchor: Any
    spring_target: Any
    height: Any


class Add(Protocol):
    """Add a body, a joint or a field, and return its handle."""

    @overload
    def __call__(self, node: Fracture) -> FractureHandle: ...
    @overload
    def __call__(self, node: Rigid) -> RigidHandle: ...
    @overload
    def __call__(self, node: Dummy) -> DummyHandle: ...
    @overload
    def __call__(self, node: Water) -> WaterHandle: ...
    @overload
    def __call__(self, node: Path) -> PathHandle: ...
    @overload
    def __call__(self, node: Ragdoll) -> RagdollHandle: ...
    @overload
    def __call__(self, node: Rope) -> RopeHandle: ...
    @overload
    def __call__(self, node: Cloth) -> ClothHandle: ...
    @overload
    def __call__(self, node: Liquid) -> LiquidHandle: ...
    @overload
    def __call__(self, node: GateField) -> GateFieldHandle: ...
    @overload
    def __call__(self, node: WindField) -> WindFieldHandle: ...
    @overload
    def __call__(self, node: ForceField) -> ForceFieldHandle: ...
    @overload
    def __call__(self, node: ThrusterField) -> ThrusterFieldHandle: ...
    @overload
    def __call__(self, node: TapField) -> TapFieldHandle: ...
    @overload
    def __call__(self, node: FixedJoint) -> FixedJointHandle: ...
    @overload
    def __call__(self, node: HingeJoint) -> HingeJointHandle: ...
    @overload
    def __call__(self, node: PrismaticJoint) -> PrismaticJointHandle: ...
    @overload
    def __call__(self, node: CylindricalJoint) -> CylindricalJointHandle: ...
    @overload
    def __call__(self, node: BallJoint) -> BallJointHandle: ...
    @overload
    def __call__(self, node: DistanceJoint) -> DistanceJointHandle: ...
    @overload
    def __call__(self, node: WheelJoint) -> WheelJointHandle: ...
    @overload
    def __call__(self, node: PathJoint) -> PathJointHandle: ...
    @overload
    def __call__(self, node: PulleyJoint) -> PulleyJointHandle: ...
    @overload
    def __call__(self, node: PinJoint) -> PinJointHandle: ...
    @overload
    def __call__(self, node: GearJoint) -> GearJointHandle: ...
    @overload
    def __call__(self, node: Handle | Data) -> AnyHandle: ...


def typed_add(method: Callable[..., Any]) -> Add:
    """Tell a type checker which handle `World.add` returns for each type of node."""
    return method
