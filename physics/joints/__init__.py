"""Joints between rigid bodies: their systems and rows, and the direct solver that holds them."""
