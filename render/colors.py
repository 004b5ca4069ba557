"""The colours that things are drawn in."""

import functools
import zlib
from typing import Final

import numpy as np
from numpy.typing import ArrayLike, NDArray

from physics.model.bodies import BaseNode, Dummy, Material, Path, Solid
from physics.model.fields import ForceField, GateField, WindField
from physics.model.fracture import Fracture, wholes_of
from physics.model.joints import BaseJoint
from physics.model.nodes import Node
from physics.model.shapes import Plane
from physics.model.water import Water

# Neither the red nor the blue of the freezing tint is among them, nor the selection's orange.
PALETTE: Final = ("#f2765c", "#f7bd3f", "#35b597", "#5b9be6", "#9779dc", "#ee86ab", "#8fc653", "#e09a5b")
GROUND: Final = "#dddcd9"
DUMMY: Final = "#cfd4db"
WATER: Final = "#38bce8"
SEA: Final = "#1fa6cf"
OIL: Final = "#f5c431"
GLYCEROL: Final = "#d3e6e4"
HONEY: Final = "#ee9a1c"
MERCURY: Final = "#d9dde3"
GATE: Final = "#22b573"
WIND: Final = "#2b8fb8"
FORCE: Final = "#a45ee0"
RAIL: Final = "#5f6f86"
JOINT: Final = "#6b7482"
SLEEPER: Final = "#b4bcc8"
MARKER: Final = "#464c56"
GLASS: Final = "#cfe9ee"
FROZEN: Final = "#3a76e8"
AWAKE: Final = "#e5383b"
SELECTED: Final = "#ff8a00"

_BY_MATERIAL: Final[dict[Material, str]] = {
    "wood": "#cfa06c",
    "steel": "#c6cbd2",
    "rubber": "#3d4048",
    "ice": "#bfe4f4",
    "foam": "#f5d76b",
    "glass": "#b9e3df",
    "concrete": "#b5b3ad",
}
_BY_KIND: Final = (
    (GateField, GATE),
    (WindField, WIND),
    (ForceField, FORCE),
    (Path, RAIL),
    (BaseJoint, JOINT),
)


def color_of(node: Node) -> str:
    """The node's own colour, or the one picked for it, by its type and name or what it is made of."""
    if node.color is not None:
        return node.color
    if isinstance(node, Solid) and node.material is not None:
        return _BY_MATERIAL[node.material]
    if isinstance(node, Water):
        return _liquid_color(node)
    for kind, color in _BY_KIND:
        if isinstance(node, kind):
            return color
    if is_bare(node):
        return MARKER
    if isinstance(node, Dummy):
        return GROUND if any(isinstance(shape, Plane) for shape in node.shapes) else DUMMY
    return PALETTE[zlib.crc32(whole_name(node).encode(errors="replace")) % len(PALETTE)]


def whole_name(node: Node) -> str:
    """A piece goes by the name of the body that it came from, so that it looks as that did."""
    return [node.name, *wholes_of(node.name)][-1] if isinstance(node, Fracture) else node.name


def is_metal(liquid: Water) -> bool:
    """No other liquid is this dense."""
    return liquid.density >= 5000


def _liquid_color(liquid: Water) -> str:
    """That of the everyday liquid that it is most like."""
    if is_metal(liquid):
        return MERCURY
    if liquid.viscosity >= 2:
        return HONEY
    if liquid.density < 960:
        return OIL
    if liquid.viscosity >= 0.02:
        return GLYCEROL
    return SEA if liquid.density > 1015 else WATER


def is_bare(node: Node) -> bool:
    """A dummy with nothing to draw: only an anchor for joints, or a place for a label."""
    return isinstance(node, Dummy) and not node.shapes and node.visual is None


def label_of(node: Node) -> str:
    """The text shown beside it, if any."""
    return node.label if isinstance(node, BaseNode) and node.visible and node.label.strip() else ""


@functools.lru_cache(maxsize=4096)
def srgb(color: str) -> tuple[float, float, float]:
    """A "#rrggbb" as three numbers from 0 to 1."""
    red, green, blue = bytes.fromhex(color[1:])
    return red / 255, green / 255, blue / 255


def linear(encoded: ArrayLike) -> NDArray[np.float64]:
    """Light from sRGB, by the same power law as the shaders' `decode`."""
    return np.asarray(np.asarray(encoded, float) ** 2.2)


def island_colors(islands: NDArray[np.int64]) -> NDArray[np.float64]:
    """A linear colour for each number. Steps of the golden ratio keep the hues of near numbers far apart."""
    hues = islands[:, None] * 0.6180339887 + np.array([0, 2 / 3, 1 / 3])
    return linear(0.25 + 0.68 * np.clip(abs(hues % 1 * 6 - 3) - 1, 0, 1))
