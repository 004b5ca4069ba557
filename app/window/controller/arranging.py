"""Arranges the selection: drop to the surface, align, mirror and array. Each is one step of undo."""

from collections.abc import Callable, Sequence
from typing import Final, Literal

import numpy as np
from msgspec.structs import replace

from app.window.common.geometry import UP, Isometry, rounded
from app.window.common.nodes import bodies_of, is_ground, pose_of
from app.window.controller.editor import Editor
from app.window.document import clipboard
from app.window.document.joint_graph import JointGraph
from app.window.document.long_edits import is_long
from app.window.document.session import Session, describe_names
from app.window.document.strays import Strays
from app.window.document.transforms import are_nozzles, carrier_of, moved_all
from app.window.tools import groups, placement
from app.window.tools.arrays import MOST_NODES, ArrayPlan
from app.window.tools.clearance import Piece, Surroundings, bounds_of, pieces_now
from app.window.tools.drags import placeable
from app.window.tools.mirroring import mirror_across, mirrored, mirrored_events
from app.window.types.table import editor_type_of
from physics.errors import SceneError
from physics.geometry.arrays import Floats
from physics.model.bodies import Path, Solid
from physics.model.events import Event
from physics.model.keys import Vector
from physics.model.nodes import Joint, Node
from physics.model.scene import free_name
from physics.simulation import Simulation

Side = Literal["low", "middle", "high", "even"]
# More things than this are dropped as one: each has to be felt against those that went before it.
MOST_DROPPED_APART: Final = 300
_SHARES: Final = {"low": 0.0, "middle": 0.5, "high": 1.0}


def movable(editor: Editor) -> list[str]:
    """Return the selected nodes that have a place and an end."""
    session = editor.session
    return [name for name in placeable(session, editor.selection, nozzles=True) if not is_ground(session.spec_of(name))]


def drop_to_surface(editor: Editor) -> None:
    """Lower each selected body, machine or group onto what is under it, or raise it out of what it is in."""

    def work(session: Session, names: list[str]) -> str:
        sim, joined = session.sim, JointGraph(session.sim)
        units = _units(sim, joined, names, by_group=True)
        units = [names] if len(units) > MOST_DROPPED_APART else units
        units.sort(key=lambda unit: bounds_of(_room_of(sim, joined, unit))[0, 1])
        rises = []
        for index, unit in enumerate(units):  # Those that are still to come down are not in its way.
            around = Surroundings(sim, _with_followers(joined, [name for later in units[index:] for name in later]))
            rises.append(around.height_to_rest(_room_of(sim, joined, unit)))
            _shift(session, joined, [(unit, UP * (rises[-1] or 0.0))])
        return "There is nothing under it to drop onto." * all(rise is None for rise in rises)

    _arrange(editor, "Drop", work)


def align(editor: Editor, axis: int, side: Side) -> None:
    """Line the selected things up along an axis with the one selected last, or space their middles evenly."""

    def work(session: Session, names: list[str]) -> str:
        sim, joined = session.sim, JointGraph(session.sim)
        units = _units(sim, joined, names, by_group=True)
        units = units if len(units) > 1 else _units(sim, joined, names, by_group=False)
        if len(units) < (least := 2 + (side == "even")):
            raise SceneError(f"Select {least} or more things that are not jointed to each other.")
        ends = np.array([bounds_of(_room_of(sim, joined, unit))[:, axis] for unit in units])
        places = ends[:, 0] + _SHARES.get(side, 0.5) * (ends[:, 1] - ends[:, 0])
        goals = np.full(len(units), next(place for place, unit in zip(places, units, strict=True) if names[-1] in unit))
        if side == "even":
            goals[places.argsort(kind="stable")] = np.linspace(places.min(), places.max(), len(units))
        _shift(session, joined, list(zip(units, np.outer(goals - places, np.eye(3)[axis]), strict=True)))
        return ""

    _arrange(editor, "Align", work)


def mirror(editor: Editor, axis: int) -> None:
    """Add the selection's mirror image: across the middle of the body that holds it, or else beside it."""
    made: list[str] = []

    def work(session: Session, names: list[str]) -> str:
        sim, joined = session.sim, JointGraph(session.sim)
        names, normal = _with_followers(joined, names), np.eye(3)[axis]
        nodes, bounds = clipboard.copies_of(session, names, held=True), bounds_of(_room_of(sim, joined, names))
        if holder := _holder_of(sim, nodes):
            sides = pose_of(sim, holder).turn.T
            normal = sides[abs(sides @ normal).argmax()]
            middle = bounds_of(pieces_now(sim, [holder]), normal[None]).mean()
            own = bounds_of(_room_of(sim, joined, names), normal[None])
            if abs(own.mean() - middle) < 0.1 * np.ptp(own):
                raise SceneError(
                    f'It is in the middle of "{holder}" along {"XYZ"[axis]}, so it is its own mirror image.'
                )
            plane = mirror_across(middle * normal, normal)
            images = moved_all(sim, nodes, plane) if are_nozzles(nodes) else mirrored(nodes, plane)
            images = [replace(node, group=groups.group_of(sim, holder)) for node in images]
        else:
            nodes, plane = clipboard.copies_of(session, names), mirror_across(bounds[1], normal)
            images = groups.regrouped(placement.cleared(sim, mirrored(nodes, plane)), groups.taken_groups(session))
        made[:] = _add(session, [images], mirrored_events(clipboard.events_about(session, nodes), nodes, plane))
        return ""

    _arrange(editor, "Mirror", work, made)


