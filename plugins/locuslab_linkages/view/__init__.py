"""What the viewport shows of a linkage."""
