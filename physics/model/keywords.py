"""What each spec's constructor takes, for type checkers: lists and arrays for tuples, and handles for names.

docs/key_tables.py writes this file from the keys' declarations.
"""

# ruff: noqa
# fmt: off

from __future__ import annotations

from collections.abc import Mapping, Sequence
from os import PathLike
from typing import Any, Literal, Protocol, Required, TypedDict

import numpy as np
from numpy.typing import NDArray

from physics.model.shapes import Shape
from physics.model.bodies import Dummy
from physics.model.bodies import Path
from physics.model.bodies import Rigid
from physics.model.cuts import Clip
from physics.model.cuts import SlowMotion
from physics.model.cuts import Title
from physics.model.events import Event
from physics.model.explaining import Chart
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
from physics.model.look import Look
from physics.model.ragdolls import Ragdoll
from physics.model.settings import Camera
from physics.model.settings import Keyframe
from physics.model.settings import Settings
from physics.model.shapes import Mesh
from physics.model.soft import Cloth
from physics.model.soft import PinJoint
from physics.model.soft import Rope
from physics.model.soft import SoftPose
from physics.model.water import Water
from physics.model.water import Wave


class Handle(Protocol):
    def __spec_value__(self) -> Any: ...


Number = float | np.floating[Any] | np.integer[Any]
Numbers = Sequence[Number] | NDArray[Any]
Data = Mapping[str, Any]
AnyShape = Shape | Handle | Data


class SpecKeys(TypedDict, total=False):
    """The arguments of `Spec`."""

    extras: Any
    'Anything you like. Ballast keeps it and does not read it.'


class NamedKeys(SpecKeys, total=False):
    """The arguments of `Named`."""

    name: str
    'Unique in the scene. A missing one is made up.'
    enabled: bool
    'Off, it is neither simulated nor drawn.'
    group: str
    'Nodes with the same group fold and move together in the editor.'
    color: str | None
    '"#rrggbb" or a CSS name. Without one, Ballast picks it.'
    visible: bool
    'Off, it is simulated but not drawn.'


class BaseNodeKeys(NamedKeys, total=False):
    """The arguments of `BaseNode`."""

    position: Numbers
    'Where its origin is. In m.'
    rotation: Numbers
    'Turns about the fixed X, then Y, then Z axis; or a quaternion [x, y, z, w]. In °.'
    label: str
    'Text shown beside it, in videos too.'


class BaseBodyKeys(BaseNodeKeys, total=False):
    """The arguments of `BaseBody`."""

    show: Sequence[Literal['forces', 'trail', 'velocity']]
    'The marks that explain it, in videos too.'
    layers: Sequence[str]
    'The layers that it is on.'
    collides_with: Sequence[str] | None
    'The layers that it collides with; null is all. Each of two bodies must allow the other.'


class SolidKeys(BaseBodyKeys, total=False):
    """The arguments of `Solid`."""

    shapes: Sequence[AnyShape]
    'What it is made of.'
    visual: Mesh | str | None | Handle | Data | PathLike[str]
    'A mesh shape or a mesh file, drawn in place of the shapes.'
    material: Literal['concrete', 'foam', 'glass', 'ice', 'rubber', 'steel', 'wood'] | None
    'What it looks made of. It changes nothing in how it moves.'
    friction: Number
    'Grip: it holds on a slope whose tangent is below this. Both surfaces count.'
    static_friction: Number | None
    'Grip until it starts to slide, if that is more than its friction.'
    restitution: Number
    'Bounce: speed after over speed before. The height goes with its square.'
    velocity: Numbers
    'The velocity of its centre of mass. In m/s.'
    angular_velocity: Numbers
    "About the world's axes. In rad/s."
    set_aside: Data | None
    'The keys that it had as another type of solid. They come back with that type.'


