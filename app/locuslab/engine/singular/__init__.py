"""Locate and confirm singular points, and find the branches that leave them."""
