"""Fit linkages to a task by least squares. Nothing here is shown until the engine has checked it."""
