"""What a designer wants to know about a solved linkage."""
