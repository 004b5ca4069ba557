"""The renderer, on OpenGL 3.3. `renderer.py` lists the passes, and `drawers/` says how each type of node is drawn."""
