"""Every change that the user can make to the open scene, apart from how it is shown. A refusal becomes a notice."""

from collections.abc import Callable, Sequence
from typing import Any, Final

import numpy as np
from msgspec.structs import replace

from app.window.analysis.series import center_of
from app.window.common.geometry import Ray, pose_from_spec, rounded
from app.window.common.nodes import key_at, mount_keys, owner_of
from app.window.controller import adding, cut_edits, pouring
from app.window.controller.editor import Editor
from app.window.document import clipboard, clips
from app.window.document.long_edits import is_long
from app.window.document.session import Session, describe_names, label_of_setting, preload_files
from app.window.document.transforms import are_nozzles
from app.window.tools import placement
from app.window.tools.groups import group_of
from app.window.tools.joint_tool import blank_joint
from app.window.tools.machines import Machine
from app.window.tools.picker import Landing
from app.window.tools.seats import seat_along
from app.window.tools.soft_tools import RopeTool
from app.window.tools.stamps import Stamp
from app.window.types import paths, presets
from app.window.types.editor_type import PaletteEntry
from app.window.types.table import editor_type_of
from physics.editing import with_key, with_nodes
from physics.errors import SceneError
from physics.geometry.arrays import Floats
from physics.model.bodies import RESERVED_NAMES, Rigid, Solid
from physics.model.joints import FixedJoint
from physics.model.liquid import Liquid, TapField
from physics.model.nodes import Node, ends_of
from physics.model.per_node import listing_of
from physics.model.scene import Scene
from physics.model.shapes import Shape
from render.camera import axes
from scenes.assets import meshes_of
from scenes.machines import Assembly

Tile = PaletteEntry | Stamp | Machine
MOST_WELDED_AT_ONCE: Final = 30  # Each weld goes through the whole machine so far.


def set_key(editor: Editor, name: str, keys: tuple[str, ...], value: object) -> None:
    """Set a key of one node or bone, or of "world"."""
    set_all(editor, [name], keys, value)


def set_all(editor: Editor, names: Sequence[str], keys: tuple[str, ...], value: object) -> None:
    """Set a key of nodes and bones, or of "world". A slow key first has its files read in the background."""
    session = editor.session
    nodes = session.sim.nodes
    slow = {name: key for name in names if name in nodes and (key := key_at(nodes[name], keys)) and key.slow}
    if not slow or value is None:
        _set_now(editor, session, names, keys, value)
        return
    if any(key.mesh_file for key in slow.values()) and isinstance(value, str) and value:
        value = str(editor.locate(value))
    specs = [session.sim.nodes[name] for name in slow]
    editor.jobs.add(
        f"Preparing {describe_names(slow)}",
        lambda: preload_files(*(with_key(spec, keys, value, spec.name) for spec in specs)),
        lambda _: _set_now(editor, session, names, keys, value),
    )


def _set_now(editor: Editor, session: Session, names: Sequence[str], keys: tuple[str, ...], value: object) -> None:
    def work(session: Session) -> bool:
        # One may have gone while its file was being read, or while its value was being typed.
        if present := [name for name in names if name in RESERVED_NAMES or session.has(name)]:
            session.set_each(keys, dict.fromkeys(present, value))
        return bool(present)

    def then(done: bool) -> None:
        editor.notices.withdraw(topic)
        if done and keys == ("name",):
            editor.lab.rename(names[0], str(value))
            editor.select(str(value) if name == names[0] else name for name in editor.selection)

    if names and session is editor.session:
        with editor.reporting(topic := ".".join((names[-1], *keys))):
            editor.edit_queue.submit(
                label_of_setting(keys, names), editor.edit_queue.is_long(names, keys[0]), work, then
            )


def apply_preset(editor: Editor, names: Sequence[str], table: presets.Presets, choice: str) -> None:
    """Give a preset's values to those of some nodes that it suits, as one step of undo."""
    label = f"{choice} for {describe_names(names)}"

    def work(session: Session) -> None:
        specs = {name: session.spec_of(name) for name in names if name == "world" or name in session.sim.nodes}
        values = {
            name: table.values_for(choice, spec)
            for name, spec in specs.items()
            if table in editor_type_of(spec).presets
        }
        if not values:
            raise SceneError(f"{choice} is for {table.suits}, which {describe_names(names)} is not.")
        with session.changing(label):
            _set_keys(session, values)
            _set_keys(session, {name: table.derived(session.sim, name, choice) for name in values})

    with editor.reporting("preset"):
        editor.edit_queue.submit(label, editor.edit_queue.is_long(names), work)


