"""The bodies and joints, their poses, and how those follow the drives."""
