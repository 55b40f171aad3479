"""The engine's verdict on a proposed linkage. All that is shown of a candidate is measured on its traced motion."""
