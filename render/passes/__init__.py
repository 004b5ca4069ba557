"""The passes that serve all types of node."""
