"""Adds liquid and taps where they are dropped, and fills vessels."""

import copy
import math
from collections.abc import Callable, Collection
from typing import Any, Final

import numpy as np
from msgspec.structs import replace

from app.window.common.geometry import UP, pose_from_spec, rounded
from app.window.common.nodes import mount_keys, pose_of
from app.window.controller.editor import Editor
from app.window.document import contents
from app.window.document.session import Session, describe_names
from app.window.document.transforms import moved
from app.window.tools import groups, placement
from app.window.tools.picker import Landing
from app.window.types.liquid import TAP
from app.window.types.presets import LIQUIDS
from physics.geometry.arrays import Floats
from physics.liquid.vessels import filling, vessel_of
from physics.model.bodies import Rigid
from physics.model.events import Event
from physics.model.keys import ZERO
from physics.model.liquid import Liquid, TapField
from physics.model.nodes import Node
from physics.model.scene import free_name
from physics.simulation import Simulation

# A tap hangs this many of its radii over a surface, or over a vessel's rim, which is at least so many wide.
TAP_HEIGHT: Final = 16.0
OVER_RIM: Final = 6.0
RIM_WIDTH: Final = 7.0
ROOMY: Final = 2.5  # A vessel whose mouth is so many blocks wide takes a block as it is.


def fillable(editor: Editor) -> list[str]:
    """Return the selected bodies that have a hollow."""
    sim = editor.session.sim
    return [name for name in editor.selection if name in sim.nodes and sim.ask(vessel_of, name)]


def fill_selected(editor: Editor, choice: str) -> None:
    """Fill each selected vessel with one of the liquid presets, in place of what it holds."""
    liquid = replace(Liquid(name=choice.lower()), **LIQUIDS.values_for(choice, Liquid()))
    if names := fillable(editor):
        _fill(editor, names, liquid, None)


def _fill(editor: Editor, names: list[str], liquid: Liquid, volume: float | None) -> None:
    label = f"Fill {describe_names(names)}"

    def work(session: Session) -> None:
        with session.changing(label):
            for name in filter(session.has, names):
                _empty(session, name)
                _pour_into(session, name, liquid, volume or math.inf)

    if not editor.waits_for_kernels([liquid], lambda: _fill(editor, names, liquid, volume)):
        with editor.reporting("fill"):
            editor.edit_queue.submit(label, len(names) > 3, work)


def _empty(session: Session, name: str) -> None:
    """Remove the liquid that is in a vessel now, and that which starts in it. A tap keeps its liquid."""
    sim, vessel = session.sim, session.sim.ask(vessel_of, name)
    fed = {node.liquid for node in sim.listing.of_type(TapField)}
    if vessel and session.start.has(name):
        start, pose = session.start, pose_from_spec(session.start.node(name))
        session.remove(
            [each for each in sim.nodes if each not in fed and contents.starts_in(start, each, vessel, pose)]
        )
    for liquid, mask in contents.held_by(sim, name).items():
        part = contents.part_off(session.playhead, liquid, mask, name)
        if part and (part in fed or session.start.has(part)):
            pose_now = getattr(sim.current_spec(part), "pose", None)
            session.act(Event(set=f"{part}.pose", to=pose_now and replace(pose_now, particles="")))
        elif part:
            session.remove([part])


def _pour_into(session: Session, name: str, liquid: Liquid, most: float) -> None:
    """Add the liquid that fills a vessel as it is now. At the start, it is in the vessel as that starts."""
    sim = session.sim
    liquid = replace(liquid, name=session.free_name(f"{liquid.name} in {name}"))
    liquid = copy.deepcopy(sim).ask(filling, name, liquid, most)
    liquid = replace(liquid, group=groups.group_of(sim, name), velocity=rounded(sim.get(name, "velocity")))
    if not session.start.has(name):
        session.act(Event(add=liquid))
        return
    first = session.start.node(name)
    starting = moved(liquid, pose_from_spec(first).since(pose_of(sim, name)))
    opening = session.start.with_added([replace(starting, velocity=getattr(first, "velocity", ZERO))])
    # At an earlier time the vessel was elsewhere, so the liquid cannot be added there.
    session.act(Event(add=liquid), "kept" if pose_of(sim, name).is_near(pose_from_spec(first)) else "tie")
    session.playhead.opening = opening


def _mouth_of(sim: Simulation, landing: Landing) -> tuple[Floats, float] | None:
    """Return the middle and the width of the mouth of a vessel that a landing is on, if that faces up."""
    vessel = sim.ask(vessel_of, landing.body) if landing.body else None
    if vessel is None or vessel.opening is None or (pose := pose_of(sim, landing.body)).turn[1] @ vessel.opening < 0.5:
        return None
    rim = vessel.mouth @ pose.turn.T + pose.position
    return (rim.min(axis=0) + rim.max(axis=0)) / 2, float(np.ptp(vessel.mouth @ _across(vessel.opening), axis=0).min())


