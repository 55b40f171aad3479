"""The settings that a problem type declares, and their values as it reads them."""