class RigidKeys(SolidKeys, total=False):
    """The arguments of `Rigid`."""

    mass: Number | None
    "The whole body's. Setting it changes the density. In kg."
    density: Number | None
    'Mass over volume; 500 if neither is given. Above 1000 it sinks in water. In kg/m³.'
    center_of_mass: Numbers | None
    "In the body's frame. Without it, the shapes decide. In m."
    inertia: Sequence[Number | Numbers] | NDArray[Any] | None
    "Three moments or a 3×3 tensor, about the centre of mass, in the body's frame. Null: by its shapes. In kg·m²."
    drag: Number
    'Slows it in proportion to its speed, whatever its mass. In 1/s.'
    angular_drag: Number
    'Slows its spin in proportion to it. In 1/s.'
    drag_model: Literal['bullet', 'exponential', 'godot', 'unity'] | None
    "Its own drag rule, in place of the world's."
    drag_coefficient: Number | None
    'Cd in water and air, at high Reynolds numbers. Unset, it goes by the shape and how that faces the flow.'
    rolling_resistance: Number
    'The torque that brakes rolling, over load × radius.'
    force: Numbers
    'Constant, at the centre of mass, in world axes. In N.'
    torque: Numbers
    'Constant, in world axes. In N·m.'
    gravity_scale: Number
    'Multiplies its weight.'
    immovable: bool
    'It stays where it is, whatever hits it.'
    locked: Sequence[Literal['rx', 'ry', 'rz', 'x', 'y', 'z']]
    'World axes that it cannot move along (x, y, z) or turn about (rx, ry, rz).'
    max_speed: Number | None
    "Its speed limit. The world's applies too. In m/s."
    max_angular_speed: Number | None
    "Its limit of spin. The world's applies too. In rad/s."
    freezable: bool
    'It may freeze when at rest.'
    freeze_speed: Number
    "Slower than this, or than the world's, it counts as at rest. In m/s."
    freeze_angular_speed: Number
    "Turning slower than this, or than the world's, it counts as at rest. In rad/s."


class FractureKeys(RigidKeys, total=False):
    """The arguments of `Fracture`."""

    break_impulse: Number
    'A harder hit breaks it: 1 kg stopped from 1 m/s gives 1. In N·s.'
    pattern: Literal['crack', 'shatter', 'slice']
    'Chunks that are smaller near the hit; a web of cracks, as in a pane; or one cut.'
    piece_count: Number
    'How many pieces it shatters or cracks into.'
    min_piece_volume: Number
    'No piece is smaller, so there may be fewer. In m³.'
    generations: Number
    'How often it can break: at 2, its pieces break too.'
    seed: Number
    'The same seed and hit give the same pieces.'
    inner_color: str | None
    'The colour of freshly broken faces. Without one, a paler shade of its own.'
    piece: Piece | None | Handle | Data
    'On a piece: the part of the shapes that it is.'


class DummyKeys(SolidKeys, total=False):
    """The arguments of `Dummy`."""


class WaterKeys(BaseBodyKeys, total=False):
    """The arguments of `Water`."""

    size: Numbers
    'Width along X, depth, and length along Z. In m.'
    density: Number
    'What is less dense floats. In kg/m³.'
    viscosity: Number
    'Dynamic viscosity: 0.001 for water, 1.4 for glycerol, 10 for honey. In Pa·s.'
    drag: Number
    'Extra drag on a body, times its submerged share. In 1/s.'
    angular_drag: Number
    'Extra angular drag on a body, times its submerged share. In 1/s.'
    flow: Numbers
    'A current that carries things along. In m/s.'
    tank: bool
    'Gives it a bed and glass walls, and the level rises by what is displaced.'
    poured: Number
    'What has been poured into a tank, less what has been scooped out. It raises the level. In m³.'
    interaction: Number
    'How strongly bodies make ripples; at 0 they make none.'
    absorb_edges: bool
    'Ripples die at the edges, in place of coming back.'
    waves: Sequence[Wave | Handle | Data]
    'Each moves at the speed that gravity and depth give it.'


class PathKeys(BaseBodyKeys, total=False):
    """The arguments of `Path`."""

    points: Required[Sequence[Numbers] | NDArray[Any]]
    'It runs through these, from its position. In m.'
    closed: bool
    'The last point joins the first. An open path stops its riders at its ends.'
    smooth: bool
    'A spline through the points; off, straight lines between them.'


