"""Which poses to measure, and what they promise and deliver."""
