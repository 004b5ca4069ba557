"""Buoyancy and drag in water and air, and the waves and ripples of liquids."""
