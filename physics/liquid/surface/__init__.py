"""Makes the mesh that shows a liquid's particles. It plays no part in a step."""
