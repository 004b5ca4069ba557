"""A ragdoll is written twice: as bodies and joints for other programs, and as itself for Ballast. One is read back."""

import math

from physics.geometry.mesh_formats import Json
from physics.model.checking import checked
from physics.model.ragdolls import BONE_MARK, Ragdoll
from physics.model.scene import Scene
from physics.ragdoll.figure_builder import figure_of
from physics.simulation import Simulation


def bones_of(body: Json) -> list[str]:
    """Return the full names of a kept ragdoll's bones; none for any other body."""
    if body.get("type") != "ragdoll":
        return []
    return [f"{body['name']}{BONE_MARK}{bone.body.name}" for bone in figure_of(checked(body, Ragdoll)).bones]


def resolve_ragdolls(found: Json, rest: Json) -> tuple[Json, Json]:
    """Drop the parts of each kept ragdoll; or drop the ragdoll, if another program has changed its bones."""
    bodies, parts, changed = {body["name"]: body for body in found["bodies"]}, set[str](), []
    for figure in rest.get("bodies", []):
        if figure.get("type") == "ragdoll" and figure.get("enabled", True):
            alone = Simulation(Scene(bodies=(checked(figure, Ragdoll),)))
            if all(_is_as_written(bodies.get(bone, {}), alone, bone) for bone in alone.bones_of(figure["name"])):
                parts |= alone.parts.keys()
            else:
                changed.append(figure)
    return (
        found | {key: [node for node in found[key] if node["name"] not in parts] for key in ("bodies", "joints")},
        rest | {"bodies": [body for body in rest.get("bodies", []) if body not in changed]},
    )


def _is_as_written(body: Json, alone: Simulation, bone: str) -> bool:
    """Return whether a bone has its place and mass still, to within what single precision keeps."""
    return (
        bool(body)
        and math.dist(body.get("position", (0, 0, 0)), alone.get(bone, "position")) < 1e-4
        and math.isclose(body.get("mass") or alone.get(bone, "mass"), alone.get(bone, "mass"), rel_tol=1e-5)
    )
