"""The drawers of free liquids and of taps."""

import numpy as np

from physics.liquid.view import LiquidView
from physics.model.liquid import Liquid, TapField
from render.colors import linear, srgb
from render.drawer import Drawer, Picture
from render.geometry.layout import Instances, instance_rows
from render.poses import Poses


class LiquidDrawer(Drawer[Liquid]):
    """Draws each particle as a ball."""

    @classmethod
    def default_color(cls, node: Liquid) -> str:
        return "#4cc3e8"

    @classmethod
    def place(cls, poses: Poses) -> None:
        for slot, drops in poses.current.view(LiquidView).drops.items():
            if len(drops.offsets):
                poses.set_particles(slot, drops.origin + drops.offsets)

    def instances(self, picture: Picture) -> Instances:
        poses, liquids = picture.poses, picture.frame.view(LiquidView).drops
        rows = [
            instance_rows(
                slot, poses.particles[slot] - poses.origins[slot], liquids[slot].spacing, linear(srgb(self.color(node)))
            )
            for slot, node in self.nodes.items()
            if slot in poses.particles
        ]
        return {"sphere": np.concatenate(rows)} if rows else {}


class TapDrawer(Drawer[TapField]):
    """A tap is known by its jet."""
