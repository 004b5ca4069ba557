"""Ready-made scenes. Each is a function that uses only the keys of a scene file, and its docstring is its claim."""

from collections.abc import Callable
from pathlib import Path
from typing import Final

from physics.model.scene import Scene
from scenes.gallery import (
    cloths,
    contraptions,
    everything,
    experiments,
    fields,
    flight,
    football,
    fractures,
    free_fall,
    harbours,
    machines,
    orbits,
    pendulums,
    pouring,
    ragdolls,
    ropes,
    slopes,
    spins,
    stacks,
    vehicles,
    water,
)

OPENING: Final = "pool"

# By topic. A new scene takes a line here; then `python docs/pictures.py gallery` draws its picture.
_TOPICS: Final[dict[str, dict[str, Callable[[], Scene]]]] = {
    "Water": {
        "pool": water.pool,
        "archimedes": water.archimedes,
        "liquids": water.liquids,
        "waves": water.waves,
        "capsize": water.capsize,
        "harbour": harbours.harbour,
        "pop-up": experiments.pop_up,
        "laboratory": experiments.laboratory,
    },
    "Pouring": {
        "pour": pouring.pour,
        "dam-break": pouring.dam_break,
        "water-wheel": pouring.water_wheel,
        "syrup": pouring.syrup,
        "leaky-bucket": pouring.leaky_bucket,
    },
    "Air and drag": {
        "free-kick": football.free_kick,
        "gliders": flight.gliders,
        "wind": fields.wind,
        "drag-race": free_fall.drag_race,
        "drag-models": free_fall.drag_models,
    },
    "Forces and spin": {
        "newton": free_fall.newton,
        "bounce": free_fall.bounce,
        "friction-ramp": slopes.friction_ramp,
        "rolling-race": slopes.rolling_race,
        "tumbling-box": spins.tumbling_box,
        "spinning-top": spins.spinning_top,
        "eulers-disc": spins.eulers_disc,
        "cube-toss": spins.cube_toss,
        "orbits": orbits.orbits,
    },
    "Stacks": {
        "freezing": stacks.freezing,
        "dominoes": stacks.dominoes,
        "pyramid": stacks.pyramid,
    },
    "Joints and machines": {
        "pendulums": pendulums.pendulums,
        "newtons-cradle": pendulums.newtons_cradle,
        "bridge": machines.bridge,
        "car": machines.car,
        "coaster": machines.coaster,
        "gearbox": contraptions.gearbox,
        "chain-reaction": contraptions.chain_reaction,
        "ragdoll-stairs": ragdolls.ragdoll_stairs,
    },
    "Drive with the keys": {
        "rally": vehicles.rally,
        "lander": vehicles.lander,
    },
    "Rope and cloth": {
        "crane": ropes.crane,
        "rope-bridge": ropes.rope_bridge,
        "flag": cloths.flag,
        "tablecloth": cloths.tablecloth,
        "trampoline": cloths.trampoline,
        "tear": cloths.tear,
    },
    "Breaking": {
        "window-pane": fractures.window_pane,
        "wrecking-ball": fractures.wrecking_ball,
        "ice": fractures.ice,
    },
    "All together": {
        "everything": everything.everything,
    },
}
_SCENES: Final = {name: build for topic in _TOPICS.values() for name, build in topic.items()}


def topics() -> dict[str, tuple[str, ...]]:
    """Return the names of the gallery's scenes under each topic."""
    return {topic: tuple(scenes) for topic, scenes in _TOPICS.items()}


def picture_path(name: str) -> Path:
    """Return the file of a scene's picture, which the window and the docs both show."""
    return Path(__file__).with_name("pictures") / f"{name}.jpg"


def names() -> tuple[str, ...]:
    """Return the names of the gallery's scenes, in the order in which they are listed."""
    return tuple(_SCENES)


def scene(name: str) -> Scene:
    """Build the gallery's scene of some name."""
    return _SCENES[name]()
