"""Pulleys as solid models: two wheels that turn, the cord over them, and a block for an end that has the advantage."""

import math
from collections.abc import Mapping
from typing import Final

import numpy as np

from physics.geometry.arrays import Floats, dots, lengths, unit
from physics.geometry.rotations import product, quaternion_about
from physics.joints.view import JointView
from physics.model.joints import PulleyJoint
from physics.model.nodes import RigidJoint
from render.colors import linear, srgb
from render.drawer import Picture
from render.drawers.joints.bars import Slots, capsule_rows, chain_rows, sagging, square_to, with_flat_ends
from render.geometry.layout import ROTATION, STYLE, Instances
from render.geometry.wireframes import UP

CORD: Final = (0.09, 0.7)  # Its radius: as a share of the wheels', and the least in nominal pixels.
CORD_COLOR: Final = "#b98b52"  # If the pulley has no colour.
ARC_PIECES: Final = 8
MOST_FALLS: Final = 8
TOP_SLACK: Final = 0.6  # The share of the slack that hangs between the wheels.


def pulleys_among(joints: Mapping[int, RigidJoint]) -> dict[int, PulleyJoint]:
    return {slot: joint for slot, joint in joints.items() if isinstance(joint, PulleyJoint)}


class PulleyMeshes:
    """Makes the models of one layout's pulleys. Its tables have a row per slot, as have the linear `colors`."""

    def __init__(self, pulleys: Mapping[int, PulleyJoint], colors: Floats) -> None:
        self._slots, self._colors, self._cord_colors = list(pulleys), colors, colors.copy()
        self._points = np.zeros((len(colors), 2, 3))
        self._ratios = np.ones(len(colors))
        for slot, pulley in pulleys.items():
            self._points[slot], self._ratios[slot] = (pulley.wheel, pulley.wheel_b), pulley.ratio
            if pulley.color is None:
                self._cord_colors[slot] = linear(srgb(CORD_COLOR))

    def route(self, slots: Slots, anchors: Floats) -> Floats:
        """Return the four corners of each of these pulleys' cords, from a to b."""
        return np.concatenate([anchors[:, :1], self._points[slots], anchors[:, 1:]], axis=1)

    def instances(self, picture: Picture, anchors: Floats) -> Instances:
        """Return the models for one picture, given the anchors of all the joints that hold."""
        view = picture.frame.view(JointView)
        if not len(shown := np.flatnonzero(np.isin(view.slots, self._slots))):
            return {}
        slots, origins = view.slots[shown], anchors[shown, :1]
        ends, points = anchors[shown] - origins, self._points[slots] - origins
        falls = lengths(ends - points)
        slacks = 0.998 * view.cords[shown, 0] - falls[:, 0] - self._ratios[slots] * falls[:, 1]
        slacks *= ~view.forces[shown].any(axis=1)
        runs = falls * np.column_stack([np.ones(len(slots)), self._ratios[slots]])

        # From here on, there is a row for each wheel.
        both, gaps = slots.repeat(2), (points[:, ::-1] - points).reshape(-1, 3)
        apart = (ends[:, ::-1] - ends).reshape(-1, 3)
        ends, points = ends.reshape(-1, 3), points.reshape(-1, 3)
        pixels = picture.view.pixel_sizes(points + origins[:, 0].repeat(2, axis=0) - picture.view.eye)
        radii = np.maximum(view.cords[shown, 1].repeat(2), 3 * pixels)
        cords = np.maximum(CORD[0] * radii, CORD[1] * pixels)
        inward = np.where(lengths(gaps)[:, None] > 1e-9, unit(gaps), square_to(unit(points - ends), apart))
        upward = square_to(inward, unit(points - ends) + 1e-3 * UP)
        axles, ratios = np.cross(inward, upward), self._ratios[slots]
        counts = np.column_stack([1 / ratios, ratios]).ravel().round().clip(1, MOST_FALLS)
        tackled = (counts > 1)[:, None]
        # A lone wheel stands inward of its point, so that a cord that hangs straight runs through that point.
        middles = points + inward * np.minimum(radii, lengths(gaps) / 2)[:, None] * ~tackled
        # An end that has the advantage hangs from a block of its own, by as many falls.
        rises = unit(points - ends)
        bodies = view.ends[shown].ravel()
        buried = picture.layout.extents.halves[bodies].max(axis=1) - lengths(view.anchors[shown].reshape(-1, 3))
        blocks = ends + rises * np.minimum(1.7 * radii + buried.clip(0) * (bodies >= 0), falls.ravel() / 2)[:, None]
        sides = square_to(rises, inward) * radii[:, None]
        hooks, ends = ends, np.where(tackled, blocks - sides, ends)
        x, y = dots(ends - middles, inward), dots(ends - middles, upward)
        leaves = math.tau - abs(np.arctan2(y, x)) - np.arccos(radii / np.maximum(np.hypot(x, y), radii))
        angles = np.linspace(leaves, math.pi / 2, ARC_PIECES + 1, axis=1)[..., None]
        arcs = middles[:, None] + radii[:, None, None] * (
            np.cos(angles) * inward[:, None] + np.sin(angles) * upward[:, None]
        )

        ways = unit(arcs[:, 0] - ends)
        hanging = sagging(ends, arcs[:, 0], slacks.repeat(2) * (1 - TOP_SLACK) / 2, square_to(ways, -UP - inward))
        level = unit(arcs[1::2, -1] - arcs[::2, -1])
        top = sagging(arcs[::2, -1], arcs[1::2, -1], slacks * TOP_SLACK, level * level[:, 1:2] - UP)
        capsules = [
            chain_rows(both, np.concatenate([hanging, arcs[:, 1:]], axis=1), cords, self._cord_colors),
            chain_rows(slots, top, cords[::2], self._cord_colors),
        ]
        angles = runs.ravel() / radii
        wheels = [self._wheels(both, middles, axles, radii, cords, angles, counts)]
        if (rows := np.flatnonzero(tackled)).size:
            sizes = (each[rows] for each in (blocks, axles, radii, cords, angles, counts))
            wheels.append(self._wheels(both[rows], *sizes))
            capsules.append(capsule_rows(both[rows], hooks[rows], blocks[rows], 2 * cords[rows], 0.4 * self._colors))
            # Each further fall runs from the top wheel's side to the block's, and half way under it.
            rows, numbers = np.nonzero(np.arange(1, MOST_FALLS) < counts[:, None])
            shifts = axles[rows] * (3 * cords[rows] * ((numbers + 1) // 2))[:, None]
            out, down = sides[rows] * (-1.0) ** numbers[:, None], -rises[rows] * radii[rows, None]
            turns = np.linspace(0, math.pi, ARC_PIECES + 1)[:, None]
            under = blocks[rows, None] + np.cos(turns) * out[:, None] + np.sin(turns) * down[:, None]
            strands = np.concatenate([(middles[rows] + out)[:, None], under], axis=1) + shifts[:, None]
            capsules.append(chain_rows(both[rows], strands, cords[rows], self._cord_colors))
        return {"capsule": np.concatenate(capsules), "cylinder": np.concatenate(wheels)}

    def _wheels(
        self, slots: Slots, middles: Floats, axles: Floats, radii: Floats, cords: Floats, angles: Floats, falls: Floats
    ) -> Floats:
        """Return each wheel, which has a stripe to show how it turns, and its hub."""
        more = axles * (1.5 * cords * ((falls - 1) // 2))[:, None]
        middles, wide = middles + more, axles * 2 * cords[:, None] + more
        wheels = capsule_rows(slots, middles - wide, middles + wide, radii - cords / 2, self._colors)
        wheels[:, ROTATION], wheels[:, STYLE] = product(quaternion_about(axles, angles), wheels[:, ROTATION]), 0
        hubs = capsule_rows(slots, middles - 1.7 * wide, middles + 1.7 * wide, 0.22 * radii, 0.4 * self._colors)
        return with_flat_ends(np.concatenate([wheels, hubs]))