def start_array(editor: Editor) -> None:
    """Begin to set up an array of the selection, which is previewed until it is made or called off."""
    sim, names = editor.session.sim, movable(editor)
    paths = [name for name in names if isinstance(sim.nodes[name], Path)]
    if not (names := [name for name in names if name not in paths] or names):
        return
    if len(names) > MOST_NODES:
        editor.notices.post(f"An array adds at most {MOST_NODES:,} things; select fewer.", "error", "arrange")
        return
    editor.pause()
    joined = JointGraph(sim)
    plan = ArrayPlan(editor.selection, _with_followers(joined, names), bounds_of(_room_of(sim, joined, names)))
    plan.paths = [name for name, node in sim.nodes.items() if isinstance(node, Path) and name not in names]
    plan.path = next((name for name in (*paths, *reversed(plan.paths)) if name in plan.paths), None)
    plan.nodes, plan.opening = clipboard.copies_of(editor.session, plan.sources, held=True), editor.session.opening
    if holder := _holder_of(sim, plan.nodes):
        plan.hub = Isometry(bounds_of(pieces_now(sim, [holder])).mean(axis=0), pose_of(sim, holder).turn)
    plan.aim("path" if plan.path in paths else "line", 0)
    editor.draft = plan


def make_array(editor: Editor) -> None:
    """Add the copies of the array that is being set up. Those of what is in no group make one between them."""
    if not isinstance(plan := editor.draft, ArrayPlan):
        return
    editor.draft, made, copies = None, list[str](), list(plan.copies(editor.session.sim))

    def work(session: Session, _: list[str]) -> str:
        taken = groups.taken_groups(session)
        taken.add(shared := free_name(f"{plan.sources[0]} array", taken))
        grouped = (
            copies
            if are_nozzles(plan.nodes)
            else [
                [replace(node, group=node.group or shared) for node in groups.regrouped(copy, taken)] for copy in copies
            ]
        )
        made[:] = _add(session, grouped, clipboard.events_about(session, plan.nodes))
        return ""

    _arrange(editor, "Array", work, made, is_long([node for copy in copies for node in copy]))


def _arrange(
    editor: Editor, verb: str, work: Callable[[Session, list[str]], str], made: Sequence[str] = (), long: bool = False
) -> None:
    """Run some work on the selection as one step of undo, select what it has `made`, and tell its news."""
    if not (names := movable(editor)):
        return
    label = f"{verb} {describe_names(names)}"

    def step(session: Session) -> str:
        with session.changing(label):
            return work(session, present) if (present := list(filter(session.has, names))) else ""

    def then(news: str) -> None:
        editor.select(made or editor.selection)
        if news:
            editor.notices.post(news, topic="arrange")

    editor.end_drag()
    with editor.reporting("arrange"):
        editor.edit_queue.submit(label, long or editor.edit_queue.is_long(names), step, then)


def _add(session: Session, copies: Sequence[Sequence[Node]], events: Sequence[Event]) -> list[str]:
    """Add sets of nodes, each with its own joints and some events, and return the names of all but the joints."""
    taken = session.taken_names()
    named = [clipboard.with_free_names_and_events(copy, events, taken) for copy in copies]
    nodes = [node for copy, _ in named for node in copy]
    session.add(nodes, [event for _, own in named for event in own])
    return [node.name for node in nodes if not isinstance(node, Joint)]


def _holder_of(sim: Simulation, nodes: Sequence[Node]) -> str | None:
    """Return a solid outside some nodes that one of their joints is held to, or that they are mounted on."""
    if are_nozzles(nodes):
        return carrier_of(nodes[0])
    own = {node.name for node in nodes}
    others = (body for node in nodes for body in bodies_of(sim, node) if body not in own)
    return next((body for body in others if isinstance(sim.nodes[body], Solid) and pieces_now(sim, [body])), None)


def _with_followers(joined: JointGraph, names: Sequence[str]) -> list[str]:
    return list(dict.fromkeys([*names, *(other for name in names for other in joined.hanging_from(name))]))


def _room_of(sim: Simulation, joined: JointGraph, names: Sequence[str]) -> list[Piece]:
    """Return the room that some nodes take with what hangs from them. If that is none, it is that of their extents."""
    if pieces := pieces_now(sim, _with_followers(joined, names)):
        return pieces
    for node, pose in ((sim.nodes[name], pose_of(sim, name)) for name in names):
        half = np.divide(size, 2) if (size := getattr(node, "size", None)) else editor_type_of(node).half_extents(node)
        points = getattr(node, "points", None) or np.vstack([np.diag(half), -np.diag(half)])
        pieces.append(Piece(np.array(points, float), np.eye(3)).at(pose))
    return pieces


def _units(sim: Simulation, joined: JointGraph, names: Sequence[str], by_group: bool) -> list[list[str]]:
    """Split some nodes into those that move together: those of one machine and, if `by_group`, of one whole group."""
    whole = set(groups.whole_groups(sim, names)) if by_group else set()
    units: dict[tuple[str, str], list[str]] = {}
    machines: dict[str, str] = {}
    for name in names:
        if name not in machines:
            machines |= dict.fromkeys(joined.machine_of(name), name)
        group = groups.group_of(sim, name)
        units.setdefault((group, "") if group in whole else ("", machines[name]), []).append(name)
    return list(units.values())


def _shift(session: Session, joined: JointGraph, moves: Sequence[tuple[list[str], Floats]]) -> None:
    sim, poses, starts = session.sim, dict[str, dict[str, Vector]](), dict[str, Node]()
    for names, offset in moves:
        if abs(offset).max() > 1e-6:
            poses |= {name: {"position": rounded(pose_of(sim, name).position + offset)} for name in names}
            starts |= Strays(sim, session.start, joined, names).after(Isometry(offset, np.eye(3)))
    if poses:
        session.place(poses, starts=starts)
