"""The scene, the dial, the figures and the tables."""
