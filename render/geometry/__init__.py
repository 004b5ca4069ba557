"""What there is to draw, as arrays. Nothing here uses OpenGL or knows the types of node."""
