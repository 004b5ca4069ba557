"""The liquid that lies in vessels, and the edits that take it along when they are moved."""

from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager
from typing import Any, Final

import numpy as np
from msgspec.structs import replace

from app.window.common.geometry import Isometry, pose_from_spec, rounded
from app.window.common.nodes import pose_of
from app.window.document.initial_scene import InitialScene, names_in
from app.window.document.joint_graph import JointGraph
from app.window.document.playhead import Playhead
from app.window.document.timeline import EditKind
from app.window.document.transforms import is_turn, moved
from physics.geometry.arrays import Flags, Floats
from physics.liquid.vessels import Vessel, enabled_liquids, vessel_of
from physics.model.bodies import Dummy, Solid
from physics.model.events import Event
from physics.model.liquid import Liquid, LiquidPose
from physics.model.scene import free_name
from physics.simulation import Simulation

LEAST_PARTED: Final = 8  # Fewer particles than this are not worth a liquid of their own.


def held_by(sim: Simulation, name: str, pose: Isometry | None = None) -> dict[str, Flags]:
    """Return the liquids that have particles in a solid, as it is or at a pose, and which of their particles."""
    if not (names := sim.ask(enabled_liquids)) or (vessel := sim.ask(vessel_of, name)) is None:
        return {}
    pose = pose or pose_of(sim, name)
    masks = {liquid: vessel.holds((sim.get(liquid, "particles") - pose.position) @ pose.turn) for liquid in names}
    return {liquid: mask for liquid, mask in masks.items() if mask.any()}


def liquids_in(sim: Simulation, names: Collection[str]) -> list[str]:
    """Return the liquids that lie mostly in any of some nodes."""
    if not sim.ask(enabled_liquids):
        return []
    vessels = [name for name in names if sim.ask(vessel_of, name)]
    return [liquid for name in vessels for liquid, mask in held_by(sim, name).items() if mask.mean() > 0.5]


def starts_in(start: InitialScene, liquid: str, vessel: Vessel, pose: Isometry) -> bool:
    """Return whether a liquid starts mostly within a vessel that has a pose."""
    if not start.has(liquid) or not isinstance(spec := start.node(liquid), Liquid) or not (spec.pose or spec.size):
        return False
    places = (
        spec.pose.rows()[:, :3] if spec.pose else (np.indices((5, 5, 5)).reshape(3, -1).T - 2) / 5 * np.array(spec.size)
    )
    own = Isometry(np.zeros(3), np.eye(3)).since(pose).after(pose_from_spec(spec))
    sample: Floats = places[:: len(places) // 200 + 1] @ own.turn.T + own.position
    return bool(len(sample) and vessel.holds(sample).mean() > 0.5)


def part_off(playhead: Playhead, name: str, mask: Flags, holder: str) -> str | None:
    """Return the name of a liquid that has just some of another's particles, or None if they are too few.

    The smaller part becomes a liquid of its own, which Reset forgets.
    """
    sim, keeps_name = playhead.sim, mask.mean() > 0.5
    whole, parted = sim.current_spec(name), mask != keeps_name
    assert isinstance(whole, Liquid)
    if whole.pose is None or parted.sum() < (1 if keeps_name else LEAST_PARTED):
        return name if keeps_name else None
    rows, spacing = whole.pose.rows().astype(float), whole.pose.spacing
    title = free_name(
        f"{name} spilt" if keeps_name else f"{name} in {holder}", {*names_in(playhead.opening), *sim.nodes}
    )
    other = replace(whole, name=title, group="", label="", pose=LiquidPose.of(spacing, rows[parted]))
    keys = {"pose": LiquidPose.of(spacing, rows[~parted]), "position": whole.position, "velocity": whole.velocity}
    edits = [*(Event(set=f"{name}.{key}", to=value) for key, value in keys.items()), Event(add=other)]
    playhead.act_all([(edit, "motion") for edit in edits])
    return name if keeps_name else title


class Carrier:
    """Moves the liquid in vessels along with them, now and at the start. A drag keeps what it first had."""

    def __init__(self) -> None:
        self._drag: object = None
        self._loads: dict[str, tuple[list[str], list[str]]] = {}  # By vessel: the liquids in it now, and at the start.

    @contextmanager
    def carrying(self, playhead: Playhead, start: Callable[[], InitialScene], names: Collection[str]) -> Iterator[None]:
        """Take along the liquid of the vessels that a `with` block moves: some nodes, and what is jointed to them."""
        sim = playhead.sim
        if not sim.ask(enabled_liquids):
            yield
            return
        if self._drag is None or self._drag is not playhead.history.drag:
            self._drag, self._loads = playhead.history.drag, {}
        joined, before = JointGraph(sim), start()
        bodies = dict.fromkeys(body for name in names for body in joined.machine_of(name))
        solids = (name for name in bodies if isinstance(sim.nodes.get(name), Solid))
        vessels = {name: vessel for name in solids if (vessel := sim.ask(vessel_of, name))}
        poses = {name: (pose_of(sim, name), pose_from_spec(before.node(name))) for name in vessels}
        yield
        taken = set(names)
        for name in sorted(vessels, key=lambda name: vessels[name].volume):
            was, started = poses[name]
            if name not in self._loads and not pose_of(sim, name).is_near(was):
                parts = (
                    part_off(playhead, liquid, mask, name)
                    for liquid, mask in held_by(sim, name, was).items()
                    if liquid not in taken and not _is_in_smaller(sim, liquid, mask, vessels[name])
                )
                liquids = [liquid for liquid, node in sim.nodes.items() if isinstance(node, Liquid)]
                self._loads[name] = (
                    list(filter(None, parts)),
                    [
                        liquid
                        for liquid in liquids
                        if before.has(name) and starts_in(before, liquid, vessels[name], started)
                    ],
                )
            now, first = ([each for each in own if each not in taken] for own in self._loads.get(name, ((), ())))
            taken.update(now, first)
            for liquid in filter(sim.nodes.__contains__, now):
                lasts = liquid in first and isinstance(sim.nodes[name], Dummy)
                _move(playhead, liquid, pose_of(sim, name).since(was), "kept" if lasts else "motion")
            if first:
                motion = pose_from_spec(start().node(name)).since(started)
                playhead.opening = start().with_specs({each: moved(start().node(each), motion) for each in first})


def _is_in_smaller(sim: Simulation, liquid: str, mask: Flags, vessel: Vessel) -> bool:
    """Return whether some particles are really in a smaller vessel, such as a cup that stands in a bucket."""
    places, frame = sim.get(liquid, "particles")[mask], sim.frame()
    size = float(np.ptp(vessel.hollows[0].corners, axis=(0, 1)).max())
    near = np.flatnonzero(np.linalg.norm(frame.centers - places.mean(axis=0), axis=1) < size).tolist()
    for name in (frame.nodes[slot].name for slot in near if slot in frame.nodes):
        if (other := sim.ask(vessel_of, name)) and other.volume < vessel.volume:
            pose = pose_of(sim, name)
            if other.holds((places - pose.position) @ pose.turn).mean() > 0.5:
                return True
    return False


def _move(playhead: Playhead, liquid: str, motion: Isometry, kind: EditKind) -> None:
    pose = motion.after(pose_of(playhead.sim, liquid))
    keys: dict[str, Any] = pose.as_keys() if is_turn(motion) else {"position": rounded(pose.position)}
    playhead.act_all([(Event(set=f"{liquid}.{key}", to=value), kind) for key, value in keys.items()])