def add_shape(editor: Editor, name: str, kind: type[Shape]) -> None:
    """Add a shape to a solid, on top of those that it has and to their scale."""
    shapes = spec.shapes if isinstance(spec := editor.session.spec_of(name), Solid) else ()
    set_key(editor, name, ("shapes",), (*shapes, placement.next_shape(shapes, kind)))


def add_node(
    editor: Editor,
    node: Node,
    half: Floats | None = None,
    landing: Landing | None = None,
    then: Callable[[str], None] = lambda name: None,
) -> None:
    """Add a node under a free name, at a landing if one is given, and select it. `then` is given that name.

    A disc that lands on a body's side becomes a wheel of that body.
    """
    if editor.waits_for_kernels([node], lambda: add_node(editor, node, half, landing, then)):
        return

    def work(session: Session) -> str:
        new = node
        if half is not None and landing is not None:
            new = placement.place_on_landing(session.sim, node, half, landing, session.playhead.playing, snaps)
        session.add([new := replace(new, name=session.free_name(node.name))])
        return new.name

    def select(name: str) -> None:
        editor.selected = name
        then(name)

    snaps = editor.snaps_to_faces()
    if isinstance(node, Rigid) and (mount := adding.mount_for(editor, node, landing)):
        adding.add_wheel(editor, node, mount, select)
        return
    with editor.reporting():
        editor.edit_queue.submit(f'Add "{node.name}"', is_long([node]), work, select)


def add_from_palette(editor: Editor, entry: Tile, ray: Ray | None = None) -> None:
    """Add what a tile has along a ray or, without one, under the point that the camera looks at."""
    landing = adding.landing_for(editor, ray)
    if isinstance(entry, Stamp):
        adding.add_stamp(editor, entry, landing)
    elif isinstance(entry, Machine):
        adding.add_machine(editor, entry, landing)
    elif isinstance(entry.node, Liquid | TapField):
        pouring.add(editor, entry.node, landing)
    else:
        node, landing = adding.aimed(editor, entry, landing)
        add_node(editor, node, _half_of(entry, node), landing)


def preview_nodes(editor: Editor, entry: Tile, landing: Landing) -> tuple[list[Node], str]:
    """Return the nodes of a tile as they would rest on a landing, and some words about that."""
    if isinstance(entry, Stamp):
        return adding.stamp_nodes(editor, entry, landing), ""
    if isinstance(entry, Machine):
        nodes = list(entry.placed(adding.site_for(editor, landing)).nodes)
        others = {end for node in nodes for end in ends_of(node).values()} - {node.name for node in nodes}
        return nodes, "".join(f"On {name}" for name in others)
    if isinstance(entry.node, Liquid | TapField):
        return pouring.preview(editor.session.sim, entry.node, landing)
    if mount := adding.mount_for(editor, entry.node, landing):
        return [replace(entry.node, **mount.pose.as_keys())], f"A wheel of {mount.chassis}"
    node, landing = adding.aimed(editor, entry, landing)
    snaps = editor.snaps_to_faces()
    return [placement.place_on_landing(editor.session.sim, node, _half_of(entry, node), landing, False, snaps)], ""


def _half_of(entry: PaletteEntry, node: Node) -> Floats:
    """Return a tile's half extents along the world's axes, for its node as that has been turned."""
    return np.asarray(abs(pose_from_spec(node).since(pose_from_spec(entry.node)).turn) @ entry.half)


def copy_selection(editor: Editor) -> str | None:
    """Return the selection as the text of a scene file, or None if there is nothing to copy."""
    nodes = clipboard.copies_of(editor.session, editor.selection)
    return clipboard.text_of(nodes, clipboard.events_about(editor.session, nodes)) if nodes else None


