"""Read-outs of the forces on solids, and of their energy and momentum."""
