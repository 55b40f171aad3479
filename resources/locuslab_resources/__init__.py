"""Icons and example studies."""
