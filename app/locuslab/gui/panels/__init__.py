"""The status bar, the tables and the playback controls."""
