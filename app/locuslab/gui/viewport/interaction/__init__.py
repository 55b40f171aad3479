"""Turn what the pointer does in the viewport into picks, pulls and sketches."""
