"""Paint a scene, on screen or into a file."""
