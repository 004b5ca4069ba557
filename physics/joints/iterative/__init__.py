"""The iterative joint solver, for crowds of mechanisms and for nets: soft step, eight joints at a time."""
