"""Four-bars that pass three, four or five poses exactly, and the cognates of any four-bar."""
