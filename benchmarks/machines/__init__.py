"""Small machines and toys at their true sizes, each with one figure that should not depend on the timestep."""
