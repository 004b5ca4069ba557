"""The conformance test: every type of node has all that a type needs, and survives all that can be done to it."""

from typing import get_args

import numpy as np
import pytest
import random_cases
from case_checks import apply, check_saving, differences, write_cup
from random_cases import KEY_RULES, NO_VALUE, CaseMaker
from soiling import readings

import physics
import scenes
from app.window.types.table import EDITOR_TYPES
from physics.jit.rows import Lifetime
from physics.model.bodies import BaseBody, BaseNode
from physics.model.fields import MountedField
from physics.model.joints import BaseJoint
from physics.model.keys import keys_of, type_name
from physics.model.nodes import Node
from physics.systems import SYSTEMS
from render.bounds import scene_corners
from render.drawers import DRAWERS

TYPES = get_args(Node)
# Rows of these are used again or cleared by a later step, and not given back.
POOLED_TABLES = {
    "bodies",
    "colliders",
    "contacts",
    "free_contacts",
    "end_motion_bounds",
    "swept_spheres",
    "breakables",
    "particles",
    "debts",
}


def what_it_lacks(kind):
    """Returns a line for each thing that a type needs and does not have."""
    tag, is_joint = type_name(kind), issubclass(kind, BaseJoint)
    family = "JOINT_TYPES" if is_joint else "BODY_TYPES" if issubclass(kind, BaseBody) else "FIELD_TYPES"
    needs = {
        "a place in `Body`, `Field` or `Joint`, in physics/model/nodes.py": kind in TYPES,
        "a name in physics/__init__.py": kind.__name__ in physics.__all__ and hasattr(physics, kind.__name__),
        "a system in physics/systems.py": kind in SYSTEMS,
        "a drawer in render/drawers/__init__.py": kind in DRAWERS,
        "an editor type in app/window/types/table.py": kind in EDITOR_TYPES,
        "its keys in the schema: run docs/key_tables.py": KEY_RULES.get((tag, is_joint), {}).keys()
        >= keys_of(kind).keys(),
        f"a place in {family}, in tests/fuzzing/random_cases.py": tag in getattr(random_cases, family),
        f"a method `CaseMaker.{tag}`, in tests/fuzzing/random_cases.py": family != "BODY_TYPES"
        or hasattr(CaseMaker, tag),
    }
    if kind in SYSTEMS:
        system, wanted = SYSTEMS[kind], ["position", "orientation"] * issubclass(kind, BaseNode)
        if kind in EDITOR_TYPES and EDITOR_TYPES[kind].dynamic:
            wanted += ["velocity", "center_of_mass", *["mass"] * ("mass" not in keys_of(kind))]
            needs["the action `impulse`, as it is dynamic"] = "impulse" in system.actions.get(kind, ())
        needs |= {f"the read-out `{key}`": key in system.readouts[kind] for key in wanted}
    return [need for need, is_met in needs.items() if not is_met]


@pytest.mark.parametrize("kind", TYPES)
def test_it_lacks_nothing(kind):
    lacks = what_it_lacks(kind)
    assert not lacks, f"{kind.__name__} lacks:\n- " + "\n- ".join(lacks)


def test_all_that_a_bare_type_lacks_is_named():
    class Jelly(BaseBody, frozen=True, kw_only=True, tag="jelly"):
        pass

    lacks = " ".join(what_it_lacks(Jelly))
    for place in ("nodes.py", "__init__.py", "systems.py", "drawers", "table.py", "key_tables.py", "CaseMaker.jelly"):
        assert place in lacks


def sample_of(kind, folder):
    """Returns a maker, a world, and the data of a node of this type that can be added to it."""
    maker, tag, is_joint = CaseMaker("edits", 0, write_cup(folder)), type_name(kind), issubclass(kind, BaseJoint)
    ends = [maker.node(end, {"position": [0, 2, 0]} | getattr(maker, end)()) for end in ("rigid", "rope", "path")]
    ends += [maker.node("liquid", maker.liquid())] if tag == "tap" else []
    hinges = [maker.node("hinge", {"a": ends[0]["name"], "axis": axis}) for axis in ([1, 0, 0], [-1, 0, 0])]
    has_ends = is_joint or issubclass(kind, MountedField)
    scene = {"bodies": [maker.room(), *ends * has_ends], "joints": hinges * (tag == "gear")}
    world = physics.World(scenes.from_dict(scene))
    make = maker.joint if is_joint else maker.body if issubclass(kind, BaseBody) else maker.field
    for _ in range(1000):
        maker.nodes[:] = [*ends, *hinges]
        if (node := make()) and node["type"] == tag:
            return maker, world, node
    pytest.fail(f"tests/fuzzing/random_cases.py makes no {kind.__name__}")


def row_counts(world):
    store = world._simulation._store
    return {name: len(store[name]) for name in store.table_names(Lifetime.LASTING) if name not in POOLED_TABLES}


@pytest.mark.parametrize("kind", TYPES)
def test_it_is_added_drawn_rewound_saved_and_removed(kind, tmp_path):
    _, world, node = sample_of(kind, tmp_path)
    simulation = world._simulation
    assert apply(simulation, {"add": node})
    world.step(5)
    frame = simulation.frame()
    assert type(frame.nodes[simulation.slot_of(node["name"])]) is kind and np.isfinite(scene_corners(frame)).all()

    snapshot = world.snapshot()
    world.step(5)
    later = readings(simulation)
    world.remove(node["name"])
    world.step()
    assert node["name"] not in [*simulation.nodes, *(spec.name for spec in simulation.frame().nodes.values())]
    world.restore(snapshot)
    world.step(5)
    assert not differences(readings(simulation), later)
    check_saving(world, tmp_path)


@pytest.mark.parametrize("kind", [kind for kind in TYPES if not issubclass(kind, BaseJoint)])
def test_it_leaves_no_rows_behind(kind, tmp_path):
    _, world, node = sample_of(kind, tmp_path)
    world.step()
    before = row_counts(world)
    assert apply(world._simulation, {"add": node})
    world.step(5)
    world.remove(node["name"])
    world.step()
    poured = {"drops": len(world._simulation._store["drops"])} if kind is physics.TapField else {}
    assert row_counts(world) == before | poured


@pytest.mark.parametrize("kind", TYPES)
def test_each_key_is_set_or_refused_as_it_runs(kind, tmp_path):
    maker, world, node = sample_of(kind, tmp_path)
    simulation, name, taken = world._simulation, node["name"], []
    assert apply(simulation, {"add": node})
    start = world.snapshot()
    for key, rule in KEY_RULES[type_name(kind), issubclass(kind, BaseJoint)].items():
        if key == "type" or (value := maker.value(key, rule, wild=False)) is NO_VALUE:
            continue
        world.restore(start)
        world.step()
        if apply(simulation, {"set": f"{name}.{key}", "to": value}):
            kept = getattr(simulation.spec_of(name), key)
            assert key == "shapes" or np.array_equal(kept, value), f"{key} is set to {value}, and is {kept}"
            world.step(2)
            assert np.isfinite(simulation.moving()[1]).all(), f"setting {key} leaves a pose that is not finite"
            taken.append(key)
    assert len(taken) >= len(keys_of(kind)) / 3
