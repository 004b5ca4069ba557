"""Which shapes touch, where, and when."""
