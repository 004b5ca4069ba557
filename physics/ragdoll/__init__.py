"""Makes the bones and joints of a ragdoll, from the built-in figure or from a skin."""
