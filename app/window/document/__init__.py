"""The open scene: its simulation, the state that Reset returns to, edits, rewind and undo."""
