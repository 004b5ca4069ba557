"""Rigid bodies, breakable bodies and dummies in the editor."""

import math
from dataclasses import replace
from typing import Any, Final

import numpy as np

from app.dropping import half_extents
from app.window.common import values
from app.window.common.geometry import pose_from_spec
from app.window.common.nodes import is_anchor, pose_of
from app.window.types import icons, presets
from app.window.types.editor_type import (
    DYNAMIC_READOUTS,
    ESSENTIALS,
    EditorType,
    Note,
    PaletteEntry,
    RowOverride,
    Setting,
    ShownValue,
    ThinTarget,
)
from app.window.types.icons import Icon, Picture, arc, bar, block, stroke
from app.window.types.scaling import scale_shapes
from physics.geometry.mesh_files import mesh_of
from physics.geometry.solids import geometry_of
from physics.model.bodies import DEFAULT_DENSITY, Dummy, Rigid, Solid
from physics.model.fracture import Fracture
from physics.model.keys import Key
from physics.model.nodes import whole_of_piece
from physics.model.ragdolls import Ragdoll
from physics.model.shapes import Box, Capsule, Cylinder, Hull, Mesh, Plane, Polyhedron, Shape, Sphere, Wedge
from physics.simulation import Simulation
from render.drawers.solids import shown_shapes
from render.geometry.shapes import prepare_to_draw
from scenes.machines import vessels

_PLANK: Final[Picture] = [
    (0.4, [(-1, 0.05), (0.35, -0.6), (1, -0.3), (-0.35, 0.35)]),
    (0, [(-1, 0.05), (-0.35, 0.35), (-0.35, 0.62), (-1, 0.32)]),
    (-0.25, [(-0.35, 0.35), (1, -0.3), (1, -0.03), (-0.35, 0.62)]),
]
_WHEEL: Final[Picture] = [(0, arc(0, 0, 0.9, 0.9)), (0.55, arc(0, 0, 0.52, 0.52)), (-0.6, arc(0, 0, 0.16, 0.16))]
_PANE: Final[Picture] = [
    (0, [(-0.75, -0.7), (0.75, -0.95), (0.75, 0.7), (-0.75, 0.95)]),
    *(
        (0.75, bar((0.1, -0.1), end, 0.04))
        for end in ((-0.7, -0.5), (0.4, -0.85), (0.7, 0.3), (-0.1, 0.8), (-0.7, 0.4))
    ),
]
_RAMP: Final[Picture] = [
    (0.3, [(-0.95, -0.4), (-0.45, -0.75), (1, 0.35), (0.5, 0.75)]),
    (-0.15, [(-0.95, -0.4), (0.5, 0.75), (-0.95, 0.75)]),
]
_ANCHOR: Final[Picture] = [
    (0, block(-0.09, 0.09, -0.5, 0.85)),
    (0, block(-0.42, 0.42, -0.28, -0.12)),
    *stroke(arc(0, 0.15, 0.78, 0.7, 0, 180), 0.1),
    (0, arc(0, -0.68, 0.3, 0.3)),
    (-0.9, arc(0, -0.68, 0.13, 0.13)),
]
_CUP: Final[Picture] = [
    *stroke(arc(0.45, 0.05, 0.42, 0.38, -90, 90), 0.09, -0.25),
    (0, [(-0.85, -0.55), (0.55, -0.55), *arc(-0.15, 0.6, 0.6, 0.25, 0, 180)]),
    (0.4, arc(-0.15, -0.55, 0.7, 0.28)),
    (-0.45, arc(-0.15, -0.55, 0.58, 0.19)),
]
_BUCKET: Final[Picture] = [
    (0, [(-0.88, -0.6), (0.88, -0.6), *arc(0, 0.72, 0.6, 0.22, 0, 180)]),
    (-0.25, [(0.45, -0.6), (0.88, -0.6), *arc(0, 0.72, 0.6, 0.22, 0, 60)]),
    (0.4, arc(0, -0.6, 0.88, 0.32)),
    (-0.45, arc(0, -0.6, 0.76, 0.23)),
]
_SHAPE_PICTURES: Final[dict[type[Shape], Picture]] = {
    Box: icons.BOX,
    Sphere: icons.SPHERE,
    Capsule: icons.CAPSULE,
    Cylinder: icons.CYLINDER,
    Hull: icons.HULL,
    Wedge: _RAMP,
    Mesh: icons.MESH,
    Plane: icons.PLANE,
}
_VESSEL_PICTURES: Final = ((vessels.cup().shapes[0], _CUP), (vessels.bucket().shapes[0], _BUCKET))


def _ring(radius: float, y: float) -> list[tuple[float, float, float]]:
    angles = [corner * math.pi / 3 for corner in range(6)]
    return [(round(radius * math.cos(angle), 3), y, round(radius * math.sin(angle), 3)) for angle in angles]


