"""What a solved linkage says beyond its motion: its forces, its output, its workspace and its warnings."""