def paste(editor: Editor, text: str, ray: Ray | None = None) -> None:
    """Add the nodes in the text of a scene file, on the surface along a ray or else beside what is there."""
    landing = editor.landing(ray) if ray else None

    selected = editor.selected

    def copies(session: Session) -> Assembly:
        own, liquids = clipboard.without_stand_ins(session, nodes)
        if are_nozzles(own):
            placed = [_remounted(session, node, ray, selected) for node in own]
        elif landing:
            placed = placement.place_together(session.sim, placement.about_origin(own), landing)
        else:
            placed = placement.cleared(session.sim, clipboard.place_beside(session, own))
        return Assembly([*liquids, *placed], events)

    with editor.reporting("paste"):
        nodes, events = clipboard.contents_of(text)
        # Its files may not have been read yet.
        long = is_long(nodes) or any(meshes_of(with_nodes(Scene(), nodes)))
        adding.add_copies(editor, "Paste", nodes, long, copies)


def _remounted(session: Session, nozzle: Any, ray: Ray | None, selected: str) -> Any:
    """Return a pasted nozzle on the body along a ray, or else on the selected one, or else on its own."""
    sim = session.sim
    if ray and (seat := seat_along(sim, ray)):
        keys = mount_keys(sim, seat.body, *editor_type_of(nozzle).seated(nozzle, seat.point, seat.normal))
        return replace(nozzle, on=seat.body, group="", **keys)
    bodies = (name for name in (selected, nozzle.on) if session.has(name) and isinstance(session.spec_of(name), Solid))
    if (body := next(bodies, None)) is None:
        raise SceneError(f'"{nozzle.name}" goes on a body: select one, and paste again.')
    return clipboard.place_beside(session, [replace(nozzle, on=body, group=group_of(sim, body))])[0]


def duplicate(editor: Editor) -> None:
    """Add copies of the selection beside it, with the events that are part of it."""

    def copies(session: Session) -> Assembly:
        nodes = clipboard.copies_of(session, list(filter(session.has, names)))
        placed = placement.cleared(session.sim, clipboard.place_beside(session, nodes))
        return Assembly(placed, clipboard.events_about(session, nodes))

    if names := editor.selection:
        adding.add_copies(editor, f"Duplicate {describe_names(names)}", (), editor.edit_queue.is_long(names), copies)


def click_to_join(editor: Editor, ray: Ray | None, again: bool = False) -> None:
    """Pass a click to the joint or rope tool, and add what the second click completes.

    With no ray, the first body is pinned to the world where it was clicked. `again` goes on to another joint.
    """
    if editor.joining is None:
        return
    session, joining = editor.session, editor.joining
    if editor.waits_for_kernels([blank_joint(joining.kind)], lambda: click_to_join(editor, ray, again)):
        return
    if isinstance(joining, RopeTool) and ray:
        with editor.reporting("joining"):
            if nodes := joining.string(session, editor.picker, ray, axes(editor.camera)[2]):
                session.add(nodes)
                editor.selected = nodes[0].name
                editor.start_rope() if again else editor.start_joining(None)
        return
    with editor.reporting("joining"):
        plan = joining.click(session.sim, editor.picker, ray, axes(editor.camera)[2])
        editor.notices.withdraw("joining")
        if plan is not None:
            joint = replace(plan.joint, name=session.free_name(plan.joint.name))
            with session.changing(f'Add "{joint.name}"'):
                if plan.pose is not None:
                    session.place({joint.a: plan.pose.as_keys()})
                session.add([*plan.axles, joint])
            editor.selected = joint.name
            editor.start_joining(joining.kind if again else None)


def weldable_bodies(editor: Editor) -> list[str]:
    """Return the selected rigid bodies if there are several, and otherwise none."""
    nodes = editor.session.sim.nodes
    bodies = [name for name in editor.selection if isinstance(nodes.get(name), Rigid)]
    return bodies if len(bodies) > 1 else []


