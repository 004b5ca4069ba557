"""Draws gears as teeth and belts, on the shapes of the bodies that they turn."""
