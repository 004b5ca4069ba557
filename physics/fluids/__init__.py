"""One model of a solid in air, wind or liquid: drag, lift and added mass, from its shape alone."""
