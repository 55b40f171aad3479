"""A linkage as files for other programs."""
