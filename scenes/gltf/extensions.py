"""The names of the glTF extensions and of Ballast's own `extras`, which import and export share."""

from typing import Any, Final

from physics.geometry.mesh_formats import Json

GLTF_SUFFIXES: Final = (".gltf", ".glb")
PHYSICS: Final = "KHR_physics_rigid_bodies"
SHAPES: Final = "KHR_implicit_shapes"
COMBINE_RULES: Final = {"average": "average", "min": "minimum", "max": "maximum", "multiply": "multiply"}

# The key in `extras` under which a scene, a node or a collider keeps what glTF has no words for.
KEPT: Final = "ballast"
# In the `extras` of a mesh that only shows something which the file describes in another way.
STAND_IN: Final = "ballast_stand_in"


def extra(item: Json, key: str) -> Any:
    """Return a value from an item's `extras`, or None. Other programs put anything there, not only objects."""
    return extras.get(key) if isinstance(extras := item.get("extras"), dict) else None