class RagdollKeys(BaseBodyKeys, total=False):
    """The arguments of `Ragdoll`."""

    height: Number
    'From its soles to its top. In m.'
    file: str | None | PathLike[str]
    'A skinned glTF, VRM or FBX, in place of the built-in figure.'
    animation: str | Number | None
    "The file's animation to play while it is not limp, by name or number. Null: its first."
    limp: bool
    'Off, it plays its animation or holds its pose, and pushes things aside.'
    limp_speed: Number
    'A hit that would give the whole figure more than this speed makes it limp. In m/s.'
    joint_friction: Number
    "Each joint's friction, as a share of the torque that holds its limb out level."
    mass: Number
    'Shared among its bones. In kg.'
    density: Number
    'Sets its buoyancy, not its mass. Above 1000 it sinks in water. In kg/m³.'
    velocity: Numbers
    'The velocity of its centre of mass. In m/s.'
    friction: Number
    'Grip. Both surfaces count.'
    static_friction: Number | None
    'Grip until it starts to slide, if that is more than its friction.'
    restitution: Number
    'Bounce: speed after over speed before.'
    rolling_resistance: Number
    "The torque that brakes a limb's rolling, over load × radius."
    drag: Number
    'Slows each bone in proportion to its speed. In 1/s.'
    angular_drag: Number
    "Slows each bone's spin in proportion to it. In 1/s."
    drag_model: Literal['bullet', 'exponential', 'godot', 'unity'] | None
    "Its own drag rule, in place of the world's."
    drag_coefficient: Number | None
    'Cd in water and air, at high Reynolds numbers. Unset, it goes by the shape and how that faces the flow.'
    freezable: bool
    'It may freeze when at rest.'
    freeze_speed: Number
    "Slower than this, or than the world's, it counts as at rest. In m/s."
    freeze_angular_speed: Number
    "Turning slower than this, or than the world's, it counts as at rest. In rad/s."
    bone_overrides: Data
    'Keys by bone name.'
    pose: Data
    "Where a limp figure's bones start, if not as it stands: by name, position, quaternion, velocity and spin."


class SoftBodyKeys(BaseBodyKeys, total=False):
    """The arguments of `SoftBody`."""

    velocity: Numbers
    'The velocity of its centre of mass. In m/s.'
    friction: Number
    'Grip. Both surfaces count.'
    drag: Number
    'Slows each point in proportion to its speed. In 1/s.'
    drag_coefficient: Number
    'Cd, for drag in water and air that flow across it.'
    gravity_scale: Number
    'Multiplies its weight.'
    freezable: bool
    'It may freeze when at rest.'
    freeze_speed: Number
    "Slower than this, or than the world's, it counts as at rest. In m/s."
    pose: SoftPose | None | Handle | Data
    'How it lies at the start, if not as it is laid out.'


class RopeKeys(SoftBodyKeys, total=False):
    """The arguments of `Rope`."""

    points: Required[Sequence[Numbers] | NDArray[Any]]
    'It is laid along these, from its position. In m.'
    length: Number | None
    'At rest; null is that of its points. Changing it winds rope in or out. In m.'
    segments: Number
    'More follow curves better, and take longer.'
    radius: Number
    'Half its thickness. In m.'
    mass: Number
    "The whole body's, spread evenly. In kg."
    stiffness: Number | None
    'The tension that would double its length. Null: it does not stretch. In N.'
    bend_stiffness: Number
    "Young's modulus × second moment of area: a wire or a hose. In N·m²."
    break_force: Number | None
    'It snaps where its tension, over a step, is greater. In N.'


class ClothKeys(SoftBodyKeys, total=False):
    """The arguments of `Cloth`."""

    size: Numbers
    'Along X and Z. In m.'
    resolution: Numbers
    'Its points along X and Z.'
    file: str | None | PathLike[str]
    'A mesh, in place of `size` and `resolution`.'
    scale: Number
    "Multiplies the file's own numbers."
    thickness: Number
    'For collisions and buoyancy. In m.'
    mass: Number
    "The whole body's, spread evenly. In kg."
    stiffness: Number | None
    'Tension per metre of width, per unit strain. Null: it hardly stretches. In N/m.'
    bend_stiffness: Number
    'The moment per metre of width and unit curvature. In N·m.'
    tear_strain: Number | None
    'It tears where it is stretched by this share. With no `stiffness`, it then has 5000 N/m.'
    self_collision: bool
    'It cannot pass through itself.'


