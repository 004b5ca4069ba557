"""Adds several nodes at one stroke: copies, groups, stamps, and wheels with their joints."""

import dataclasses
from collections.abc import Callable, Sequence
from typing import Final

import numpy as np
from msgspec.structs import replace

from app.window.common.geometry import UP, WORLD, Isometry, Ray
from app.window.controller.editor import Editor
from app.window.document import clipboard
from app.window.document.joint_graph import JointGraph
from app.window.document.long_edits import is_long
from app.window.document.session import Session, preload_files
from app.window.document.transforms import are_nozzles
from app.window.tools import groups, placement, wheels
from app.window.tools.clearance import Surroundings, bounds_of, pieces_of
from app.window.tools.machines import Machine, Site
from app.window.tools.picker import Landing
from app.window.tools.stamps import Layout, Stamp, Stamping
from app.window.types.editor_type import PaletteEntry
from app.window.types.scaling import scale_shapes
from app.window.types.table import PALETTE_ENTRIES
from physics.errors import SceneError
from physics.geometry.arrays import Floats
from physics.geometry.rotations import matrix_of, quaternion_about
from physics.model.bodies import Rigid
from physics.model.fields import GateField
from physics.model.joints import WheelJoint
from physics.model.nodes import Node
from physics.model.scene import free_name
from physics.model.shapes import Sphere
from render.camera import axes, distance
from scenes.machines import Assembly

# The first domino stands at least this far (m) from a ramp's foot, so that the ball is rolling level by then.
RUN_UP: Final = 1.2
# A ball that lands within this share of a ramp's width from its middle line is put on that line.
CENTERING: Final = 0.3


def landing_for(editor: Editor, ray: Ray | None) -> Landing:
    """Return the landing along a ray or, without one, under the point that the camera looks at."""
    if ray:
        return editor.landing(ray)
    landing = editor.picker.landing(
        editor.session.sim, Ray(editor.camera.target + distance(editor.camera) * UP, -UP), distance(editor.camera)
    )
    return Landing(landing.point, landing.normal, landing.water, landing.body)


def add_copies(
    editor: Editor,
    label: str,
    foreign: Sequence[Node],
    long: bool,
    make: Callable[[Session], Assembly],
    leads: bool = False,
) -> None:
    """Add and select the nodes that `make` gives, under free names and in groups of their own, with its events.

    Those that are `foreign` to the scene may need more kernels. If the first `leads`, Parameters shows that one.
    """

    def work(session: Session) -> list[str]:
        nodes, events = make(session)
        if not are_nozzles(nodes) and any(node.group for node in nodes):
            nodes = groups.regrouped(nodes, groups.taken_groups(session))
        copies, events = clipboard.with_free_names_and_events(nodes, events, session.taken_names())
        with session.changing(label):
            session.add(copies, events)
        preload_files(*copies)
        names = [node.name for node in copies if hasattr(node, "position")]
        if leads:  # What comes along outside its group, as a boat's lake does, is left where it is.
            names = [name for name in names if session.sim.nodes[name].group == copies[0].group]
        return [*names[1:], *names[:1]] if leads else names

    if not editor.waits_for_kernels(foreign, lambda: add_copies(editor, label, foreign, long, make, leads)):
        with editor.reporting():
            editor.edit_queue.submit(label, long, work, lambda names: editor.select(names or editor.selection))


def aimed(editor: Editor, entry: PaletteEntry, landing: Landing) -> tuple[Node, Landing]:
    """Return a tile's node and landing. On a ramp's lane a ball goes to the middle line, and a gate across it."""
    sim, node = editor.session.sim, entry.node
    if not (editor.snaps_to_faces() and landing.ray and (lane := editor.picker.lanes.at(sim, landing.point))):
        return node, landing
    centered = Landing(lane.centered(landing.point), landing.normal, landing.water, landing.body)
    if isinstance(node, GateField):
        across = lane.frame.turn @ matrix_of(quaternion_about(UP, np.pi / 2 * (node.size[2] < node.size[0])))
        return replace(node, rotation=Isometry(np.zeros(3), across).as_keys()["rotation"]), centered
    is_ball = isinstance(node, Rigid) and isinstance(node.shapes[0], Sphere)
    if (
        is_ball
        and 0.05 < landing.normal[1] < placement.LEVEL
        and abs(lane.frame.local(landing.point)[2]) < CENTERING * lane.width
    ):
        there = Isometry(centered.point + landing.normal * 1.01 * max(entry.half), np.eye(3))
        return node, landing if Surroundings(sim).way_out(pieces_of(node, there)) else centered
    return node, landing


