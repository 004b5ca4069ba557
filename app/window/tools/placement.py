"""What the palette offers, and where a new node goes."""

import math
from dataclasses import dataclass
from typing import Any, Final

import numpy as np
from msgspec.structs import replace

from app.dropping import half_extents
from app.window.document.joint_graph import is_dynamic
from app.window.tools.orbit import triple
from app.window.tools.picker import UP, Landing
from physics.geometry.arrays import Floats
from physics.geometry.rotations import matrix_of, quaternion_of
from physics.model.bodies import Dummy, Path, Rigid
from physics.model.fields import ForceField, GateField, WindField
from physics.model.fracture import Fracture
from physics.model.nodes import Body, Field, Node
from physics.model.ragdolls import Ragdoll
from physics.model.shapes import Box, Capsule, Cylinder, Hull, Plane, Shape, Sphere
from physics.model.soft import Cloth
from physics.model.water import Water
from physics.simulation import Simulation

# A rigid body starts this far above its landing, in its own half heights, and so is seen to fall into place.
DROP_HEIGHT: Final = 0.75


@dataclass(frozen=True)
class PaletteEntry:
    """`half` is how far it reaches from its origin: along X, downward, and along Z."""

    node: Body | Field
    half: tuple[float, float, float]
    help: str


def _ring(radius: float, y: float) -> list[tuple[float, float, float]]:
    angles = [corner * math.pi / 3 for corner in range(6)]
    return [(round(radius * math.cos(angle), 3), y, round(radius * math.sin(angle), 3)) for angle in angles]


_GEM: Final = Hull(points=(*_ring(0.3, 0.3), *_ring(0.5, 0.08), (0.0, -0.45, 0.0)))
_WEDGE: Final = Hull(points=tuple((x, y, z) for x, y in ((-2.0, 0.0), (2.0, 0.0), (-2.0, 1.5)) for z in (-1.0, 1.0)))
_DIP: Final = ((-3.0, 3.0, 0.0), (-1.6, 1.2, 0.0), (0.0, 0.7, 0.0), (1.6, 1.2, 0.0), (3.0, 3.0, 0.0))

NEW_SHAPES: Final = (Box, Sphere, Capsule, Cylinder, Hull)
PALETTE_ENTRIES: Final = {
    stock.node.name: stock
    for stock in (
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
            Rigid(name="hull", color="#f783ac", shapes=(_GEM,)), (0.5, 0.45, 0.5), "A convex solid around some points."
        ),
        PaletteEntry(
            Rigid(name="plank", color="#e0b072", shapes=(Box(size=(2.4, 0.2, 1.0)),)),
            (1.2, 0.1, 0.5),
            "A board: the deck of a cart, a lever or a seesaw.",
        ),
        PaletteEntry(
            Rigid(name="wheel", color="#6c8299", shapes=(Cylinder(radius=0.4, height=0.25, rotation=(90, 0, 0)),)),
            (0.4, 0.4, 0.125),
            "A disc on its edge, ready for a wheel joint.",
        ),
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
        ),
        PaletteEntry(Ragdoll(name="ragdoll"), (0.4, 0.0, 0.2), "A limp figure, to be grabbed by any limb."),
        PaletteEntry(
            Cloth(name="cloth", color="#f06595", size=(2.0, 2.0), thickness=0.02),
            (1.0, 0.6, 1.0),
            "A sheet that drapes. The Pin tool hangs it up.",
        ),
        PaletteEntry(
            Dummy(name="wall", color="#aebccb", shapes=(Box(size=(3.0, 1.6, 0.3)),)),
            (1.5, 0.8, 0.15),
            "A wall that stays where you put it.",
        ),
        PaletteEntry(
            Dummy(name="ramp", color="#d9b38c", shapes=(_WEDGE,)), (2.0, 0.0, 1.0), "A slope to roll things down."
        ),
        PaletteEntry(Dummy(name="ground", shapes=(Plane(),)), (0.0, 0.0, 0.0), "Endless level ground."),
        PaletteEntry(
            Water(name="water", size=(3.0, 1.5, 3.0), tank=True), (1.56, 1.56, 1.56), "A glass tank of water."
        ),
        PaletteEntry(
            Water(name="pool", size=(7.0, 1.2, 5.0), tank=True), (3.55, 1.25, 2.55), "A wide pool, for rafts and boats."
        ),
        PaletteEntry(
            GateField(name="gate", size=(2.0, 2.0, 0.2)), (1.0, 1.0, 0.1), "A stopwatch: it notes when bodies pass."
        ),
        PaletteEntry(
            Dummy(name="anchor"), (0.0, 3.0, 0.0), "A point in the air to hang things from. Drag it, and they follow."
        ),
        PaletteEntry(Path(name="path", points=_DIP), (3.0, 0.0, 0.3), "A rail. A path joint puts a body on it."),
        # The palette's bodies weigh some 200 kg, which ordinary air would not shift.
        PaletteEntry(
            WindField(name="wind", size=(5.0, 3.0, 4.0), velocity=(25.0, 0.0, 0.0), density=20.0, turbulence=0.2),
            (2.5, 1.5, 2.0),
            "A gale of thick air, which blows things along.",
        ),
        PaletteEntry(
            ForceField(name="force", radius=2.5, push=-3000.0, swirl=1500.0),
            (2.5, 1.2, 2.5),
            "A vortex, which pulls things in and swirls them round.",
        ),
    )
}


