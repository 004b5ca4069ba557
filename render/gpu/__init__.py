"""Programs, buffers and batches: the OpenGL objects that passes and drawers share."""
