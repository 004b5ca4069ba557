"""The palette's machines, and how each is put into a scene."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Final

import numpy as np
from msgspec.structs import replace

from app.window.common.geometry import UP, Isometry
from app.window.common.nodes import mount_keys
from app.window.document.motors import carried_mass, lifting_force
from app.window.document.transforms import moved
from app.window.tools import placement
from app.window.tools.clearance import Surroundings, pieces_of
from app.window.tools.groups import group_of
from app.window.tools.picker import Landing
from app.window.tools.seats import Seat, seat_along, seat_towards
from app.window.types import machine_icons as icons
from app.window.types.icons import Icon
from app.window.types.table import editor_type_of
from app.window.types.thrusters import THRUSTER
from physics.geometry.arrays import Floats
from physics.geometry.rotations import matrix_of, quaternion_of
from physics.model.water import Water
from physics.simulation import Simulation
from scenes.machines import Assembly, gadgets, vehicles

BALLOON_SHARE: Final = 0.4  # Of the weight that it is tied to, so that the third one lifts it.
BOAT_REACH: Final = 1.2  # From its middle to its bow (m).


@dataclass(frozen=True, eq=False)
class Site:
    """Where a machine is dropped."""

    sim: Simulation
    landing: Landing
    turn: Floats  # From its own axes to the world's.
    selected: str | None = None  # A rigid body, for a tile that is clicked and not dragged.
    snaps: bool = True

    def seat(self, way: Floats) -> Seat | None:
        """Return the point of a body that it is dropped on or, for a click, that side of the selected body."""
        if self.landing.ray:
            return seat_along(self.sim, self.landing.ray, self.snaps)
        return seat_towards(self.sim, self.selected, way) if self.selected else None


@dataclass(frozen=True)
class Machine:
    """A tile that adds nodes and events as a group."""

    name: str
    build: Callable[[], Assembly]
    help: str
    icon: Icon
    fit: Callable[[Site], Assembly | None] = lambda site: None  # It as it is in place, if it does not just stand there.

    def placed(self, site: Site) -> Assembly:
        """Return its nodes in the world, and its events."""
        if fitted := self.fit(site):
            return fitted
        nodes, events = _grouped(self.build(), self.name)
        return Assembly(placement.place_together(site.sim, nodes, site.landing, site.turn), events)


def _grouped(assembly: Assembly, group: str, motion: Isometry | None = None) -> Assembly:
    nodes = [replace(moved(node, motion) if motion else node, group=group) for node in assembly.nodes]
    return Assembly(nodes, assembly.events)


def _mounted_thruster(site: Site) -> Assembly | None:
    if (seat := site.seat(-UP)) is None:
        return None
    keys = mount_keys(site.sim, seat.body, seat.point, -seat.normal)
    thruster = gadgets.thruster(seat.body, force=lifting_force(site.sim, seat.body), **keys)
    return _grouped(thruster, group_of(site.sim, seat.body))


def _tied_balloon(site: Site) -> Assembly | None:
    """Tie a balloon to a body. One that would start inside another leans away on its string."""
    if (seat := site.seat(UP)) is None:
        return None
    balloon = gadgets.balloon(seat.body, BALLOON_SHARE * (carried_mass(site.sim, seat.body) or 100.0))
    around = Surroundings(site.sim)
    leans = [(0.0, 0.0), *((tilt, turn) for tilt in (40.0, 70.0) for turn in range(0, 360, 60))]
    poses = [Isometry(seat.point, matrix_of(quaternion_of((tilt, turn, 0.0)))) for tilt, turn in leans]
    free = (pose for pose in poses if not around.way_out(pieces_of(moved(balloon.nodes[0], pose))))
    return _grouped(balloon, "balloon", next(free, poses[0]))


def _floating_boat(site: Site) -> Assembly | None:
    """Float a boat where it is dropped or, for a click, on the largest water. A scene with none gets a lake."""
    sim, landing = site.sim, site.landing
    waters = [node for node in sim.listing.of_type(Water) if node.enabled]
    if not waters:
        lake = placement.place_together(sim, [vehicles.lake()], placement.firm_landing(sim, landing, True), site.turn)
        assert isinstance(lake[0], Water)
        nodes, events = _grouped(vehicles.boat(), "boat", Isometry(np.array(lake[0].position), site.turn))
        return Assembly([*nodes, *lake], events)
    if landing.water is None and landing.ray:
        return None
    water = landing.water or max(waters, key=lambda water: water.size[0] * water.size[2])
    level = editor_type_of(water).liquid_level
    assert level is not None
    point = placement.within(water, landing.point * (1, 0, 1) + UP * level(sim, water), BOAT_REACH)
    nodes, events = _grouped(vehicles.boat(), "boat", Isometry(point, site.turn))
    return Assembly(placement.cleared(sim, nodes), events)


MACHINES: Final = {
    machine.name: machine
    for machine in (
        Machine("car", vehicles.car, "W and S drive it, and A and D steer.", icons.CAR),
        Machine(
            "boat",
            vehicles.boat,
            "A motor boat, for W, A, S and D. If the scene has no water, it brings a lake.",
            icons.BOAT,
            _floating_boat,
        ),
        Machine("rocket", vehicles.rocket, "W fires its engine, and A and D tilt it.", icons.ROCKET),
        Machine(
            "thruster",
            gadgets.pod,
            "Drop it on a body, and T pushes that from there.",
            THRUSTER.icon_of(gadgets.pod().nodes[1]),
            _mounted_thruster,
        ),
        Machine("bomb", gadgets.bomb, "E sets it off. So can a gate or a time, in Events.", icons.BOMB),
        Machine(
            "balloon",
            gadgets.balloon,
            "Drop it on a body to tie it there. Three lift it.",
            icons.BALLOON,
            _tied_balloon,
        ),
        Machine("spring", gadgets.spring, "Things bounce on it, and Q throws them.", icons.SPRING),
        Machine(
            "conveyor", gadgets.conveyor, "Rollers with belts and a motor, which carry things along.", icons.CONVEYOR
        ),
        Machine("spawner", gadgets.spawner, "It lets out a ball each second.", icons.SPAWNER),
    )
}
