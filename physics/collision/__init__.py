"""Collision detection: the broad phase, the narrow phase, raycasts and CCD."""