GEM: Final = Hull(points=(*_ring(0.3, 0.3), *_ring(0.5, 0.08), (0.0, -0.45, 0.0)))
# The ramp's origin is under it, so that it stays on the ground when it is scaled.
_WEDGE: Final = Wedge(size=(4.0, 1.5, 2.0), position=(0.0, 0.75, 0.0))


def _icon_of_shape(body: Solid) -> Icon:
    if picture := next((picture for bottom, picture in _VESSEL_PICTURES if body.shapes[0] == bottom), None):
        return Icon(picture)
    return Icon(_SHAPE_PICTURES.get(type(body.shapes[0]), icons.BOX))


def _icon_of_dummy(dummy: Dummy) -> Icon:
    if not dummy.shapes:
        return Icon(_ANCHOR, "#aebccb")
    return Icon(icons.WALL) if isinstance(dummy.shapes[0], Box) else _icon_of_shape(dummy)


def _preload(body: Rigid | Dummy) -> None:
    for shape in body.shapes:
        if isinstance(shape, Polyhedron | Mesh):
            geometry_of(shape, isinstance(body, Dummy))
    for shape in shown_shapes(body):
        if isinstance(shape, Mesh):
            prepare_to_draw(mesh_of(shape))


def _mass_in_force(sim: Simulation, body: Rigid, key: Key) -> ShownValue:
    """Show the mass or the density that is in force: they follow each other, whichever was set."""
    return ShownValue(sim.get(body.name, key.name))


def _default_density(sim: Simulation, body: Rigid, shown: ShownValue | None) -> Setting | None:
    at_default = shown is not None and sim.get(body.name, "density") == DEFAULT_DENSITY
    return None if at_default else (("density",), DEFAULT_DENSITY)


def worked_out_if_null(sim: Simulation, body: Any, key: Key) -> ShownValue | None:
    """Show the value that the engine has worked out for a key that is null."""
    if getattr(body, key.name) is not None:
        return None
    return ShownValue(values.plain(sim.get(body.name, key.name)), inherited=True)


def drag_note(sim: Simulation, spec: Rigid | Ragdoll) -> Note | None:
    """Return a body's terminal speed, or a warning if its drag model takes all of its speed in each step."""
    world = sim.settings
    drag, step, model = spec.drag + world.drag, world.timestep, spec.drag_model or world.drag_model
    if drag == 0:
        return None
    pull = np.array(world.gravity)
    if isinstance(spec, Rigid):
        pull = pull * spec.gravity_scale + np.array(spec.force) / sim.get(spec.name, "mass")
    limit = 1.0 if model == "bullet" else 1 / step
    if model != "exponential" and drag >= limit * (1 - 1e-12):
        effect = "stops it dead" if model == "unity" else "takes all its speed in every step"
        return f"From a drag of {values.short(limit)}, {model.capitalize()}'s rule {effect}.", True
    if model == "bullet":
        seconds = step / -math.expm1(step * math.log1p(-drag))
    else:
        seconds = 1 / drag - step * (model == "unity")
    speed = values.short(float(np.linalg.norm(pull)) * seconds, 3)
    return f"Terminal speed {speed} m/s" + ", before the air's drag" * (world.air_density > 0), False


def _breaking_height_note(sim: Simulation, body: Fracture) -> Note | None:
    if body.immovable or not (pull := math.hypot(*sim.settings.gravity)):
        return None
    speed = body.break_impulse / sim.get(body.name, "mass") / (1 + body.restitution)
    return f"As in a flat fall from {values.short(speed**2 / (2 * pull), 2)} m", False


STATIC_FRICTION_ROW: Final = RowOverride(null_hint="as friction")
DRAG_COEFFICIENT_ROW: Final = RowOverride(null_hint="by shape")

_SOLID: Final = EditorType(
    icon=_icon_of_shape,
    preload=_preload,
    half_extents=half_extents,
    silhouette=lambda body: [(shape, pose_from_spec(shape)) for shape in body.shapes],
    volume=None,
    grab="point",
    scaled=scale_shapes,
    presets=(presets.MATERIALS,),
)

