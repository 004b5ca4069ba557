"""Puts a disc on the side of a body, in line with its other wheels, and joints it there."""

import math
from collections.abc import Iterator
from dataclasses import dataclass
from typing import Any, Final

import numpy as np
from msgspec.structs import replace

from app.window.common.geometry import UP, WORLD, Isometry, Ray, pose_from_spec, rounded
from app.window.common.nodes import is_ground, pose_of
from app.window.document.joint_graph import JointGraph
from app.window.document.motors import EARTH
from app.window.document.session import Session
from app.window.tools.clearance import Surroundings, bounds_of, pieces_now, pieces_of
from app.window.types.joint_plans import WHEEL_GAP
from physics.geometry.arrays import Floats
from physics.geometry.rotations import matrix_of, turn_between
from physics.model.bodies import Rigid, Solid
from physics.model.joints import WheelJoint
from physics.simulation import Simulation

# These are in the wheel's radii. A drop that misses a body by less than NEAR_MISS counts as on it, and one on its top
# within EDGE of a side as on that side. Wheels within LINE_UP of being in line are put in line.
NEAR_MISS: Final = 0.6
EDGE: Final = 1.3
LINE_UP: Final = 1.25
# The suspension sinks by SAG under its share of the load, and may move by TRAVEL each way from there.
SAG: Final = 0.12
TRAVEL: Final = 0.3
DAMPING_RATIO: Final = 0.7


@dataclass(frozen=True, eq=False)
class Disc:
    """A round, flat body as a wheel, in its own frame."""

    center: Floats
    axis: Floats
    radius: float
    width: float


@dataclass(frozen=True, eq=False)
class Mount:
    """Where a wheel goes on a chassis."""

    chassis: str
    pose: Isometry  # The wheel's.
    hub: Floats
    axle: Floats
    up: Floats
    radius: float


def disc_of(node: object) -> Disc | None:
    """Return a rigid body as a disc, or None if it is not round and flat."""
    if not isinstance(node, Rigid) or node.immovable or not (pieces := pieces_of(node, WORLD)):
        return None
    axes = pose_from_spec(node.shapes[0]).turn.T
    bounds = bounds_of(pieces, axes)
    sizes, center = bounds[1] - bounds[0], bounds.mean(axis=0) @ axes
    thin, narrow, wide = np.argsort(sizes)
    radius = max(
        float(np.linalg.norm(np.cross(piece.points - center, axes[thin]), axis=1).max()) + piece.radius
        for piece in pieces
    )
    is_disc = sizes[thin] < 0.75 * sizes[wide] and sizes[narrow] > 1.8 * radius
    return Disc(center, axes[thin], radius, float(sizes[thin])) if is_disc else None


def mount_along(sim: Simulation, disc: Disc, ray: Ray, dragged: str | None = None) -> Mount | None:
    """Return where a disc that is dropped along a ray is mounted, or None if it is on or near no body's side.

    One that is `dragged` through the scene passes over many things, so for it only the side of a rigid body counts.
    """
    for place, (body, point, normal) in enumerate(_hits(sim, ray, 0 if dragged else NEAR_MISS * disc.radius, dragged)):
        node = sim.nodes.get(body)
        if (
            not isinstance(node, Solid)
            or is_ground(node)
            or not (isinstance(node, Rigid) or (place == 0 and not dragged))
        ):
            continue
        joined = JointGraph(sim)
        if disc_of(node) is None:
            chassis = Chassis(sim, joined, body)
            if abs(normal @ chassis.up) < 0.7:
                return chassis.mount(disc, point, normal)
            if isinstance(node, Rigid) and not dragged:
                return chassis.mount_from_top(disc, point)
        for joint in joined.joints_on(body):  # On a wheel, it goes opposite that one, where the camera cannot see.
            if isinstance(joint, WheelJoint) and joint.a == body and joint.b in sim.nodes and joint.b:
                return Chassis(sim, joined, joint.b).mount_opposite(disc, joint)
    return None


