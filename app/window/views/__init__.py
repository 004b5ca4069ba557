"""Pictures of the scene: the viewport's, the split screen's and see-through stand-ins."""
