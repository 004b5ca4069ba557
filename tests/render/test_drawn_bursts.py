"""The flash and smoke of blasts, and the dust of breaks."""

import dataclasses

import numpy as np
import pytest
from pictures import color_at, differs, picture

import scenes
from physics.model.look import Look
from physics.model.settings import Camera
from physics.simulation import Simulation

VIEW = Camera(position=(0, 3, 9), target=(0, 1, 0))
GROUND = {"type": "dummy", "name": "ground", "shapes": [{"type": "plane"}]}
BLAST = {"time": 0.1, "explode": [0, 0.5, 0], "radius": 3, "strength": 500}


def sim_of(events, *bodies):
    return Simulation(scenes.from_dict({"format": 1, "bodies": [GROUND, *bodies], "events": events}))


def frame_at(sim, time):
    while sim.time < time:
        sim.step()
    return sim.frame()


def without_bursts(frame):
    return dataclasses.replace(frame, bursts=())


@pytest.mark.parametrize("quality", ["low", "high"])
def test_a_blast_flashes_then_smokes_and_then_is_gone(renderer, quality):
    sim, night = sim_of([BLAST]), {"look": Look(preset="night"), "quality": quality}
    before = frame_at(sim, 0.05)
    dark, flash = (picture(renderer, frame, VIEW, **night) for frame in (before, frame_at(sim, 0.16)))
    assert color_at(flash, VIEW, (0, 0.5, 0))[0] > 240
    lights_the_ground = color_at(flash, VIEW, (2.2, 0, 0))[0] > color_at(dark, VIEW, (2.2, 0, 0))[0] + 10
    assert lights_the_ground == (quality == "high")
    clear, smoke = (picture(renderer, frame, VIEW, quality=quality) for frame in (before, frame_at(sim, 0.9)))
    assert color_at(smoke, VIEW, (0, 1, 0)).sum() < color_at(clear, VIEW, (0, 1, 0)).sum() - 60
    assert not sim.frame().looks_like(frame_at(sim, 1))
    assert frame_at(sim, 3).looks_like(before)


def test_a_rewound_blast_looks_the_same(renderer):
    sim = sim_of([BLAST])
    frame_at(sim, 0.2)
    snapshot, first = sim.snapshot(), picture(renderer, frame_at(sim, 0.4), VIEW)
    frame_at(sim, 4)
    sim.restore(snapshot)
    assert np.array_equal(first, picture(renderer, frame_at(sim, 0.4), VIEW))


def test_a_wall_hides_a_blast_behind_it(renderer):
    wall = {"type": "dummy", "name": "wall", "position": [0, 0, 4], "shapes": [{"type": "box", "size": [30, 30, 0.1]}]}
    frame = frame_at(sim_of([BLAST], wall), 0.25)
    assert not differs(picture(renderer, frame, VIEW), picture(renderer, without_bursts(frame), VIEW), 1)[:150].any()


def test_concrete_raises_more_dust_than_rubber(renderer):
    def dust(material):
        block = {"type": "fracture", "name": "a", "position": [0, 0.5, 0], "material": material, "piece_count": 8}
        frame = frame_at(sim_of([{"time": 0.1, "fracture": "a", "at": [0, 0.5, 0.5], "normal": [0, 0, 1]}], block), 0.4)
        dusty, clear = (
            picture(renderer, own, VIEW, look=Look(preset="dark")) for own in (frame, without_bursts(frame))
        )
        return abs(dusty - clear).mean()

    assert dust("concrete") > 2 * dust("rubber") > 0