class LiquidKeys(BaseBodyKeys, total=False):
    """The arguments of `Liquid`."""

    size: Numbers | None
    'It starts as this box, less whatever solid is there. Unset, it starts empty. In m.'
    spacing: Number | None
    'Between its particles: half of it costs ten times as much. Unset, it goes by its size or its taps. In m.'
    density: Number
    'What is less dense floats. In kg/m³.'
    viscosity: Number
    'Dynamic viscosity: 0.001 for water, 1.4 for glycerol, 10 for honey. In Pa·s.'
    velocity: Numbers
    'The velocity of its centre of mass. In m/s.'
    freezable: bool
    'It may freeze when at rest.'
    pose: LiquidPose | None | Handle | Data
    'Where it is at the start, if not in its box.'


class GateFieldKeys(BaseNodeKeys, total=False):
    """The arguments of `GateField`."""

    size: Numbers
    'Full lengths along X, Y and Z. In m.'


class WindFieldKeys(BaseNodeKeys, total=False):
    """The arguments of `WindField`."""

    size: Numbers
    'Full lengths along X, Y and Z. In m.'
    velocity: Numbers
    'The velocity of the air, in world axes. In m/s.'
    density: Number
    "The density of the air. Inside the box it replaces the world's. In kg/m³."
    turbulence: Number
    'The typical size of gusts, as a share of its speed.'


class ForceFieldKeys(BaseNodeKeys, total=False):
    """The arguments of `ForceField`."""

    radius: Number
    'How far it reaches. In m.'
    push: Number
    'Away from the centre; a negative one pulls. In N.'
    swirl: Number
    'Around its Y axis, anticlockwise from above. In N.'
    falloff: Number
    'Both fade as (1 − distance / radius) to this power. 0 is the same throughout.'


class MountedFieldKeys(NamedKeys, total=False):
    """The arguments of `MountedField`."""

    on: str | None | Handle
    'The body that carries it; null is the world.'
    position: Numbers
    "Where its nozzle is, in that body's frame. In m."
    direction: Numbers
    "Which way it points, in that body's frame."


class ThrusterFieldKeys(NamedKeys, total=False):
    """The arguments of `ThrusterField`."""

    on: Required[str | Handle]
    'The body that it pushes. A ragdoll\'s bone is "figure/bone".'
    position: Numbers
    "Where its nozzle is, in that body's frame. In m."
    direction: Numbers
    "Which way it pushes, in that body's frame."
    force: Number
    'Its thrust; a negative one pushes backwards. In N.'
    exhaust: Literal['flame', 'wash']
    'What it is drawn with. It changes nothing in how it pushes.'


class TapFieldKeys(MountedFieldKeys, total=False):
    """The arguments of `TapField`."""

    liquid: Required[str | Handle]
    'The liquid that it adds to.'
    radius: Number
    'Of its jet. In m.'
    speed: Number
    'Of its jet. At 0 it is shut. In m/s.'


class BaseJointKeys(NamedKeys, total=False):
    """The arguments of `BaseJoint`."""

    a: Required[str | Handle]
    'The body that it holds. A ragdoll\'s bone is "figure/bone".'
    b: str | None | Handle
    'What that is held to; null is the world.'
    collide: bool
    'The two bodies still collide with each other.'
    anchor: Numbers | None
    "Where they are joined, in the world at the start. Null: at a's position. In m."
    axis: Numbers
    'What it turns about or slides along, in the world at the start.'
    damping: Number
    'Resists each motion that it leaves free, in proportion to the speed. In N·s/m, N·m·s.'
    break_force: Number | None
    'It breaks when its force, over a step, is greater. In N.'
    break_torque: Number | None
    'It breaks when its torque about the anchor is greater. In N·m.'


class FixedJointKeys(BaseJointKeys, total=False):
    """The arguments of `FixedJoint`."""


class HingeJointKeys(BaseJointKeys, total=False):
    """The arguments of `HingeJoint`."""

    start: Number
    'Its angle at the start. In °.'
    limits: Numbers | None
    'The lowest and the highest angle. In °.'
    motor_speed: Number
    'The speed that the motor aims for. In rad/s.'
    motor_force: Number
    "The motor's maximum torque; 0 is off. In N·m."
    spring_stiffness: Number
    'Torque per radian from the target. In N·m/rad.'
    spring_damping: Number
    'Torque per rad/s. In N·m·s.'
    spring_target: Number
    'The angle at which the spring is at rest. In °.'