RIGID: Final = replace(
    _SOLID,
    dynamic=True,
    title=lambda body: "Rigid body",
    palette=(
        PaletteEntry(
            Rigid(name="box", color="#ff9f43", shapes=(Box(size=(0.8, 0.8, 0.8)),)), (0.4, 0.4, 0.4), "A block."
        ),
        PaletteEntry(Rigid(name="sphere", color="#ff6b6b", shapes=(Sphere(radius=0.4),)), (0.4, 0.4, 0.4), "A ball."),
        PaletteEntry(
            Rigid(name="capsule", color="#63d9a0", shapes=(Capsule(radius=0.25, height=0.6),)),
            (0.25, 0.55, 0.25),
            "A rod with round ends.",
        ),
        PaletteEntry(
            Rigid(name="cylinder", color="#b197fc", shapes=(Cylinder(radius=0.35, height=0.8),)),
            (0.35, 0.4, 0.35),
            "A drum that rolls.",
        ),
        PaletteEntry(
            Rigid(name="hull", color="#f783ac", shapes=(GEM,)), (0.5, 0.45, 0.5), "A convex solid around some points."
        ),
        PaletteEntry(
            Rigid(name="plank", color="#e0b072", shapes=(Box(size=(2.4, 0.2, 1.0)),)),
            (1.2, 0.1, 0.5),
            "A board: the deck of a cart, a lever or a seesaw.",
            Icon(_PLANK),
        ),
        PaletteEntry(
            Rigid(name="wheel", color="#6c8299", shapes=(Cylinder(radius=0.4, height=0.25, rotation=(90, 0, 0)),)),
            (0.4, 0.4, 0.125),
            "Drop it on a body's side, and it is jointed there.",
            Icon(_WHEEL),
        ),
        PaletteEntry(vessels.cup(), (0.38, 0.35, 0.38), "It holds liquid. Right-click it to fill it.", Icon(_CUP)),
        PaletteEntry(vessels.bucket(), (0.6, 0.5, 0.6), "It holds three cups of liquid.", Icon(_BUCKET)),
    ),
    grabbable=lambda body: not body.immovable,
    hangs=True,
    readouts=DYNAMIC_READOUTS,
    status=lambda sim, body: "Immovable" if body.immovable else "",
    rows={
        "mass": RowOverride(shown=_mass_in_force, default=_default_density),
        "density": RowOverride(shown=_mass_in_force, default=_default_density),
        "center_of_mass": RowOverride(shown=worked_out_if_null),
        "inertia": RowOverride(shown=worked_out_if_null),
        "drag": RowOverride(note=drag_note),
        "drag_coefficient": DRAG_COEFFICIENT_ROW,
        "static_friction": STATIC_FRICTION_ROW,
    },
)

FRACTURE: Final = replace(
    RIGID,
    title=lambda body: "Piece" if body.piece else "Breakable body",
    tag=lambda body: "piece" if body.piece else "fracture",
    palette=(
        PaletteEntry(
            Fracture(
                name="pane",
                material="glass",
                density=2500.0,
                pattern="crack",
                piece_count=48,
                break_impulse=150.0,
                shapes=(Box(size=(2.0, 1.6, 0.08)),),
            ),
            (1.0, 0.8, 0.04),
            "A sheet of glass, which breaks when it is hit.",
            Icon(_PANE, "#9fd8e6"),
        ),
    ),
    parent=lambda sim, body: whole_of_piece(body.name, sim.nodes),
    framed_with=lambda sim, body: sim.get(body.name, "pieces"),
    drops_in=False,  # The fall might break it.
    presets=(presets.MATERIALS, presets.BRITTLE),
    first_groups=(ESSENTIALS, "Breaking", "Shapes", "Placement", "Motion"),
    rows={**RIGID.rows, "break_impulse": RowOverride(note=_breaking_height_note)},
)

DUMMY: Final = replace(
    _SOLID,
    icon=_icon_of_dummy,
    title=lambda dummy: "Anchor" if is_anchor(dummy) else "Dummy",
    tag=lambda dummy: "anchor" if is_anchor(dummy) else "dummy",
    palette=(
        PaletteEntry(
            Dummy(name="wall", color="#aebccb", shapes=(Box(size=(3.0, 1.6, 0.3)),)),
            (1.5, 0.8, 0.15),
            "A wall that stays where you put it.",
        ),
        PaletteEntry(
            Dummy(name="ramp", color="#d9b38c", shapes=(_WEDGE,)),
            (2.0, 0.0, 1.0),
            "A slope to roll things down.",
            Icon(_RAMP),
        ),
        PaletteEntry(Dummy(name="ground", shapes=(Plane(),)), (0.0, 0.0, 0.0), "Endless level ground."),
        PaletteEntry(
            Dummy(name="anchor"),
            (0.0, 3.0, 0.0),
            "A point in the air to hang things from. Drag it, and they follow.",
            follows="gate",
        ),
    ),
    thin=ThinTarget(lambda sim, dummy, ray: pose_of(sim, dummy.name).position[None], applies=is_anchor),
    grabbable=is_anchor,
    moves_in_play=True,
    rows={"shapes": RowOverride(may_be_empty=True), "static_friction": STATIC_FRICTION_ROW},
)