def _hits(sim: Simulation, ray: Ray, miss: float, ignored: str | None) -> Iterator[tuple[str, Floats, Floats]]:
    """Yield the body, point and normal that a ray meets, and then those of rays beside it, the nearest first."""
    across = np.linalg.svd(ray.direction[None])[2][1:]
    ring = np.array([(math.cos(turn), math.sin(turn)) for turn in np.arange(12) * math.tau / 12]) @ across
    for offset in [np.zeros(3), *(share * miss * way for share in (0.3, 0.65, 1) for way in ring if miss)]:
        hit = sim.raycast(ray.origin + offset, ray.direction, through_glass=True)
        while hit and hit.body == ignored:
            hit = sim.raycast(hit.point + 1e-3 * ray.direction, ray.direction, through_glass=True)
        if hit:
            yield hit.body, hit.point, hit.normal
        elif not offset.any():
            yield "", ray.origin, UP


class Chassis:
    """A body that takes wheels, as it lies now."""

    def __init__(self, sim: Simulation, joined: JointGraph, name: str) -> None:
        self._sim, self._name, self._pieces = sim, name, pieces_now(sim, [name])
        sides = pose_of(sim, name).turn.T
        upright = int(abs(sides @ UP).argmax())
        self.up: Floats = sides[upright] * np.sign(sides[upright] @ UP)
        self._sides = np.delete(sides, upright, axis=0)
        self._wheels = [joint for joint in joined.joints_on(name) if isinstance(joint, WheelJoint) and joint.b == name]

    def mount_from_top(self, disc: Disc, point: Floats) -> Mount | None:
        """Return the mount for a drop on its top or its underside, or None if that is far from both flanks."""
        across = self.across(point)
        low, high = bounds_of(self._pieces, np.array([across, self.up]))
        if high[0] - point @ across > EDGE * disc.radius:
            return None
        point = point + across * (high[0] - point @ across) + self.up * (low[1] - point @ self.up)
        return self.mount(disc, point, across)

    def mount_opposite(self, disc: Disc, joint: WheelJoint) -> Mount | None:
        """Return the mount across from one of its wheels, or None if that is taken."""
        hub = self._sim.get(joint.name, "anchor")
        across = -self.across(hub)
        mount = self.mount(disc, hub + across * (bounds_of(self._pieces, across[None])[1, 0] - hub @ across), across)
        return mount if np.linalg.norm(np.cross(mount.hub - hub, across)) < disc.radius / 2 else None

    def corners(self, disc: Disc) -> list[Floats]:
        """Return four points on its flanks, where a cart has its wheels."""
        across = self.across(self._pieces[0].points[0])
        axes = np.array([across, np.cross(self.up, across), self.up])
        low, high = bounds_of(self._pieces, axes)
        ends = low[1] + disc.radius / 2, high[1] - disc.radius / 2
        return [np.array([side, end, low[2]]) @ axes for side in (low[0], high[0]) for end in ends]

    def across(self, point: Floats) -> Floats:
        """Return the normal of the flank that a point is nearer to. Flanks have the wheels, or else are the longer."""
        bounds = bounds_of(self._pieces, self._sides)
        widths, offsets = bounds[1] - bounds[0], self._sides @ point - bounds.mean(axis=0)
        if self._wheels:
            side = abs(self._sides @ self._sim.get(self._wheels[0].name, "axis")).argmax()
        else:
            side = widths.argmin() if widths.min() < 0.9 * widths.max() else (widths / 2 - abs(offsets)).argmin()
        return np.asarray(self._sides[side] * math.copysign(1, offsets[side]))

    def mount(self, disc: Disc, point: Floats, normal: Floats) -> Mount:
        """Return the mount for a point on its side."""
        up = self.up - normal * (self.up @ normal)
        up /= np.linalg.norm(up)
        axes = np.array([normal, np.cross(up, normal), up])
        (low, high), (out, along, height) = bounds_of(self._pieces, axes), axes @ point
        middle, is_thin = (low + high) / 2, high[2] - low[2] < disc.radius
        along, height = min(max(along, low[1]), high[1]), middle[2] if is_thin else height
        others = [joint for joint in self._wheels if abs(self._sim.get(joint.name, "axis") @ normal) > 0.7]
        hubs = np.array([axes @ self._sim.get(joint.name, "anchor") for joint in others]).reshape(-1, 3)
        if others:
            sizes = np.array([(disc_of(self._sim.nodes.get(joint.a)) or disc).radius for joint in others])
            levels = hubs[:, 2] - sizes + disc.radius  # At which it stands on the same ground as each.
            if abs(level := levels[abs(levels - height).argmin()] - height) < LINE_UP * disc.radius:
                height += level
            beside = (hubs[:, 0] > middle[0]) & (abs(hubs[:, 2] - height) < sizes + disc.radius)
            along = _in_line(along, hubs[:, 1], beside, sizes + disc.radius, middle[1], LINE_UP * disc.radius)
        gap = min(WHEEL_GAP, 0.1 * disc.radius)
        hub = np.array([out + gap + disc.width / 2, along, height]) @ axes
        # Axles all point one way, so that motors of one speed pull together.
        lead = self._sim.get(others[0].name, "axis") if others else np.eye(3)[abs(normal).argmax()]
        axle = normal * np.sign(normal @ lead)
        turn = matrix_of(turn_between(disc.axis, axle * math.copysign(1, axle @ disc.axis)))
        return Mount(self._name, Isometry(hub - turn @ disc.center, turn), hub, axle, up, disc.radius)


