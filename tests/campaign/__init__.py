"""Random problems whose answers are known by construction, and a judge of what LocusLab says of them."""
