"""A mechanism with its encoders: its exact poses and limits, and how they depend on the dimensions."""
