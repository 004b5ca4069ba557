"""Ballast, through its public interface."""

import tempfile
from pathlib import Path
from typing import Any

import numpy as np
from scipy.spatial.transform import Rotation

import physics
import scenes
from benchmarks.engines.base import Engine, State
from benchmarks.setups import (
    DRAG_COEFFICIENT,
    TIMESTEP,
    Body,
    Box,
    Capsule,
    Cylinder,
    Joint,
    Mesh,
    Plane,
    Setup,
    Shape,
    Sphere,
)
from physics.model.settings import Settings


class Ballast(Engine):
    title = "Ballast"
    module = "physics"
    distribution = "ballast-sandbox"

    def __init__(self, setup: Setup, effort: int | None = None) -> None:
        settings = {
            "timestep": TIMESTEP,
            "substeps": Settings().substeps * (effort or 1),
            "freezing": False,
            "gravity": setup.gravity,
            "drag_model": setup.drag_model,
            "air_density": setup.air_density,
        }
        with tempfile.TemporaryDirectory() as folder:
            bodies = [_body(body, Path(folder)) | {"name": str(n)} for n, body in enumerate(setup.bodies)]
            joints, fields = [_joint(joint) for joint in setup.joints], []
            bodies += [{"type": "ragdoll", "position": place} for place in setup.ragdolls]
            if setup.ring is not None:
                bodies.append({"type": "path", "name": "ring", "points": setup.ring.points, "closed": True})
                joints.append({"type": "path", "a": str(setup.ring.rider), "b": "ring", "align": False})
            if setup.wind is not None:
                fields.append(
                    {"type": "wind", "size": [1000] * 3, "velocity": setup.wind, "density": setup.air_density}
                )
            if setup.water_density:
                bodies.append({"type": "water", "size": [20, 10, 20], "density": setup.water_density})
            scene = {"format": 1, "world": settings, "bodies": bodies, "joints": joints, "fields": fields}
            self._world = physics.World(scenes.from_dict(scene))
        self._moving = [
            handle for handle, body in zip(self._world.bodies, setup.bodies, strict=False) if not body.fixed
        ]
        self._moving += [bone for handle in self._world.bodies for bone in getattr(handle, "bones", ())]

    def step(self) -> None:
        self._world.step()

    def state(self) -> State:
        motions = [(*body.velocity, *body.angular_velocity) for body in self._moving]
        return State(np.hstack([self._world.poses(), motions]))


def _pose(thing: Body | Shape) -> dict[str, Any]:
    return {"position": thing.position, "rotation": Rotation.from_rotvec(thing.rotation).as_quat()}


def _body(body: Body, folder: Path) -> dict[str, Any]:
    shapes = [_shape(shape, body.fixed, folder) | _pose(shape) for shape in body.shapes]
    keys = {"shapes": shapes, "friction": body.friction, "restitution": body.restitution, **_pose(body)}
    if body.fixed:
        return {"type": "dummy", **keys}
    same_named = ("velocity", "angular_velocity", "density", "rolling_resistance", "drag", "angular_drag")
    keys["drag_coefficient"] = DRAG_COEFFICIENT  # The closed forms take it as constant.
    return {"type": "rigid", **keys, **{name: getattr(body, name) for name in same_named}}


def _joint(joint: Joint) -> dict[str, Any]:
    ends = {"a": str(joint.a), "b": None if joint.b is None else str(joint.b)}
    drive = () if joint.kind == "ball" else ("motor_speed", "motor_force", "spring_stiffness", "spring_damping")
    return {"type": joint.kind, **ends, **{name: getattr(joint, name) for name in ("anchor", "axis", *drive)}}


def _shape(shape: Shape, fixed: bool, folder: Path) -> dict[str, Any]:
    match shape:
        case Sphere(radius):
            return {"type": "sphere", "radius": radius}
        case Box(x, y, z):
            return {"type": "box", "size": [x, y, z]}
        case Capsule(radius, height):
            return {"type": "capsule", "radius": radius, "height": height}
        case Cylinder(radius, height):
            return {"type": "cylinder", "radius": radius, "height": height}
        case Plane():
            return {"type": "plane"}
        case Mesh(vertices, triangles):
            if not (path := folder / f"{id(shape)}.obj").exists():
                with path.open("w", encoding="ascii") as file:
                    np.savetxt(file, vertices, fmt="v %.17g %.17g %.17g")
                    np.savetxt(file, triangles + 1, fmt="f %d %d %d")
            return {"type": "mesh", "file": str(path), "collision": "triangles" if fixed else "parts"}
