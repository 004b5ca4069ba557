"""The seam: what a type of node gets from the renderer for a small drawer and a line in `DRAWERS`."""

import dataclasses

import numpy as np
import pytest
from pictures import (
    ABOVE,
    FLOOR,
    MAGENTA,
    SIZE,
    SUN,
    box_around,
    changed,
    color_at,
    differs,
    frame_of,
    magenta,
    picture,
)

from physics.frame import View
from physics.model.bodies import BaseBody
from physics.model.shapes import Sphere
from render.bounds import scene_corners
from render.camera import project
from render.colors import SELECTED, linear, srgb
from render.drawer import Drawer
from render.drawers import DRAWERS
from render.geometry.layout import instance_rows
from render.geometry.shapes import shape_part

PLACE, RADIUS = (1.0, 1.5, 0.0), 0.5


class Bubble(BaseBody, frozen=True, kw_only=True, tag="bubble"):
    pass


class Swarm(BaseBody, frozen=True, kw_only=True, tag="swarm"):
    pass


@dataclasses.dataclass(frozen=True, eq=False)
class SwarmView(View):
    points: dict


class BubbleDrawer(Drawer):
    """Draws from the spec alone."""

    @classmethod
    def parts(cls, node, files):
        return (shape_part(Sphere(radius=RADIUS), cls.color(node)),)


class SwarmDrawer(Drawer):
    """Draws from a view."""

    @classmethod
    def place(cls, poses):
        for slot, points in poses.current.view(SwarmView).points.items():
            poses.set_particles(slot, points)

    def instances(self, picture):
        poses = picture.poses
        rows = [
            instance_rows(slot, poses.particles[slot] - poses.origins[slot], RADIUS, linear(srgb(self.color(node))))
            for slot, node in self.nodes.items()
        ]
        return {"sphere": np.concatenate(rows)}


@pytest.fixture(params=[Bubble, Swarm])
def scene(request, monkeypatch):
    """Return a maker of frames with a node of a new type at PLACE, in slot 1. The swarm's own pose is elsewhere."""
    monkeypatch.setitem(DRAWERS, Bubble, BubbleDrawer)
    monkeypatch.setitem(DRAWERS, Swarm, SwarmDrawer)

    def make(**keys):
        if request.param is Bubble:
            return frame_of(FLOOR, Bubble(position=PLACE, color=MAGENTA, **keys))
        points = np.array([(-0.1, -0.1, 0), (0.1, 0.1, 0)]) + PLACE
        return changed(frame_of(FLOOR, Swarm(color=MAGENTA, **keys)), SwarmView({1: points}))

    return make


def test_a_new_type_is_drawn_with_a_shadow_unless_it_is_hidden(renderer, scene):
    shown, hidden = (picture(renderer, scene(visible=visible), ABOVE) for visible in (True, False))
    assert magenta(color_at(shown, ABOVE, PLACE))
    shadow = PLACE - SUN * PLACE[1] / SUN[1]
    assert (color_at(shown, ABOVE, shadow) < color_at(hidden, ABOVE, shadow) - 20).all()
    assert (hidden == picture(renderer, frame_of(FLOOR), ABOVE)).all()


@pytest.mark.parametrize("visible", [True, False])
def test_a_new_type_is_outlined_when_it_is_selected(renderer, scene, visible):
    body = box_around(magenta(picture(renderer, scene(), ABOVE, quality="low")))
    image = picture(renderer, scene(visible=visible), ABOVE, quality="low", selected=1)
    outline = box_around((image == np.round(255 * np.array(srgb(SELECTED)))).all(axis=-1))
    assert outline - body == pytest.approx((-3, 3, -3, 3), abs=1)


def test_a_new_type_has_its_label_over_it(renderer, scene):
    plain, labelled = (picture(renderer, scene(label=label), ABOVE) for label in ("", "new"))
    left, right, _, bottom = box_around(differs(plain, labelled))
    x, y, _ = project(ABOVE, PLACE, *SIZE)
    assert left < x < right and y - 40 < bottom < y


def test_a_new_type_counts_towards_the_bounds_of_the_scene(scene):
    corners = scene_corners(scene())
    assert corners[:, 0].mean() == pytest.approx(PLACE[0]) and corners[:, 1].max() > PLACE[1]
    assert not len(scene_corners(scene(visible=False)))
