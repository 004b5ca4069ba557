"""Ready-made scenes. Each is a function that uses only the keys of a scene file, and its docstring is its claim."""

from collections.abc import Callable
from typing import Final

from physics.model.scene import Scene
from scenes.gallery import (
    cloths,
    everything,
    experiments,
    fields,
    flight,
    football,
    fractures,
    free_fall,
    harbours,
    machines,
    pendulums,
    ragdolls,
    ropes,
    slopes,
    spins,
    stacks,
    water,
)

OPENING: Final = "pool"

_SCENES: Final[dict[str, Callable[[], Scene]]] = {
    "pool": water.pool,
    "archimedes": water.archimedes,
    "liquids": water.liquids,
    "waves": water.waves,
    "capsize": water.capsize,
    "harbour": harbours.harbour,
    "pop-up": experiments.pop_up,
    "laboratory": experiments.laboratory,
    "free-kick": football.free_kick,
    "gliders": flight.gliders,
    "drag-race": free_fall.drag_race,
    "drag-models": free_fall.drag_models,
    "newton": free_fall.newton,
    "bounce": free_fall.bounce,
    "friction-ramp": slopes.friction_ramp,
    "rolling-race": slopes.rolling_race,
    "tumbling-box": spins.tumbling_box,
    "spinning-top": spins.spinning_top,
    "eulers-disc": spins.eulers_disc,
    "cube-toss": spins.cube_toss,
    "freezing": stacks.freezing,
    "dominoes": stacks.dominoes,
    "pyramid": stacks.pyramid,
    "pendulums": pendulums.pendulums,
    "newtons-cradle": pendulums.newtons_cradle,
    "bridge": machines.bridge,
    "car": machines.car,
    "coaster": machines.coaster,
    "wind": fields.wind,
    "ragdoll-stairs": ragdolls.ragdoll_stairs,
    "crane": ropes.crane,
    "rope-bridge": ropes.rope_bridge,
    "flag": cloths.flag,
    "tablecloth": cloths.tablecloth,
    "trampoline": cloths.trampoline,
    "tear": cloths.tear,
    "window-pane": fractures.window_pane,
    "wrecking-ball": fractures.wrecking_ball,
    "ice": fractures.ice,
    "everything": everything.everything,
}


def names() -> tuple[str, ...]:
    """Return the names of the gallery's scenes, in the order in which they are listed."""
    return tuple(_SCENES)


def scene(name: str) -> Scene:
    """Build the gallery's scene of some name."""
    return _SCENES[name]()
