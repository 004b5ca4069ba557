"""Reads and writes glTF, for meshes, ragdolls and whole scenes alike."""
