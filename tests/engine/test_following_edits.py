"""What is kept from one edit to the next is what would be worked out anew."""

import random

import numpy as np
import pytest

import scenes
from benchmarks.multitudes import resting_cubes
from physics.model.bodies import Dummy, Rigid
from physics.model.events import Event
from physics.model.joints import GearJoint, HingeJoint
from physics.model.per_node import Listing, NodeFilter, PerNode
from physics.simulation import Simulation


@pytest.mark.parametrize("most_changes", [3, 40])
def test_only_new_nodes_are_derived_however_the_list_changes(most_changes):
    dice, asked, nodes = random.Random(1), [], []
    names = PerNode(lambda node: asked.append(node) or node.name)
    dummies, last = NodeFilter(lambda node: isinstance(node, Dummy)), Listing()
    for turn in range(60):
        before = list(nodes)
        for change in range(dice.randint(0, most_changes)):
            place, new = dice.randint(0, len(nodes)), dice.choice([Rigid, Dummy])(name=f"{turn} {change}")
            nodes[place : place + dice.randint(0, 1)] = [new] * (dice.random() < 0.8)
        if turn % 7 == 6:
            dice.shuffle(nodes)
        asked.clear()
        listing = Listing(nodes)
        assert names.of(listing).tolist() == [node.name for node in nodes]
        assert asked == [node for node in nodes if node not in before]
        assert listing.since(last) == ([node for node in before if node not in nodes], asked)
        assert dummies.among(listing) == listing.of_type(Dummy) == [node for node in nodes if type(node) is Dummy]
        last = listing


def test_a_snapshot_shares_the_pages_that_an_edit_left_alone():
    sim = Simulation(scenes.from_dict(resting_cubes(1000)))
    first, rows = sim.snapshot(), sim._store["bodies"].view(np.uint8).copy()
    sim.set("cube 500", ("position",), (0, 9, 0))
    old, new = (snapshot._tables.lasting["bodies"] for snapshot in (first, sim.snapshot()))
    assert len(old) > 10 and 1 <= sum(one is not other for one, other in zip(old, new, strict=True)) <= 2
    sim.restore(first)
    assert np.array_equal(sim._store["bodies"].view(np.uint8), rows)


def test_work_that_is_done_ahead_changes_no_snapshot():
    plain, prepared = (Simulation(scenes.from_dict(resting_cubes(300))) for _ in range(2))
    prepared.make_room()
    for _ in range(3):
        plain.step()
        prepared.step()
        assert not prepared.prepare_snapshot(2)
        assert plain.snapshot()._tables.lasting == prepared.snapshot()._tables.lasting
        assert prepared.prepare_snapshot(2)


def test_gears_among_hinges_have_the_same_rows_whenever_those_are_written():
    late, early = Simulation(), Simulation()
    for sim in (late, early):
        for n in range(6):
            nodes = [Rigid(name=f"disc {n}", position=(2 * n, 0, 0)), HingeJoint(name=f"axle {n}", a=f"disc {n}")]
            nodes += [GearJoint(a=f"axle {n}", b=f"axle {n - back}") for back in (1, 2) if n >= back]
            for node in nodes:
                sim.apply(Event(add=node))
                if sim is early:
                    sim.frame()
    assert late.snapshot()._tables.lasting == early.snapshot()._tables.lasting