def _across(way: Floats) -> Floats:
    return np.asarray(np.linalg.svd(way[None])[2][1:].T)


def _over(landing: Landing, middle: Floats, width: float, margin: float) -> Floats:
    """Return the point of a mouth that is nearest to straight over a landing, and a margin from the rim."""
    offset = (landing.point - middle) * (1, 0, 1)
    return np.asarray(middle + offset * min(max(width / 2 - margin, 0) / max(math.hypot(*offset), 1e-9), 1))


def _block_at(sim: Simulation, block: Liquid, landing: Landing, falling: bool) -> Node | None:
    """Return a block of liquid on a landing, or None if that is on a vessel too narrow for it."""
    half = np.array(block.size) / 2
    if mouth := _mouth_of(sim, landing):
        if mouth[1] < ROOMY * 2 * half.max():
            return None
        landing = Landing(_over(landing, *mouth, 2 * half.max()), UP)
    lifted = Landing(landing.point + UP * falling * placement.DROP_HEIGHT * half[1], landing.normal, landing.water)
    return placement.place_on_landing(sim, block, half, lifted, falling)


def _tap_at(sim: Simulation, tap: TapField, landing: Landing) -> TapField:
    """Return a tap over a landing or a vessel's mouth, or else on the side of the rigid body that it is dropped on."""
    if mouth := _mouth_of(sim, landing):
        radius = float(f"{min(tap.radius, mouth[1] / RIM_WIDTH):.2g}")
        point = _over(landing, *mouth, 6 * radius) + UP * OVER_RIM * radius
        speed = float(f"{tap.speed * math.sqrt(radius / tap.radius):.2g}")
        return replace(tap, radius=radius, speed=speed, position=rounded(point.round(4)))
    if landing.body and abs(landing.normal[1]) < 0.5 and isinstance(sim.spec_of(landing.body), Rigid):
        keys = mount_keys(sim, landing.body, *TAP.seated(tap, landing.point, landing.normal))
        return replace(tap, on=landing.body, group=groups.group_of(sim, landing.body), **keys)
    point = landing.point + tap.radius * (UP * TAP_HEIGHT + 2 * landing.normal * (1, 0, 1))
    return replace(tap, position=rounded(point.round(4)))


def preview(sim: Simulation, node: Liquid | TapField, landing: Landing) -> tuple[list[Node], str]:
    """Return what dropping a block or a tap would add, and some words about that."""
    into = f"Into {landing.body}" * bool(_mouth_of(sim, landing))
    if isinstance(node, TapField):
        tap = _tap_at(sim, node, landing)
        return [tap], f"On {tap.on}" if tap.on else into
    block = _block_at(sim, node, landing, False)
    return [block] if block else [], into


def add(editor: Editor, node: Liquid | TapField, landing: Landing) -> None:
    """Add a block of liquid, or a tap with an empty liquid of its own."""
    sim = editor.session.sim
    if isinstance(node, TapField):
        tap = _tap_at(sim, node, landing)
        point = rounded(pose_of(sim, tap.on).point(tap.position))
        _add(editor, lambda names: _with_liquid(tap, Liquid(size=None, position=point), names))
    elif block := _block_at(sim, node, landing, editor.session.playhead.playing):
        _add(editor, lambda names: [replace(block, name=free_name(block.name, names))])
    elif landing.body and node.size:
        _fill(editor, [landing.body], node, math.prod(node.size))


def left_dry(session: Session, gone: Collection[str]) -> list[str]:
    """Return the liquids that have nothing, now or at the start, and that only some taps which are to go feed."""
    sim = session.sim
    taps = sim.listing.of_type(TapField)
    kept = {*gone, *(tap.liquid for tap in taps if tap.name not in gone)}
    liquids: list[Any] = [
        session.start.node(name) for name in dict.fromkeys(tap.liquid for tap in taps) if name not in kept
    ]
    return [each.name for each in liquids if not (each.size or each.pose or sim.get(each.name, "volume"))]


def _with_liquid(tap: TapField, liquid: Liquid, taken: set[str]) -> list[Node]:
    name = free_name(tap.liquid, taken)
    return [replace(liquid, name=name), replace(tap, name=free_name(tap.name, taken), liquid=name)]


def _add(editor: Editor, make: Callable[[set[str]], list[Node]]) -> None:
    """Add the nodes that `make` gives for the names that are taken, and select the last."""
    label = f'Add "{make(set())[-1].name}"'

    def work(session: Session) -> list[str]:
        with session.changing(label):
            session.add(nodes := make(session.taken_names()))
        return [nodes[-1].name]

    if not editor.waits_for_kernels([Liquid()], lambda: _add(editor, make)):
        with editor.reporting():
            editor.edit_queue.submit(label, False, work, editor.select)
