"""Fields: winds, force fields and gates."""
