"""Open, save, import and export files."""
