"""Recording in the window: takes, the queue of videos, and the scene's own camera."""
