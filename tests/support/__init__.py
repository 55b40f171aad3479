"""What several test files share: sample studies, machines and plugins, and a pointer that drives the window."""
