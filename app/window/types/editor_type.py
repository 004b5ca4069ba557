"""The editor's seam: all that it needs to know about one type of node.

A type fills in an `EditorType` in a file of its own, and has a line in `table.py`. Every field has a default, and the
defaults suit a body with a `size`, some `points` or a `radius` that physics does not move. Hooks are given the node's
spec, and change nothing.
"""

from collections.abc import Callable, Mapping, Sequence
from dataclasses import dataclass, field
from typing import Any, Final, Literal

import numpy as np

from app.window.common.geometry import WORLD, Isometry, Ray, pose_from_spec
from app.window.types.icons import BOX, Icon
from app.window.types.presets import Presets
from app.window.types.scaling import scale_extent
from physics.geometry.arrays import Floats
from physics.model.keys import Key, Spec, type_name
from physics.model.nodes import Body, Field, Joint
from physics.model.shapes import Box, Shape, Sphere
from physics.simulation import Simulation

Note = tuple[str, bool]  # Some words, and whether they are a warning.
Setting = tuple[tuple[str, ...], object]  # A key path within a node, and a value.

ESSENTIALS: Final = "Essentials"  # The heading of mass, drag and surface, for a type that has friction.
DYNAMIC_READOUTS: Final = ("height", "speed", "spin", "energy", "tension", "submerged", "buoyant_force")


@dataclass(frozen=True)
class PaletteEntry:
    """A tile of the palette. It is under Bodies if its type is dynamic, and otherwise under World."""

    node: Body | Field  # Its name is the tile's title.
    half: tuple[float, float, float]  # How far it reaches from its origin: along X, downward, and along Z.
    help: str
    icon: Icon | None = None  # In place of its type's.
    follows: str = ""  # The name of the tile to come after, if not the one before it in the table.


@dataclass(frozen=True)
class ShownValue:
    """What a row of the Physics tab shows for its key."""

    value: Any
    inherited: bool = False  # The key is null, and `value` comes from elsewhere.
    clearable: bool = False
    remark: str = ""


@dataclass(frozen=True, kw_only=True)
class RowOverride:
    """How one key's row in the Physics tab differs from the row that its declaration gives."""

    hidden: Callable[[Any], bool] = lambda spec: False
    shown: Callable[[Simulation, Any, Key], ShownValue | None] = lambda sim, spec, key: None  # None is the usual value.
    # The edit that resets the row, or None if there is none. It is given no value if the selection is mixed.
    default: Callable[[Simulation, Any, ShownValue | None], Setting | None] | None = None
    note: Callable[[Simulation, Any], Note | None] = lambda sim, spec: None  # To go under the row.
    names: Callable[[Simulation, Any], list[str | None]] | None = None  # To choose among, for a key that holds a name.
    null_name: Callable[[Any], str] = lambda spec: "none"  # What to call null among them.
    null_hint: str = ""  # What the field of a number shows for null, if not "not set".
    first_limits: Callable[[Simulation, Any], tuple[float, float]] | None = None  # What "Set limits" gives.
    widget: Literal["handles", "points", "bones"] | None = None  # One of the panel's own, in place of a control.
    forget_button: str = ""  # In place of a control: the title of a button that forgets a pose.
    new_part: Callable[[Any], Spec] | None = None  # For a list of specs: makes one more.
    part_name: str = ""  # What to call one of those.
    may_be_empty: bool = False  # The last item of the list may be removed too.


@dataclass(frozen=True)
class ThinTarget:
    """How to pick what is too thin for a ray to hit: by the points of it that the pointer comes close to."""

    points: Callable[[Simulation, Any, Ray], Floats]  # In the world.
    applies: Callable[[Any], bool] = lambda spec: True
    is_rail: bool = False  # Of the tools that join, only those for a joint that is `on_rail` take it.


@dataclass(frozen=True, eq=False)
class JointEnd:
    """One click of the joint tool, on a body as it is now or on the world."""

    name: str | None
    spec: Any
    point: Floats
    center: Floats
    pose: Isometry
    normal: Floats | None  # Of the surface clicked.


@dataclass(frozen=True, eq=False)
class JointClicks:
    """The two clicks that make a joint."""

    sim: Simulation
    a: JointEnd  # On a rigid body or a bone.
    b: JointEnd
    back: Floats  # From the scene towards the camera.
    loose: bool  # Nothing holds `a` yet, so it may be moved into place.


@dataclass(frozen=True)
class JointPlan:
    """A joint that is about to be added."""

    joint: Joint
    pose: Isometry | None = None  # Where its first body has to go.
    axles: tuple[Joint, ...] = ()  # Joints that it names, and that have to be added first.


@dataclass(frozen=True)
class JointRecipe:
    """How the joint tool makes one type of joint from two clicks."""

    help: str
    first: str  # What to click first, and then.
    second: str
    plan: Callable[[JointClicks], JointPlan]  # It raises SceneError to refuse the second click.
    on_rail: bool = False  # Its second body is a rail.
    needs_body: bool = False  # The world will not do for the second click.
    nailed: bool = False  # Pinned to the world, its anchor goes through to the body's middle.
    swaps: Callable[[JointEnd, JointEnd], bool] = lambda a, b: False  # Two rigid bodies were clicked in reverse.


def _through_extent(sim: Simulation, node: Any, ray: Ray) -> tuple[float, float] | None:
    """Return where a ray enters and leaves the box of a node's `size`, or else the ball of its `radius`."""
    if len(size := getattr(node, "size", None) or ()) == 3:
        return ray.through_box(pose_from_spec(node), -np.array(size) / 2, np.array(size) / 2)
    return ray.through_ball(node.position, getattr(node, "radius", 0.25))


