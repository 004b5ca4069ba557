"""Measured curves, to hold the engine to."""


def ball_drag(reynolds):
    """Return a smooth ball's Cd, below the drag crisis (Brown and Lawler, 2003)."""
    return 24 / reynolds * (1 + 0.15 * reynolds**0.681) + 0.407 / (1 + 8710 / reynolds)
