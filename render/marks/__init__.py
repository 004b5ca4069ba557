"""The marks that explain a scene: arrows, trails, and the flat shapes that they and charts are drawn with."""