def _half_of_extent(node: Any) -> Floats:
    if hasattr(node, "points"):
        return np.asarray(abs(np.array(node.points)).max(axis=0))
    return np.full(3, max(getattr(node, "size", None) or [2 * getattr(node, "radius", 0.5)]) / 2)


def _shape_of_extent(node: Any) -> list[tuple[Shape, Isometry]]:
    if size := getattr(node, "size", None):
        return [(Box(size=size if len(size) == 3 else (size[0], 0.01, size[1])), WORLD)]
    return [] if hasattr(node, "points") else [(Sphere(radius=getattr(node, "radius", 0.1)), WORLD)]


_PLAIN_ICON: Final = Icon(BOX)
_PLAIN_ROW: Final = RowOverride()


@dataclass(frozen=True, kw_only=True, eq=False)
class EditorType:
    """How the editor lists, adds, picks, moves, joins and shows one type of node."""

    # Physics moves it. Such a type needs the read-outs `mass`, `velocity` and `center_of_mass`, and takes impulses.
    dynamic: bool = False
    flows: bool = False  # It is dynamic, but has no one path to track, and takes no impulses.
    animated: bool = False  # Its picture changes with time alone.

    # World Nodes and the palette.
    icon: Icon | Callable[[Any], Icon] = _PLAIN_ICON
    title: Callable[[Any], str] = lambda spec: type_name(spec).capitalize()  # Under its name in Parameters.
    tag: Callable[[Any], str] = type_name  # Beside its name in World Nodes.
    palette: tuple[PaletteEntry, ...] = ()
    has_bones: bool = False  # It is made of the rigid bodies `Simulation.bones_of`, and has a `pose` of them.
    parent: Callable[[Simulation, Any], str | None] = lambda sim, spec: None  # The node that it is listed under.
    framed_with: Callable[[Simulation, Any], Sequence[str]] = lambda sim, spec: ()  # Looked at along with it.

    # Adding and copying.
    preload: Callable[[Any], object] = lambda spec: None  # Reads its files into the caches, on any thread.
    half_extents: Callable[[Any], Floats] = _half_of_extent  # How far it reaches from its origin, along its own axes.
    silhouette: Callable[[Any], list[tuple[Shape, Isometry]]] = _shape_of_extent  # For previews, in its own frame.
    drops_in: bool = True  # If it is dynamic and the scene plays, it starts a little above its landing.
    stands_on_origin: bool = False  # Its origin goes on the landing, whatever its half height.
    shifted: Callable[[Any, Floats], dict[str, Any]] = lambda spec, offset: {}  # Other keys that are in the world.

    # Picking. The engine's rays come first; these are for what they do not hit.
    volume: Callable[[Simulation, Any, Ray], tuple[float, float] | None] | None = _through_extent  # See-through.
    thin: ThinTarget | None = None
    # In the world: a line through it, and how thick that is. A joint with none is picked between its anchors.
    line: Callable[[Simulation, Any], tuple[Floats, float]] | None = None
    liquid_level: Callable[[Simulation, Any], float] | None = None  # Things land on its volume at this height.

    # Dragging. Any node that is selected can be moved in a pause.
    grabbable: Callable[[Any], bool] = lambda spec: False  # It can be dragged without being selected first.
    grab: Literal["point", "particle"] | None = None  # What a `grab` event holds while the scene plays.
    moves_in_play: bool = False  # Once selected, it can be dragged while the scene plays.
    # For a mounted field: its point and direction, from the point and the normal of a surface that it is put on.
    seated: Callable[[Any, Floats, Floats], tuple[Floats, Floats]] = lambda spec, point, normal: (point, -normal)
    stays_level: bool = False  # It turns about Y alone.
    point_handles: bool = False  # Its `points` can be dragged, added and removed one by one.
    scaled: Callable[[Any, Floats], dict[str, Any]] = scale_extent  # The keys that stretching it changes.

    # Joining.
    recipe: JointRecipe | None = None  # For a joint that the palette offers.
    anchors_ride: bool = False  # For a joint: each anchor goes with its own body, however far from it.
    fixed_points: tuple[str, ...] = ()  # For a joint: keys of points in the world, which are dragged by handles.
    hangs: bool = False  # It goes along when the only body that holds it is moved.
    at_rest: Callable[[Any], dict[str, Any]] = lambda spec: {}  # Of its current spec: keys to start it as it lies.
    thickness: Callable[[Any], float] = lambda spec: 0.0  # Of a soft body: how far a pin looks for a solid behind it.

    # Parameters.
    presets: tuple[Presets, ...] = ()
    readouts: tuple[str, ...] = ()  # Its tiles. Those that the engine does not have for it are left out.
    status: Callable[[Simulation, Any], str] = lambda sim, spec: ""  # In place of awake, frozen and the like.
    awake_status: str = "Awake"
    broken_status: str = "Broken"
    first_groups: tuple[str, ...] = (ESSENTIALS, "Shapes", "Placement", "Motion")  # Headings, in the order shown.
    starting_keys: tuple[str, ...] = ()  # Like pose and motion, these are shown and copied as they start.
    rows: Mapping[str, RowOverride] = field(default_factory=dict)

    def icon_of(self, spec: Spec) -> Icon:
        return self.icon if isinstance(self.icon, Icon) else self.icon(spec)

    def row(self, key: str) -> RowOverride:
        """Return the override of a key's row, or one that changes nothing."""
        return self.rows.get(key, _PLAIN_ROW)
