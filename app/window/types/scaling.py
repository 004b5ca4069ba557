"""What stretching a node along its own axes does to its keys."""

from typing import Any

import numpy as np
from msgspec.structs import replace

from app.window.common.values import plain
from physics.geometry.arrays import Floats
from physics.geometry.rotations import matrix_of, quaternion_of
from physics.model.bodies import Solid
from physics.model.ragdolls import Ragdoll
from physics.model.shapes import Box, Capsule, Cylinder, Hull, Mesh, Shape, Sphere


def scaled(node: Any, factors: Floats) -> dict[str, Any]:
    """The keys that change. What is round stays round, and a piece of a broken body stays as it is."""
    if isinstance(node, Solid):
        if getattr(node, "piece", None) or not node.shapes:
            return {}
        keys: dict[str, Any] = {"shapes": tuple(_shape(shape, factors) for shape in node.shapes)}
        if node.visual is not None:
            keys["visual"] = _shape(Mesh(file=node.visual) if isinstance(node.visual, str) else node.visual, factors)
        return keys
    if isinstance(node, Ragdoll):
        return {"height": _times(node.height, _strongest(factors))}
    if size := getattr(node, "size", None):
        return {"size": _times(size, factors if len(size) == 3 else factors[::2])}
    if hasattr(node, "points"):
        return {"points": _times(node.points, factors)}
    return {"radius": _times(node.radius, _strongest(factors))} if hasattr(node, "radius") else {}


def _shape(shape: Shape, factors: Floats) -> Shape:
    own = factors @ matrix_of(quaternion_of(shape.rotation)) ** 2
    keys = {"position": _times(shape.position, factors)}
    match shape:
        case Sphere():
            keys["radius"] = _times(shape.radius, _strongest(own))
        case Capsule() | Cylinder():
            keys |= {"radius": _times(shape.radius, _strongest(own[::2])), "height": _times(shape.height, own[1])}
        case Box():
            keys["size"] = _times(shape.size, own)
        case Hull():
            keys["points"] = _times(shape.points, own)
        case Mesh():
            scales = _times(shape.scales, own)
            keys["scale"] = scales[0] if len(set(scales)) == 1 else scales
    return replace(shape, **keys)


def _strongest(factors: Floats) -> float:
    return float(factors[abs(np.log(factors)).argmax()])


def _times(value: Any, factors: Any) -> Any:
    return plain(np.vectorize(lambda number: float(f"{number:.5g}"))(np.multiply(value, factors)))
