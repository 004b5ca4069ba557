"""Ready-made machines: ordinary nodes and events, laid out around the origin, standing on Y = 0 and facing +X."""

from scenes.machines.assembly import Assembly

__all__ = ["Assembly"]
