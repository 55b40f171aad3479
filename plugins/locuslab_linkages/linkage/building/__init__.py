"""From a study's settings to the design, the loading and the pose that are solved, checking that the parts fit."""
