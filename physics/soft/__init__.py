"""Soft bodies, which are ropes and cloths, simulated by XPBD. A "soft" is one of either kind."""
