"""The measurement sheet and the report."""
