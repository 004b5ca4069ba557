"""Plays a scene's events on a simulation. All that they need to remember is in its `Schedule`."""
