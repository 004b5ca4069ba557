"""Gives each named collision layer a bit of the bodies' filters."""

from collections.abc import Mapping, Sequence
from typing import Final

from physics.core.registry import Registry
from physics.errors import SceneError
from physics.model.bodies import BaseBody
from physics.model.nodes import Node

MOST_LAYERS: Final = 63


def layers_with(bits: Mapping[str, int], nodes: Sequence[Node], registry: Registry) -> Mapping[str, int]:
    """Return a bit for each layer, once these nodes are added or changed. Those in use keep their bits."""
    wanted = {name: node for node in nodes for name in _layer_names(node)}
    if wanted.keys() <= bits.keys():
        return bits
    layers = dict(bits)
    if len(layers.keys() | wanted) > MOST_LAYERS:
        replaced = {node.name for node in nodes}
        others = (entry.spec for entry in registry.by_slot.values() if entry.spec.name not in replaced)
        used = {name for node in others for name in _layer_names(node)}
        layers = {name: bit for name, bit in layers.items() if name in used or name in wanted}
    for name in (name for name in wanted if name not in layers):
        if len(layers) == MOST_LAYERS:
            raise SceneError(f"{wanted[name].name}.layers: a world can use at most {MOST_LAYERS} different layers")
        taken = sum(layers.values())
        layers[name] = ~taken & (taken + 1)  # The lowest free bit.
    return layers


def _layer_names(node: Node) -> tuple[str, ...]:
    return (*node.layers, *(node.collides_with or ())) if isinstance(node, BaseBody) else ()