class SprungKeys(BaseJointKeys, total=False):
    """The arguments of `Sprung`."""

    limits: Numbers | None
    'The lowest and the highest travel. In m.'
    spring_stiffness: Number
    'Force per metre from the target. In N/m.'
    spring_damping: Number
    'Force per m/s. In N·s/m.'


class SlidingKeys(SprungKeys, total=False):
    """The arguments of `Sliding`."""

    start: Number
    'Its travel at the start. In m.'
    spring_target: Number
    'The travel at which the spring is at rest. In m.'


class PrismaticJointKeys(SlidingKeys, total=False):
    """The arguments of `PrismaticJoint`."""

    motor_speed: Number
    'The speed that the motor aims for. In m/s.'
    motor_force: Number
    "The motor's maximum force; 0 is off. In N."


class CylindricalJointKeys(SlidingKeys, total=False):
    """The arguments of `CylindricalJoint`."""

    motor_speed: Number
    'The speed that the motor aims for. In m/s.'
    motor_force: Number
    "The motor's maximum force; 0 is off. In N."
    twist_start: Number
    'Its angle at the start. In °.'
    twist_limits: Numbers | None
    'The lowest and the highest turn about the axis. In °.'
    twist_speed: Number
    'The turning speed that a second motor aims for. In rad/s.'
    twist_force: Number
    "That motor's maximum torque; 0 is off. In N·m."


class BallJointKeys(BaseJointKeys, total=False):
    """The arguments of `BallJoint`."""

    start: Number
    'Its twist at the start. In °.'
    axis_b: Numbers | None
    "The axis on b, where it is not a's at the start."
    swing_limit: Number | None
    "How far a's axis may swing from b's. In °."
    twist_limits: Numbers | None
    'The lowest and the highest turn about the axis. In °.'


class DistanceJointKeys(SprungKeys, total=False):
    """The arguments of `DistanceJoint`."""

    anchor_b: Numbers | None
    "Its end on b, in the world at the start. Null: at b's position. In m."
    spring_target: Number | None
    'The length at which the spring is at rest. Null: as at the start. In m.'
    motor_speed: Number
    'The speed that the motor aims for. In m/s.'
    motor_force: Number
    "The motor's maximum force; 0 is off. In N."


class WheelJointKeys(SlidingKeys, total=False):
    """The arguments of `WheelJoint`."""

    axis_b: Numbers | None
    "The axis on b, where it is not a's at the start."
    suspension_axis: Numbers
    'What the wheel travels along and is steered about.'
    steer: Number
    'Turns the axle about the suspension axis. In °.'
    motor_speed: Number
    'The speed that the motor aims for. In rad/s.'
    motor_force: Number
    "The motor's maximum torque; 0 is off. In N·m."


class PathJointKeys(BaseJointKeys, total=False):
    """The arguments of `PathJoint`."""

    start: Number
    'Its travel at the start. In m.'
    align: bool
    'The body turns with the path; off, it turns freely.'
    motor_speed: Number
    'The speed that the motor aims for. In m/s.'
    motor_force: Number
    "The motor's maximum force; 0 is off. In N."


class PulleyJointKeys(BaseJointKeys, total=False):
    """The arguments of `PulleyJoint`."""

    anchor_b: Numbers | None
    "Its end on b, in the world at the start. Null: at b's position. In m."
    wheel: Required[Numbers]
    'The fixed point that a hangs from. In m.'
    wheel_b: Required[Numbers]
    'The fixed point that b hangs from. In m.'
    ratio: Number
    "a's length plus this times b's never grows, so b feels this many times a's tension."
    slack: Number
    'How far a can fall at the start before the cord is taut. In m.'


class PinJointKeys(BaseJointKeys, total=False):
    """The arguments of `PinJoint`."""

    radius: Number
    'It ties the points this near its anchor. In m.'
    size: Numbers | None
    'It ties the points in a box of this size around its anchor. In m.'
    particles: Numbers | None
    'The points that it ties, by number, in place of those near its anchor.'


