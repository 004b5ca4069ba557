"""Lift and drag in water and air."""