def layout_of(editor: Editor, stamp: Stamp) -> Layout:
    """Return the layout that a stamp was last given."""
    return editor.layouts.get(stamp.name, stamp.layout)


def stamp_nodes(editor: Editor, stamp: Stamp, landing: Landing) -> list[Node]:
    """Return a stamp's bodies as they would stand on a landing."""
    return _stamped(editor.session, _stamping(editor, stamp, landing), layout_of(editor, stamp))


def _stamping(editor: Editor, stamp: Stamp, landing: Landing) -> Stamping:
    """Aim a stamp: on from a ramp's foot, or else across the picture, along the nearest of the world's axes."""
    lane = editor.picker.lanes.at(editor.session.sim, landing.point) if stamp.follows_ramps else None
    if lane and editor.snaps_to_faces():
        layout = layout_of(editor, stamp)
        start = max(lane.frame.local(landing.point)[0] - layout.spacing * (layout.count - 1) / 2, RUN_UP)
        return Stamping(stamp, Landing(lane.frame.point((start, 0, 0)), UP), lane.frame.turn, from_start=True)
    return Stamping(stamp, landing, _across_the_picture(editor))


def _across_the_picture(editor: Editor) -> Floats:
    """Return the quarter turns that take X to the world's axis which is nearest to the picture's right."""
    right = axes(editor.camera)[0]
    quarters = round(np.arctan2(-right[2], right[0]) / (np.pi / 2))
    return matrix_of(quaternion_about(UP, quarters * np.pi / 2)).round()


def site_for(editor: Editor, landing: Landing) -> Site:
    """Return the site of a machine that is dropped on a landing."""
    session = editor.session
    selected = editor.selected if isinstance(session.spec_of(editor.selected), Rigid) else None
    return Site(session.sim, landing, _across_the_picture(editor), selected, not editor.snap_flipped)


def add_machine(editor: Editor, machine: Machine, landing: Landing) -> None:
    """Put a machine down as a group, with its events."""
    site = site_for(editor, landing)
    nodes = machine.placed(site).nodes

    def make(session: Session) -> Assembly:
        return machine.placed(dataclasses.replace(site, sim=session.sim, selected=_if_there(session, site.selected)))

    add_copies(editor, f'Add "{machine.name}"', nodes, is_long(nodes), make, leads=True)


def _if_there(session: Session, name: str | None) -> str | None:
    return name if name and session.has(name) else None


def _stamped(session: Session, stamping: Stamping, layout: Layout) -> list[Node]:
    nodes = stamping.stamp.nodes(layout, stamping.from_start)
    return placement.place_together(session.sim, nodes, stamping.landing, stamping.turn)


def add_stamp(editor: Editor, stamp: Stamp, landing: Landing) -> None:
    """Put a stamp down as a group, and offer to change its layout."""
    _stamp(editor, f'Add "{stamp.name}"', _stamping(editor, stamp, landing), layout_of(editor, stamp))


def restamp(editor: Editor, layout: Layout) -> None:
    """Lay the stamp that was put down last out anew. The next of its kind gets that layout too."""
    if isinstance(stamping := editor.draft, Stamping):
        editor.layouts[stamping.stamp.name] = layout
        _stamp(editor, f'Lay out "{stamping.group}"', stamping, layout)


