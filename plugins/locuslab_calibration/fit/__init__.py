"""From readings to dimensions, and how far to trust those."""
