"""Editing a linkage by pointer: the tools, the handles, and the draft on which both work."""
