"""The look of the editor, its own widgets, and ImGui's rendering backend."""
