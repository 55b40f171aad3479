"""An instrument that reads a marker on a machine: a camera, a laser tracker or a draw wire."""
