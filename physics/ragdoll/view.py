"""Ragdolls, as they are handed over to be drawn."""

from collections.abc import Mapping
from dataclasses import dataclass

from physics.frame import View
from physics.ragdoll.figure import Figure


@dataclass(frozen=True, eq=False)
class RagdollView(View):
    """The enabled ragdolls. It is the same object for as long as the frame's `nodes` are."""

    figures: Mapping[int, tuple[Figure, tuple[int, ...]]]  # By slot: the figure, and its bones' slots in its order.