def _stamp(editor: Editor, label: str, stamping: Stamping, layout: Layout) -> None:
    def work(session: Session) -> tuple[str, list[str]]:
        group = stamping.group or free_name(stamping.stamp.name, groups.taken_groups(session))
        with session.changing(label):
            if old := groups.nodes_in(session.sim, [stamping.group]):
                session.remove(old)
            nodes = [replace(node, group=group) for node in _stamped(session, stamping, layout)]
            session.add(nodes := clipboard.with_free_names(nodes, session.taken_names()))
        return group, [node.name for node in nodes]

    def then(made: tuple[str, list[str]]) -> None:
        editor.select(made[1])
        stamping.group, stamping.names, stamping.opening = made[0], editor.selection, editor.session.opening
        editor.draft = stamping

    with editor.reporting():
        editor.edit_queue.submit(label, is_long(stamping.stamp.build(layout), rebuilds=False), work, then)


def mount_for(editor: Editor, node: Node, landing: Landing | None) -> wheels.Mount | None:
    """Return where a new node would be mounted as a wheel, if it is a disc that is dropped on a body's side."""
    if landing and landing.ray and not editor.snap_flipped and (disc := wheels.disc_of(node)):
        return wheels.mount_along(editor.session.sim, disc, landing.ray)
    return None


def add_wheel(editor: Editor, wheel: Rigid, mount: wheels.Mount, then: Callable[[str], None]) -> None:
    """Add a wheel on its mount, with its joint. `then` is given its name."""
    label = f'Add "{wheel.name}"'

    def work(session: Session) -> str:
        if not session.has(mount.chassis):
            raise SceneError(f'"{mount.chassis}" has gone, so the wheel was not added.')
        new = replace(wheel, name=session.free_name(wheel.name))
        with session.changing(label):
            wheels.attach(session, new, mount)
        return new.name

    if not editor.waits_for_kernels([WheelJoint(a="")], lambda: add_wheel(editor, wheel, mount, then)):
        with editor.reporting():
            editor.edit_queue.submit(label, is_long([wheel]), work, then)


def mount_wheel(editor: Editor, name: str, mount: wheels.Mount) -> None:
    """Mount a loose disc that has been dragged to a body's side, in that drag's step of undo."""
    label = f'Move "{name}"'

    def work(session: Session) -> None:
        if isinstance(wheel := session.sim.nodes.get(name), Rigid) and session.has(mount.chassis):
            with session.changing(label):
                wheels.attach(session, wheel, mount)

    if not editor.waits_for_kernels([WheelJoint(a="")], lambda: mount_wheel(editor, name, mount)):
        with editor.reporting():
            editor.edit_queue.submit(label, False, work)


def takes_wheels(editor: Editor) -> bool:
    """Return whether the selection is one rigid body that has no wheels, and is not one itself."""
    node = editor.session.sim.nodes.get(editor.selected)
    if len(editor.selection) != 1 or not isinstance(node, Rigid) or not node.enabled or wheels.disc_of(node):
        return False
    return not any(isinstance(joint, WheelJoint) for joint in JointGraph(editor.session.sim).joints_on(node.name))


def add_four_wheels(editor: Editor) -> None:
    """Make a cart of the selected body, with wheels to suit its length."""
    if not takes_wheels(editor) or editor.waits_for_kernels([WheelJoint(a="")], lambda: add_four_wheels(editor)):
        return
    name, tile = editor.selected, PALETTE_ENTRIES["wheel"]
    label = f'Add wheels to "{name}"'

    def work(session: Session) -> None:
        assert isinstance(tile.node, Rigid)
        length = np.ptp(bounds_of(pieces_of(session.spec_of(name), WORLD)), axis=0).max()
        wheel = replace(tile.node, **scale_shapes(tile.node, np.full(3, length / 6 / tile.half[0])))
        disc = wheels.disc_of(wheel)
        assert disc is not None
        with session.changing(label):
            for corner in range(4):
                chassis = wheels.Chassis(session.sim, JointGraph(session.sim), name)
                point = chassis.corners(disc)[corner]
                new = replace(wheel, name=session.free_name(wheel.name))
                wheels.attach(session, new, chassis.mount(disc, point, chassis.across(point)))

    with editor.reporting():
        editor.edit_queue.submit(label, False, work)
