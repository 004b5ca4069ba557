"""All that the user can do, apart from how it is shown. Nothing here knows ImGui or pyglet."""
