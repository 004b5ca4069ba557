"""Things that float."""

from physics.model.scene import Scene
from scenes.gallery.props import AMBER, CHALK, ROSE, SAND, SLATE, WOOD, Data, box, camera, dummy, ground, rigid
from scenes.reading import from_dict


def pool() -> Scene:
    """Each cube sinks by its density over the water's, and one that is denser lies on the bed."""
    width, depth, length = 12, 2.2, 8
    # In an arc, which leaves the middle and the front free.
    materials = [
        ("foam", 100, ROSE, -4.2, 0.9),
        ("cork", 240, AMBER, -3, -1.7),
        ("oak", 750, WOOD, -0.2, -2.7),
        ("ice", 917, CHALK, 2.7, -2),
        ("granite", 2700, SLATE, 4.1, 0.1),
    ]
    cubes = [
        rigid(
            name,
            (x, 0.8 + 0.1 * index, z),
            box(1, 1, 1),
            rotation=(4, 35 - 12 * index, 6),
            density=density,
            color=color,
            label=name,
        )
        for index, (name, density, color, x, z) in enumerate(materials)
    ]
    lanes = [box(width - 3, 0.004, 0.2, position=(0, 0, z)) for z in (-2.4, 0, 2.4)]
    return from_dict(
        {
            "title": "Pool",
            "description": "Cubes from foam (100 kg/m³) to granite (2700). Drop a mesh in, then change its density.",
            "duration": 10,
            "camera": camera((1.6, 9.6, 12), (0.15, -0.7, 0.3), 38),
            "bodies": [
                # Waves would carry a body's bobbing away. The surface is still, so drag does that.
                {"type": "water", "name": "water", "size": (width, depth, length), "drag": 1.2, "angular_drag": 1.2},
                *cubes,
                dummy(
                    "basin",
                    (0, 0, 0),
                    box(width, 0.3, length, position=(0, -depth - 0.15, 0)),
                    *_frame(width, length, 0.5, -depth - 0.3, 0.25),
                    color=CHALK,
                ),
                dummy("lanes", (0, -depth, 0), *lanes, color="#3f7fb5", collides_with=()),
                dummy("deck", (0, 0, 0), *_frame(width + 1, length + 1, 100, -depth - 0.3, 0.18), color=SAND),
                ground(-depth - 0.3, color=SAND),
            ],
        }
    )


def _frame(width: float, length: float, thickness: float, bottom: float, top: float) -> list[Data]:
    """Four boxes around an opening."""
    height, middle = top - bottom, (top + bottom) / 2
    return [
        wall
        for side in (-0.5, 0.5)
        for wall in (
            box(thickness, height, length + 2 * thickness, position=(side * (width + thickness), middle, 0)),
            box(width, height, thickness, position=(0, middle, side * (length + thickness))),
        )
    ]