def placed(sim: Simulation, node: Node, half: Floats, landing: Landing, falling: bool) -> Node:
    """`node` resting on a landing. One that can move is clear of what is there and, if `falling`, a little above."""
    if isinstance(node, Ragdoll):  # Its origin is between its feet, where it stands whenever it is not limp.
        half = half * (1, 0, 1)
    position = landing.point + landing.normal * float(abs(landing.normal) @ half)
    if is_dynamic(node):
        if landing.water is not None:
            position = _within(landing.water, position, float(np.hypot(half[0], half[2])))
        falling &= not isinstance(node, Fracture)
        position[1] = max(position[1], _highest_under(sim, position, half) + half[1]) + falling * DROP_HEIGHT * half[1]
    return replace(node, position=triple(position.round(4)))


def next_shape(shapes: tuple[Shape, ...], kind: type[Shape]) -> Shape:
    """One more for a body: on top of the others, and about as wide."""
    reach = half_extents(Dummy(shapes=shapes))
    half, top = float(f"{min(reach[::2]) or 0.25:.2g}"), float(reach[1])
    sizes: dict[type[Shape], dict[str, Any]] = {
        Box: {"size": (2 * half, 2 * half, 2 * half)},
        Sphere: {"radius": half},
        Capsule: {"radius": half / 2, "height": half},
        Cylinder: {"radius": half, "height": 2 * half},
        Hull: {"points": tuple(triple((half * 2 * np.array(point)).round(4)) for point in _GEM.points)},
    }
    return kind(position=(0.0, round(top + half, 4) if shapes else 0.0, 0.0), **sizes[kind])


class DropRow:
    """Lines up the meshes of one drop: the first under the pointer, the others to its right and left in turn."""

    def __init__(self, landing: Landing, across: Floats) -> None:
        self._landing, self._across = landing, across
        self._taken: list[float] = []  # How far the row reaches to each side.

    def next_landing(self, half: Floats) -> Landing:
        radius = 1.1 * float(np.hypot(half[0], half[2]))
        if not self._taken:
            self._taken = [radius, radius]
            return self._landing
        side = int(self._taken[1] < self._taken[0])
        shift = (self._taken[side] + radius) * (-1 if side else 1)
        self._taken[side] += 2 * radius
        return Landing(self._landing.point + shift * self._across, self._landing.normal, self._landing.water)


def _within(water: Water, position: Floats, margin: float) -> Floats:
    turn = matrix_of(quaternion_of(water.rotation))
    local = (position - water.position) @ turn
    room = np.maximum(np.array(water.size) / 2 - margin, 0)
    room[1] = np.inf
    return np.asarray(water.position + turn @ np.clip(local, -room, room))


def _highest_under(sim: Simulation, position: Floats, half: Floats) -> float:
    """The top of whatever a body at `position` would start inside."""
    above = position + UP * 3 * float(half.max())
    hits = (sim.raycast(above + half * (x, 0, z), -UP, through_glass=True) for x in (-1, 0, 1) for z in (-1, 0, 1))
    return max((float(hit.point[1]) for hit in hits if hit is not None), default=-math.inf)