class GearJointKeys(NamedKeys, total=False):
    """The arguments of `GearJoint`."""

    a: Required[str | Handle]
    'A hinge, wheel or prismatic joint.'
    b: Required[str | Handle]
    'Another, which moves with it.'
    collide: bool
    'The bodies that the two joints hold still collide with each other.'
    anchor: Numbers | None
    'A gear goes by its two joints, so this is only kept.'
    axis: Numbers
    'A gear goes by its two joints, so this is only kept.'
    damping: Number
    'A gear goes by its two joints, so this is only kept.'
    break_force: Number | None
    'It breaks when its force along a prismatic a is greater. In N.'
    break_torque: Number | None
    'It breaks when its torque about an a that turns is greater. In N·m.'
    ratio: Number
    "b's travel over a's, in radians or metres. On parallel axes it is negative for gears, positive for a belt."


class BaseShapeKeys(SpecKeys, total=False):
    """The arguments of `BaseShape`."""

    position: Numbers
    "Where the shape sits, in the body's frame. In m."
    rotation: Numbers
    "Turns about the body's X, then Y, then Z axis; or a quaternion. In °."
    density: Number | None
    "Its own density, in place of the body's. In kg/m³."
    mass: Number | None
    'Its own mass, in place of a density. In kg.'
    friction: Number | None
    "Its own friction, in place of the body's."
    static_friction: Number | None
    "Its own static friction, in place of the body's."
    restitution: Number | None
    "Its own restitution, in place of the body's."


class SphereKeys(BaseShapeKeys, total=False):
    """The arguments of `Sphere`."""

    radius: Number
    'From the centre to the surface. In m.'


class BoxKeys(BaseShapeKeys, total=False):
    """The arguments of `Box`."""

    size: Numbers
    'Full lengths along X, Y and Z. In m.'


class CapsuleKeys(BaseShapeKeys, total=False):
    """The arguments of `Capsule`."""

    radius: Number
    'The radius of the rod and of its round ends. In m.'
    height: Number
    'The straight part, along Y. In m.'


class CylinderKeys(BaseShapeKeys, total=False):
    """The arguments of `Cylinder`."""

    radius: Number
    'From the axis to the side. In m.'
    height: Number
    'From end to end, along Y. In m.'


class HullKeys(BaseShapeKeys, total=False):
    """The arguments of `Hull`."""

    points: Required[Sequence[Numbers] | NDArray[Any]]
    'Four or more, not all in one plane. In m.'


class WedgeKeys(BaseShapeKeys, total=False):
    """The arguments of `Wedge`."""

    size: Numbers
    'Full lengths of that box along X, Y and Z. In m.'


class MeshKeys(BaseShapeKeys, total=False):
    """The arguments of `Mesh`."""

    file: Required[str | PathLike[str]]
    'The mesh file, relative to the scene.'
    scale: Number | Numbers
    "Multiplies the file's own numbers: one factor, or one per axis. A negative one mirrors it."
    collision: Literal['auto', 'hull', 'parts', 'triangles']
    'What collides: one convex hull, convex parts that keep hollows, or, on a dummy, the triangles themselves. Auto picks triangles on a dummy, and otherwise a hull if the mesh is nearly convex and parts if not.'


class PlaneKeys(BaseShapeKeys, total=False):
    """The arguments of `Plane`."""


class WaveKeys(SpecKeys, total=False):
    """The arguments of `Wave`."""

    amplitude: Number
    'From the still surface to a crest. In m.'
    length: Number
    'From crest to crest. In m.'
    direction: Numbers
    "Where it travels, as the world's [x, z]."


class SceneKeys(SpecKeys, total=False):
    """The arguments of `Scene`."""

    format: Number
    'The version of the file format.'
    version: str
    'The version of Ballast that saved a scene with events.'
    title: str
    'A name for people.'
    description: str
    'What the scene shows.'
    duration: Number | None
    'The default for --seconds. In s.'
    charts: Sequence[Chart | Handle | Data]
    'Charts that are drawn into videos.'
    tutorial: bool
    'Videos show a slider for each value that changes, and the pointer that drags.'
    tint_frozen: bool
    'Draw frozen bodies blue and awake ones red.'
    look: Look | Handle | Data
    'The light, the sky and the ground.'
    world: Settings | Handle | Data
    'The settings of the whole simulation.'
    camera: Camera | None | Handle | Data
    'Without one, the view takes in the whole scene.'
    slow_motion: Sequence[SlowMotion | Handle | Data]
    'Stretches that videos show slowed down.'
    clip: Clip | Handle | Data
    'The in and out points of its videos.'
    titles: Sequence[Title | Handle | Data]
    'Titles and captions over its videos.'
    bodies: Sequence[Rigid | Fracture | Dummy | Water | Path | Ragdoll | Rope | Cloth | Liquid | Handle | Data]
    'Rigid, fracture, dummy, water, liquid, rope, cloth, path and ragdoll bodies.'
    joints: Sequence[FixedJoint | HingeJoint | PrismaticJoint | CylindricalJoint | BallJoint | DistanceJoint | WheelJoint | PathJoint | PulleyJoint | PinJoint | GearJoint | Handle | Data]
    'What holds bodies together.'
    fields: Sequence[GateField | WindField | ForceField | ThrusterField | TapField | Handle | Data]
    'Wind, forces, gates, thrusters and taps.'
    events: Sequence[Event | Handle | Data]
    'What happens when.'


