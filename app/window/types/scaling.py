"""What stretching a node along its own axes does to its keys."""

from typing import Any

import numpy as np
from msgspec.structs import replace

from app.window.common.values import plain
from physics.geometry.arrays import Floats
from physics.geometry.rotations import matrix_of, quaternion_of
from physics.model.bodies import Solid
from physics.model.shapes import Box, Capsule, Cylinder, Hull, Mesh, Shape, Sphere, Wedge


def scale_extent(node: Any, factors: Floats) -> dict[str, Any]:
    """Return the new value of a node's `size`, `points` or `radius`, whichever it has first."""
    if size := getattr(node, "size", None):
        return {"size": _times(size, factors if len(size) == 3 else factors[::2])}
    if hasattr(node, "points"):
        return {"points": _times(node.points, factors)}
    return {"radius": _times(node.radius, _strongest(factors))} if hasattr(node, "radius") else {}


def scale_height(node: Any, factors: Floats) -> dict[str, Any]:
    """Return the new `height` of a node that keeps its proportions."""
    return {"height": _times(node.height, _strongest(factors))}


def scale_shapes(body: Solid, factors: Floats) -> dict[str, Any]:
    """Return a solid's new shapes and visual. What is round stays round, and a broken-off piece stays as it is."""
    if getattr(body, "piece", None) or not body.shapes:
        return {}
    keys: dict[str, Any] = {"shapes": tuple(_shape(shape, factors) for shape in body.shapes)}
    if body.visual is not None:
        keys["visual"] = _shape(Mesh(file=body.visual) if isinstance(body.visual, str) else body.visual, factors)
    return keys


def _shape(shape: Shape, factors: Floats) -> Shape:
    own = factors @ matrix_of(quaternion_of(shape.rotation)) ** 2
    keys = {"position": _times(shape.position, factors)}
    match shape:
        case Sphere():
            keys["radius"] = _times(shape.radius, _strongest(own))
        case Capsule() | Cylinder():
            keys |= {"radius": _times(shape.radius, _strongest(own[::2])), "height": _times(shape.height, own[1])}
        case Box() | Wedge():
            keys["size"] = _times(shape.size, own)
        case Hull():
            keys["points"] = _times(shape.points, own)
        case Mesh():
            scales = _times(shape.factors, own)
            keys["scale"] = scales[0] if len(set(scales)) == 1 else scales
    return replace(shape, **keys)


def _strongest(factors: Floats) -> float:
    return float(factors[abs(np.log(factors)).argmax()])


def _times(value: Any, factors: Any) -> Any:
    return plain(np.vectorize(lambda number: float(f"{number:.5g}"))(np.multiply(value, factors)))