def _in_line(along: float, others: Floats, beside: Any, rooms: Floats, middle: float, pull: float) -> float:
    """Return a place along a flank: across from a wheel or as far from the middle as one, and clear of the rest."""

    def is_free(place: float) -> bool:
        return bool((abs(others - place) >= rooms)[beside].all())

    for places in (others[~beside], 2 * middle - others):
        if free := [float(place) for place in places if abs(place - along) < pull and is_free(place)]:
            return min(free, key=lambda place: abs(place - along))
    clear = [along, *(others + 1.05 * rooms)[beside].tolist(), *(others - 1.05 * rooms)[beside].tolist()]
    return float(min(filter(is_free, clear), key=lambda place: abs(place - along)))


def attach(session: Session, wheel: Rigid, mount: Mount) -> None:
    """Put a wheel, new or loose, on its mount and joint it. If it would be in the ground, the machine is lifted."""
    sim, joined = session.sim, JointGraph(session.sim)
    machine, is_new = joined.machine_of(mount.chassis), wheel.name not in sim.nodes
    lift = Surroundings(sim, machine + [wheel.name] * (not is_new)).way_out(
        pieces_of(wheel, mount.pose), limit=4 * mount.radius
    )
    rise = UP * (lift if math.isfinite(lift) else 0.0)
    joints = [joint for body in machine for joint in joined.joints_on(body)]
    bodies = [sim.nodes[body] for body in machine]
    is_free = all(joint.b for joint in joints) and all(
        isinstance(body, Rigid) and not body.immovable for body in bodies
    )
    if is_free and rise.any():
        session.place({body: {"position": rounded(sim.get(body, "position") + rise)} for body in machine})
    keys = Isometry(mount.pose.position + rise, mount.pose.turn).as_keys()
    group = sim.nodes[mount.chassis].group
    if is_new:
        session.add([replace(wheel, group=group, **keys)])
    else:
        session.place({wheel.name: keys})
    wheels = {joint.a for joint in joints if isinstance(joint, WheelJoint)}
    load = sum(sim.get(body, "mass") for body in machine if body not in wheels) if is_free else 0.0
    joint = WheelJoint(
        name=session.free_name("wheel joint"),
        group=group,
        a=wheel.name,
        b=mount.chassis,
        anchor=rounded(mount.hub + rise),
        axis=rounded(mount.axle),
        suspension_axis=rounded(mount.up),
        **_suspension(load / 4, mount.radius, math.hypot(*sim.settings.gravity) or EARTH),
    )
    session.add([joint])


def _suspension(mass: float, radius: float, gravity: float) -> dict[str, Any]:
    """Return the keys of a spring that bears a mass with the wheel where it is mounted. No mass has a rigid one."""
    if not mass:
        return {}
    sag, travel = float(f"{SAG * radius:.2g}"), float(f"{TRAVEL * radius:.2g}")
    stiffness = mass * gravity / sag
    return {
        "spring_stiffness": float(f"{stiffness:.3g}"),
        "spring_damping": float(f"{2 * DAMPING_RATIO * math.sqrt(stiffness * mass):.3g}"),
        "spring_target": -sag,
        "limits": (-travel, travel),
    }
