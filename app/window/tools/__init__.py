"""What the pointer does in the scene. Nothing here knows ImGui or pyglet."""
