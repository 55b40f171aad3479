"""Join traced pieces into whole branches and connected components, and list their special points."""
