"""Gives each panel its coefficients of drag, lift and added mass.

All follow from four things about its member, as seen along the panel's normal: the width and the length of the outline,
the thickness behind it, and how round it is. The curves go through the tables of Hoerner (Fluid-Dynamic Drag, 1965) and
Blevins (Formulas for Natural Frequency and Mode Shape, 1979) for plates, bars, cylinders and balls.
"""

import math
from typing import Final

import numpy as np

from physics.fluids.panels import Patches
from physics.geometry.arrays import Floats, dots, lengths, unit

# A member is a wing while its thickness over its width is under the first of these, and none from the second on.
WING_THICKNESS: Final = (0.15, 0.4)
# A stalled plate at an angle α has sin α / (1 − (1 − sin α)·this) of the force that it has face on. A ball has sin α.
PLATE_LAW: Final = 0.44
CYLINDER_COSINE: Final = math.pi / 4  # The mean cosine of its outline. What has no more is wholly round.
SPHERE_COSINE: Final = 2 / 3


def _pressure_coefficient(aspect: Floats, thickness: Floats) -> Floats:
    """Return Cd of a flat face that meets the flow squarely, for its length and its body's thickness over its width.

    It is 1.17 for a square plate, 1.05 for a cube and 0.85 for a long bar end on, and rises to 2 for a strip.
    """
    bulk = np.minimum(thickness, 1.0)
    slender = 1 + (0.7 + 0.15 * bulk) * (aspect - 1) / (aspect + 45 - 25 * bulk)
    return np.asarray((0.83 + 0.34 * np.exp(-0.45 * np.minimum(thickness, 10.0) ** 4)) * slender)


def _added_depths(aspect: Floats, thickness: Floats) -> tuple[Floats, Floats]:
    """Return how deep a layer of fluid one side of a plate carries, over its width, and the factor for a thick body."""
    return (
        math.pi / 8 / (1 + 0.7 * aspect**-1.2),
        1 + 0.33 * np.log1p(3.8 * (thickness / (1 + 0.55 * thickness / aspect)) ** 0.85),
    )


def _turning_share(ratio: Floats) -> Floats:
    """Return the share of its lever that the added mass has along one side, which is `ratio` times the other.

    Fluid slips round the ends of what turns: a strip has 3/8 of the moment of an even layer, and a long rod all of it.
    """
    return np.sqrt(1 - 0.625 / (1 + 0.45 * ratio))


def coefficients_of(patches: Patches, faces: Floats, center: Floats, covariance: Floats) -> dict[str, Floats]:
    """Return the fields of `Panels` for a member, from its faces' area vectors and the moments of its volume.

    For several members, each argument has one more dimension in front.
    """
    normals, areas, center = unit(patches.areas), lengths(patches.areas), center[..., None, :]
    seen = normals @ faces.swapaxes(-1, -2)
    outline, cosines = abs(seen).sum(axis=-1) / 2, seen**2 / (lengths(faces)[..., None, :] + 1e-300)
    front, back = ((cosines * side).sum(axis=-1) / outline for side in (seen > 0, seen < 0))
    roundness = np.clip((1 - front) / (1 - CYLINDER_COSINE), 0.0, 1.0)

    across = np.eye(3) - normals[..., None] * normals[..., None, :]
    variances, axes = np.linalg.eigh(across @ covariance[..., None, :, :] @ across)
    narrow = np.maximum(variances[..., 1], 1e-14 * variances[..., 2])
    aspect, long_axis = np.sqrt(variances[..., 2] / narrow), axes[..., 2]
    thickness = np.sqrt(np.maximum(dots(normals @ covariance, normals) / narrow, 1e-18))
    width, short_axis = np.sqrt(outline / aspect), np.cross(normals, long_axis)

    # A round nose has less drag the more its tail tapers.
    domed = np.interp(front, (SPHERE_COSINE, CYLINDER_COSINE), (1.0, 0.0))
    tail = 1 - domed * np.maximum(1 - back / SPHERE_COSINE, 0.0)
    plate_depth, thick_factor = _added_depths(aspect, thickness)
    outward = patches.points - center
    slipped = center + sum(
        axis * (dots(outward, axis) * _turning_share(ratio))[..., None]
        for axis, ratio in ((long_axis, aspect), (short_axis, 1 / aspect))
    )

    own_variances, own_axes = np.linalg.eigh(covariance)
    flatness = np.sqrt(abs(own_variances[..., :1]) / own_variances[..., 1:2])
    wing_normal = np.broadcast_to(own_axes[..., None, :, 0], normals.shape)
    wing_share = np.interp(flatness, WING_THICKNESS, (1.0, 0.0)) * abs(dots(wing_normal, normals))
    chordwise = (
        short_axis * dots(outward, short_axis)[..., None]
        + long_axis * (dots(outward, long_axis) * np.maximum(2 / aspect - 1, 0.0))[..., None]
    )
    is_curve = patches.mean_cosines[..., None] > 0
    return {
        "center": patches.centers,
        "edge_a": patches.edges[..., 0, :],
        "edge_b": patches.edges[..., 1, :],
        "bulge": patches.bulges,
        "normal": normals,
        "area": areas,
        "roundness": roundness,
        "added_volume": areas
        * width
        * plate_depth
        * thick_factor
        * (1 - 0.45 * np.minimum(1 - front, 1 - SPHERE_COSINE)),
        "thin_share": 1 / thick_factor,
        "added_lever": np.cross(slipped, normals),
        "long_axis": long_axis,
        "length": width * aspect,
        "width": width,
        "thickness": width * thickness,
        "point": patches.points - normals * dots(outward, normals)[..., None],
        "sweep_axis": np.where(
            is_curve, patches.axes, long_axis * np.sqrt(np.maximum(1 - (1.5 / aspect) ** 1.5, 0.0))[..., None]
        ),
        "drag_area": areas * front * tail * _pressure_coefficient(aspect, thickness),
        "plate_law": PLATE_LAW * (1 - domed) * (patches.mean_cosines == 0),
        "round_facing": areas / np.where(patches.mean_cosines > 0, patches.mean_cosines, math.inf),
        "wing_normal": wing_normal,
        "wing_share": wing_share,
        "chord_offset": chordwise * wing_share[..., None],
    }
