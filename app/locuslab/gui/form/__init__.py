"""The form, which is generated from a problem type's settings."""