def weld(editor: Editor) -> None:
    """Join the selected rigid bodies with fixed joints, each to the nearest of those selected before it."""
    if not (chosen := weldable_bodies(editor)) or editor.waits_for_kernels([FixedJoint(a="")], lambda: weld(editor)):
        return
    label = f"Weld {describe_names(chosen)}"

    def work(session: Session) -> str:
        bodies = list(filter(session.has, chosen))
        centers, welds = np.array([center_of(session.sim, name) for name in bodies]), []
        for index in range(1, len(bodies)):
            other = int(np.linalg.norm(centers[:index] - centers[index], axis=1).argmin())
            anchor = rounded((centers[index] + centers[other]) / 2)
            welds.append(FixedJoint(name="fixed joint", a=bodies[index], b=bodies[other], anchor=anchor))
        with session.changing(label):
            session.add(clipboard.with_free_names(welds, session.taken_names()))
        return f"Welded {len(bodies)} bodies together."

    with editor.reporting():
        long = len(chosen) > MOST_WELDED_AT_ONCE
        editor.edit_queue.submit(label, long, work, lambda news: editor.notices.post(news, "brief"))


def add_point(editor: Editor, after: int) -> None:
    """Add a point to the selected path, after the one with this index."""
    path: Any = editor.session.spec_of(editor.selected)
    if editor_type_of(path).point_handles:
        set_key(editor, path.name, ("points",), paths.with_point_after(path, after))
        editor.active_point = after + 1
        editor.drop_stale_references()


def remove_point(editor: Editor, index: int) -> None:
    """Remove a point from the selected path."""
    path: Any = editor.session.spec_of(editor.selected)
    if editor_type_of(path).point_handles:
        set_key(editor, path.name, ("points",), paths.without_point(path, index))
        if editor.session.spec_of(path.name) != path:
            # A neighbour takes over, so that a second Delete does not take the whole path.
            editor.active_point = max(index - 1, 0)


def move_clip(editor: Editor, clip: clips.EventClip, start: float) -> None:
    """Move a clip of events to a new time. The scene starts again, so that they play as they now are."""
    editor.end_drag()
    with editor.stepping():
        editor.session.playhead.start_from(clips.with_moved(editor.session.opening, clip, start), "Move an event")
        editor.select(())
        after = clips.clips_of(editor.session.opening.events)
        editor.active_clip = next(moved for moved in after if clip.indices[0] in moved.indices)


def remove_clip(editor: Editor, clip: clips.EventClip) -> None:
    """Remove a clip of events, and start the scene again."""
    editor.end_drag()
    with editor.stepping():
        editor.session.playhead.start_from(clips.without(editor.session.opening, clip.indices), "Remove an event")


def remove_selected(editor: Editor) -> None:
    """Remove the highlighted clip, a path's highlighted point, or else the nodes. A bone stands for its figure."""
    editor.end_drag()
    if editor.active_mark is not None:
        cut_edits.remove(editor, editor.active_mark)
    elif editor.active_clip is not None:
        remove_clip(editor, editor.active_clip)
    elif editor.active_point is not None:
        remove_point(editor, editor.active_point)
    elif editor.selection:
        _remove(editor, list(dict.fromkeys(owner_of(editor.session.sim, name) for name in editor.selection)))


def _remove(editor: Editor, names: Sequence[str]) -> None:
    def work(session: Session) -> list[str]:
        before, chosen = session.opening, set(names)
        session.remove(list(filter(session.has, names)), pouring.left_dry(session, names))
        lost, _ = listing_of(session.opening.joints).since(listing_of(before.joints))
        events = len(before.events) - len(session.opening.events)
        gone = {"joint": sum(joint.name not in chosen for joint in lost), "event": events}
        return [f"{count} {kind}{'s' * (count > 1)}" for kind, count in gone.items() if count]

    def then(also: list[str]) -> None:
        if also:
            editor.notices.post(f"Removed {describe_names(names)}, and with it {' and '.join(also)}.")

    with editor.reporting():
        editor.edit_queue.submit(f"Remove {describe_names(names)}", is_long(names, rebuilds=False), work, then)


def _set_keys(session: Session, values: dict[str, dict[str, Any]]) -> None:
    """Give each of several nodes its own values, one key at a time."""
    for key in dict.fromkeys(key for own in values.values() for key in own):
        session.set_each((key,), {name: own[key] for name, own in values.items() if key in own})
