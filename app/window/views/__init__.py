"""Pictures of the scene: the viewport's, the split screen's, thumbnails and see-through stand-ins."""
