"""Draws liquid that pours, and its taps."""