class EventKeys(SpecKeys, total=False):
    """The arguments of `Event`."""

    time: Number | None
    'It acts before step number round(time / timestep). In s.'
    when: str | None | Handle
    'In place of a time: it acts once, after a body first enters this gate.'
    key: str | None
    'In place of a time: it acts each time that this key goes down. A letter, a digit, Up, Down, Left, Right, Space, Shift or Enter.'
    delay: Number | None
    'It acts this long after its trigger. In s.'
    every: Number | None
    'It repeats at this interval: `count` times, or while its key is held, or for ever. In s.'
    count: Number | None
    'How often it acts in all, with `every`.'
    hold: bool | None
    'A `set` on a key goes back when the key is let go. A `press` lasts until a `lift`.'
    set: str | None
    'The key path to change, with `to`.'
    to: Any
    'The new value; for `grab`, the world point to pull to.'
    over: Number | None
    'How long `set` eases, a `caption` shows, a `press` lasts, or what is added stays. In s.'
    add: Any
    'A body, joint or field to add.'
    remove: str | None | Handle
    'The name of a body, joint or field to remove.'
    impulse: Numbers | None
    'Changes the velocity of the body `on` at once. In N·s.'
    force: Numbers | None
    'Acts on the body `on` over the next step. In N.'
    torque: Numbers | None
    'Acts on the body `on` over the next step. In N·m.'
    on: str | None | Handle
    'The body that is pushed; for `add`, the one in whose frame it is placed and thrown.'
    at: Numbers | None
    "The world point of a push, a blow or a stir; for `grab`, the point held: in a solid's frame, or in the world for a rope or a cloth. In m."
    explode: Numbers | str | None | Handle
    'The centre of a blast, or a body to centre it on; with `radius` and `strength`. In m.'
    radius: Number | None
    "Where a blast fades to nothing, or the radius of a stir's ball. In m."
    strength: Number | None
    "A blast's impulse at its centre. In N·s."
    grab: str | None | Handle
    'A rigid body, bone, dummy, rope or cloth to hold by the point `at` and pull to `to`, until released.'
    release: str | None | Handle
    'A grabbed body to let go of. It keeps its velocity.'
    fracture: str | None | Handle
    'A fracture body or a tank to break, by a blow at `at` along `normal`.'
    normal: Numbers | None
    'The direction of a blow.'
    cut: str | None | Handle
    'A rope or a cloth to sever where it crosses the `blade`.'
    blade: Sequence[Numbers] | NDArray[Any] | None
    'The world corners of a triangle. In m.'
    stir: str | None | Handle
    'A water through which to drag a ball of `radius`, from `at` to `to`, in one step.'
    caption: str | None
    'Text to show, for `over` seconds (3).'
    press: str | None
    'A key to hold down, for `over` seconds or else for one step.'
    lift: str | None
    'A key to let go of.'


class CameraKeys(SpecKeys, total=False):
    """The arguments of `Camera`."""

    position: Numbers
    'Where the camera is. In m.'
    target: Numbers
    'The point that it looks at. In m.'
    fov: Number
    'The vertical field of view. In °.'
    keyframes: Sequence[Keyframe | Handle | Data]
    'Views that it eases through, in order of time.'
    orbit: Number
    'It circles its target at this rate, anticlockwise from above. In °/s.'
    follow: str | None | Handle
    'A body to look at, from the side and distance that `position` has from `target`.'
    start: Number
    "The scene's time at which a video begins. In s."
