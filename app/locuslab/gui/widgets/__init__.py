"""Small controls, icons and themes, from which the panels are built."""
