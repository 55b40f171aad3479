"""What a problem type shows, as plain data: scenes, plots and tables."""
